"""A cell reads as it is shown. The expected texts are what LibreOffice 7.4 shows."""

import io
import zipfile

import openpyxl
import pytest
import xlwt
from hub_documents import ods, ods_row, parsed, refusal, repeated
from hypothesis import given, settings
from hypothesis import strategies as st

from circle_hub_plugins.parsers.sheets.number_formats import shown_number

SHOWN = [
    ("0%", 0.15, "15%"),
    ("000", 7, "007"),
    ("#,##0", 1234567.5, "1,234,568"),
    ("0.00", 2.675, "2.68"),
    ("0.00", -0.001, "0.00"),
    ("#.##", 0.5, ".5"),
    ('0.0,,"M"', 1234567, "1.2M"),
    ('"$"#,##0.00', -3, "-$3.00"),
    ("[$¥-804]#,##0.00", 1234.5, "¥1,234.50"),
    ("#,##0;[Red](#,##0)", -1234, "(1,234)"),
    ('0;-0;"zero"', 0, "zero"),
    ('_(* #,##0_);_(* \\(#,##0\\);_(* "-"_);_(@_)', 0, "-"),
    ("# ?/?", 1.5, "1 1/2"),
    ("?/8", 0.625, "5/8"),
    ("0.00E+00", 0.00099999, "1.00E-03"),
    ("##0.0E+0", 12345, "12.3E+3"),
    ("000-0000", 5551234, "555-1234"),
    ('"TC-"000', 12, "TC-012"),
    ('General" s"', 1.5, "1.5 s"),
    ('[>=1000]0.0,"k";0', 1500, "1.5k"),
    ('[>=1000]0.0,"k";0', 15, "15"),
    ('"ID-"@', "a", "ID-a"),
    ("0.00", "text", "text"),
    ("yyyy/m/d h:mm", 46024.6, "2026/1/2 14:24"),
    ('yyyy"年"m"月"d"日"', 46024, "2026年1月2日"),
    ("dddd, mmmm d, yyyy", 46024, "Friday, January 2, 2026"),
    ("[$-804]aaaa", 46024, "星期五"),
    ("h:mm AM/PM", 0.6, "2:24 PM"),
    ("[h]:mm:ss", 1.5, "36:00:00"),
    ("mm:ss.0", 0.00071, "01:01.3"),
    ("General", True, "TRUE"),
    ("General", 13800138000, "13800138000"),
]


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def xlsx(cells, epoch=None):
    book = openpyxl.Workbook()
    book.epoch = epoch or book.epoch
    for row, (code, value, _) in enumerate(cells, 1):
        book.active.cell(row, 1, value).number_format = code
    return saved(book)


def xls(cells):
    book = xlwt.Workbook()
    sheet = book.add_sheet("a")
    for row, (code, value, _) in enumerate(cells):
        sheet.write(row, 0, value, xlwt.easyxf(num_format_str=code))
    return saved(book)


def column(name, data):
    return [row[0] for row in parsed(name, data).table.sheets[0].rows]


@pytest.mark.parametrize("write", [xlsx, xls])
def test_a_cell_reads_as_it_is_shown(write):
    assert column(f"a.{write.__name__}", write(SHOWN)) == [shown for *_, shown in SHOWN]


def test_the_date_that_follows_the_readers_computer_is_iso_in_either_epoch():
    cells = [("mm-dd-yy", 46024, ""), ("General", "#DIV/0!", "")]
    assert column("a.xlsx", xlsx(cells)) == ["2026-01-02", "#DIV/0!"]
    assert column("a.xlsx", xlsx(cells, openpyxl.utils.datetime.MAC_EPOCH))[0] == "2030-01-03"


def test_cells_that_do_not_state_their_place_are_formatted_too():
    with (
        zipfile.ZipFile(io.BytesIO(xlsx(SHOWN[:2]))) as source,
        zipfile.ZipFile(file := io.BytesIO(), "w") as copy,
    ):
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(b' r="A1"', b"").replace(b' r="A2"', b""))
    assert column("a.xlsx", file.getvalue()) == ["15%", "007"]


QUICK = settings(derandomize=True, deadline=None, max_examples=300)
PIECES = [*'0#?.,%/;@"\\_*[] 8-', "E+", "yy", "m", "dddd", "[h]", "s", "AM/PM", "[<0]", "General"]


@QUICK
@given(st.integers(-(10**12), 10**12))
def test_digits_are_grouped_and_padded_as_python_does_it(number):
    assert shown_number(number / 100, "#,##0.00") == f"{number / 100:,.2f}"
    assert shown_number(abs(number), "000000") == f"{abs(number):06}"


@QUICK
@given(st.floats(), st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_any_format_gives_a_text_of_bounded_length(value, code):
    assert len(shown_number(value, code)) < 1_000


def test_an_ods_has_its_shown_texts_merges_and_row_numbers():
    merged = (
        '<t:table-row><t:table-cell t:number-rows-spanned="2" o:value="0.15"><o:annotation>'
        '<x:p>A comment</x:p></o:annotation><x:p>15%<x:s x:c="2"/>up</x:p></t:table-cell>'
        '<t:table-cell o:value="7"/></t:table-row>'
    )
    rows = repeated("", 2) + merged + ods_row("", "a\nb") + repeated("", 1_048_000, 16_384)
    for name in ("a.ods", "a.xlsx"):
        (sheet,) = parsed(name, ods(rows)).table.sheets
        assert sheet.rows == [["", ""], ["", ""], ["15%  up", "7"], ["", "a\nb"]]
        assert (sheet.name, sheet.merges) == ("Cases", [(2, 0, 3, 0)])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (ods(repeated(rows=10**9)), "LIMIT_NODES"),
        (ods(repeated(columns=10**9)), "LIMIT_NODES"),
        (ods(repeated("a" * 1_000, rows=400_000)), "LIMIT_UNPACKED"),
        (ods(repeated("")), "is empty"),
        (ods("", **{"META-INF/manifest.xml": "<m:encryption-data/>"}), "is encrypted"),
        (ods(repeated())[:-30], "is damaged"),
    ],
    ids=range(6),
)
def test_an_ods_that_cannot_be_read_is_refused_with_its_cause(data, cause):
    assert cause in refusal("a.ods", data)
