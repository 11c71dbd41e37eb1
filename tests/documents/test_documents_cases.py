"""A table of cases is read alike from Word and from an OpenDocument spreadsheet."""

import pytest
from hub_documents import cell, docx, item, numbering, ods, ods_row, paragraph, table
from hub_reviews import drafting

HEADERS = {"en": ("Title", "Steps", "Expected Result"), "zh": ("用例标题", "测试步骤", "预期结果")}


def in_word(header):
    first = "Sign in", item("Open it") + item("Type a|b"), item("Shown", 3) + item("Taken", 3)
    second = cell("Sign out", '<w:vMerge w:val="restart"/>'), "Click", "Asked"
    rows = header, first, second, (cell("", "<w:vMerge/>"), "Agree", "Gone")
    return docx(paragraph("Our cases") + table(*rows), numbering=numbering(("decimal", "%1.")))


def in_ods(header):
    first = "Sign in", "1. Open it\n2. Type a|b", "1. Shown\n2. Taken"
    rows = header, first, ("Sign out", "Click", "Asked"), ("", "Agree", "Gone")
    return ods("".join(ods_row(*row) for row in rows))


@pytest.mark.parametrize("language", HEADERS)
@pytest.mark.parametrize(("name", "write"), [("a.docx", in_word), ("a.ods", in_ods)])
def test_a_hand_made_table_is_read_as_cases(drafter, name, write, language):
    cases = drafting(drafter, write(HEADERS[language]), name).items
    assert [(c["title"], [(s["text"], s["expected"]) for s in c["steps"]]) for c in cases] == [
        ("Sign in", [("Open it", ["Shown"]), ("Type a|b", ["Taken"])]),
        ("Sign out", [("Click", ["Asked"]), ("Agree", ["Gone"])]),
    ]
