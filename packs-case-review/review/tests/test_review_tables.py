import io

import docx
import openpyxl
import pytest
import xlwt
from review_inputs import (
    DOCUMENT_ID,
    cases,
    document,
    failure,
    faults,
    needs_data,
    projected,
    real,
    table,
    texts,
    titles,
)

from circle_hub_contracts import HubError

HEADER = ["ID", "Module", "Title", "Steps", "Expected Result"]
FIRST = ["1", "登录", "空密码", "1. open\n2. submit", "1. shown\n2. refused"]
SECOND = ["2", "登录", "logout", "click", "gone"]
CLEAN = [
    {
        "path": ["登录"],
        "title": "空密码",
        "steps": [
            {"text": "open", "expected": ["shown"]},
            {"text": "submit", "expected": ["refused"]},
        ],
        "autoid": "1",
    },
    {
        "path": ["登录"],
        "title": "logout",
        "steps": [{"text": "click", "expected": ["gone"]}],
        "autoid": "2",
    },
]


def saved(book):
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def xlsx(rows, merges=()):
    book = openpyxl.Workbook()
    book.active.title = "Cover"
    book.active["C3"] = "A summary"
    sheet = book.create_sheet("Cases")
    for row in rows:
        sheet.append(row)
    for top, left, bottom, right in merges:
        sheet.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    return document("a.xlsx", saved(book))


def xls(rows, merges=()):
    book = xlwt.Workbook()
    book.add_sheet("Cover").write(2, 2, "A summary")
    sheet = book.add_sheet("Cases")
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            if cell != "":
                sheet.write(row, column, cell)
    sheet.merged_ranges.extend((top, bottom, left, right) for top, left, bottom, right in merges)
    return document("a.xls", saved(book))


SHAPES = {
    "clean": [HEADER, FIRST, SECOND],
    "header on row 8": [
        ["Summary", "2 cases"],
        ["Module", "登录"],
        *[[]] * 5,
        HEADER,
        FIRST,
        SECOND,
    ],
    "header repeated": [HEADER, FIRST, HEADER, SECOND],
    "section and empty rows": [HEADER, ["Part one"], FIRST, [], ["", "Part two"], SECOND],
    "two Steps columns": [[*HEADER[:3], "Steps", "Steps (Step)", "Steps (Expected Result)"]]
    + [[*row[:3], "", *row[3:]] for row in (FIRST, SECOND)],
    "marks on names": [
        ["*id", " MODULE：", "用例标题（必填）", "【步骤】", "expected_result"],
        FIRST,
        SECOND,
    ],
    "a step a row": [
        HEADER,
        [*FIRST[:3], "open", "shown"],
        ["", "", "", "submit", "refused"],
        SECOND,
    ],
    "a header of two rows": [
        [*HEADER[:3], "Test Step", "", "Expected Result"],
        ["", "", "", "No", "Action", ""],
        [*FIRST[:3], "1", "open", "shown"],
        ["", "", "", "2", "submit", "refused"],
        [*SECOND[:3], "1", *SECOND[3:]],
    ],
    "a group over the steps and results": [
        [*HEADER[:3], "测试过程", ""],
        ["", "", "", "操作步骤", "预期结果"],
        FIRST,
        SECOND,
    ],
    "a second row that names more fields": [
        [*HEADER[:3], "Details", ""],
        ["", "", "", "Action", "Expected Result"],
        FIRST,
        SECOND,
    ],
    "circled numbers": [HEADER, [*FIRST[:3], "①open\n② submit", "①shown ②refused"], SECOND],
    "numbers in brackets on one line": [
        HEADER,
        [*FIRST[:3], "(1)open (2)submit", "（1）shown （2）refused"],
        SECOND,
    ],
    "shifted right": [["", *row] for row in (HEADER, FIRST, SECOND)],
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("save", [xlsx, xls, lambda rows: table(*rows)], ids=["xlsx", "xls", "csv"])
def test_a_table_as_people_lay_it_out_gives_the_cases_of_the_clean_one(shape, save):
    assert cases(save(SHAPES[shape])) == CLEAN
    assert not faults(save(SHAPES[shape]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize(("separator", "lead"), [(";", "sep=;\r\n"), (";", "a, b\n"), ("\t", "")])
def test_csv_gives_the_same_cases_however_it_was_saved(separator, lead, encoding):
    target = table(HEADER, FIRST, SECOND, separator=separator, lead=lead, encoding=encoding)
    assert cases(target) == CLEAN


@pytest.mark.parametrize("save", [xlsx, xls])
def test_merged_cells_make_one_case_that_covers_its_rows(save):
    rows = [HEADER, [1, *FIRST[1:3], "open", "shown"], ["", "", "", "submit", "refused"]]
    rows += [[2.0, "", *SECOND[2:]], ["", "", "A banner"]]
    projection = projected(save(rows, [(1, 0, 2, 0), (1, 2, 2, 2), (1, 1, 3, 1), (4, 2, 4, 4)]))
    first = projection.items[0]
    assert [item.fields for item in projection.items.each()] == CLEAN
    assert (first.id, first.selector, first.last - first.first) == (
        f"{DOCUMENT_ID}:@2.2",
        "row=2.2",
        1,
    )
    assert (texts(projection.ignored), texts(projection.outside)) == (["Cover"], ["A banner"])


@pytest.mark.parametrize("step", ["fill in\n① name\n② mail", "press ② or (2)"])
def test_other_numbers_within_a_step_stay_in_it(step):
    (case,) = cases(table(HEADER, [*FIRST[:3], f"1. {step}", "shown"]))
    assert case["steps"] == [{"text": step, "expected": ["shown"]}]


def test_a_row_with_a_new_id_and_no_title_continues_nothing():
    target = table(HEADER, FIRST, ["9", "", "", "x", "y"], ["", "", "", "z"], SECOND)
    assert cases(target) == CLEAN
    assert len(projected(target).outside) == 2
    assert faults(target) == [("empty_title", None)]


def test_a_lone_title_is_a_section_only_where_cases_always_have_more():
    assert titles(table(["Title", "Steps", "Priority"], ["Part"], ["a", "b", "P1"])) == ["a"]
    assert titles(table(["Title", "Steps"], ["idea"], ["a", "b"])) == ["idea", "a"]


def test_with_no_title_column_the_id_is_the_title():
    assert titles(table(["Test Case #", "Steps"], ["Part one"], ["T1", "go"])) == ["T1"]


def test_columns_can_be_named():
    target = table(["Fall", "Aktion", "Title"], ["a", "b", "c"])
    assert "Fall | Aktion" in failure(target)
    assert titles(target, columns={"title": "fall", "steps": "Aktion"}) == ["a"]
    assert "Outcome" in failure(target, columns={"steps": "Aktion", "expected": "Outcome"})


@pytest.mark.parametrize(
    ("steps", "results", "pairs"),
    [
        ("1. a\r2. b", "1. \r2. y", [("a",), ("b", "y")]),
        ("1、a\n2、200 b\n(3) c", "1）x\n3.z", [("a", "x"), ("200 b",), ("c", "z")]),
        ("1. a\n1.5 s\n2. b", "", [("a\n1.5 s",), ("b",)]),
        ("1. a\n1.x\n2.y\n2. b", "", [("a\n1.x\n2.y",), ("b",)]),
        ("1. a\n2. b\n1) x\n2) y\n3. c", "", [("a",), ("b\n1) x\n2) y",), ("c",)]),
        ("a\nb", "1. x\n2. y", [("a\nb", "x", "y")]),
    ],
)
def test_numbered_steps_are_split_and_paired_by_number(steps, results, pairs):
    (case,) = cases(table(["标题", "步骤", "预期"], ["t", steps, results]))
    assert [(step["text"], *step.get("expected", ())) for step in case["steps"]] == pairs


def test_a_result_that_pairs_with_no_step_belongs_to_the_case():
    (case,) = cases(table(["标题", "步骤", "预期"], ["t", "1. a\n2. b", "done"]))
    assert case["expected"] == ["done"]


def test_faults_of_a_table_are_found():
    target = table(
        [*HEADER, "Priority"],
        ["1", "m", "a", "1. x\n3. y", "1. ok\n3. ok", "P1"],
        ["1", "m", "b", "x", "1. ok\n2. ok", "高"],
        ["3", "m", "c", "x", "1.", "P2"],
    )
    assert faults(target) == [
        ("inconsistent_format", 0),
        ("duplicate_line", 1),
        ("duplicate_autoid", 1),
        ("inconsistent_format", 1),
        ("empty_expected", 2),
    ]


@needs_data
def test_real_tables_keep_their_lists_and_show_their_faults():
    lottery = cases(real("tables/zentao-gbk.csv"))[8]
    (result,) = lottery["steps"][0]["expected"]
    assert result.endswith("2.未抽中的情况下，显示未中奖信息以及再抽一次按钮")
    assert faults(real("tables/zentao-gbk.csv")) == [("inconsistent_format", 10)]
    steps = cases(real("tables/zentao-utf8.csv"))[1]["steps"]
    assert ["expected" in step for step in steps] == [True, False, True, True]
    assert "no case below the header" in failure(real("tables/zentao-header-only.csv"))


def test_a_workbook_with_one_very_far_cell_is_refused():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD400000"] = "x"
    with pytest.raises(HubError, match="LIMIT_EXCEEDED"):
        document("a.xlsx", saved(book))


def test_a_docx_written_by_another_library_has_sections_and_rows():
    written = docx.Document()
    written.add_heading("超时", 1)
    written.add_paragraph("from 1 ").add_run("to 3600").bold = True
    cells = written.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "unit", "s\nonly"
    prose = document("a.docx", saved(written)).prose
    assert (prose.lines, prose.sections.texts) == (
        ["超时", "from 1 to 3600", "| unit | s<br>only |", "| --- | --- |"],
        ["超时"],
    )
