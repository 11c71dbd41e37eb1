"""Word files read as their pages show them."""

import pytest
from hub_documents import cell, docx, item, numbering, paragraph, parsed, refusal, run, table
from hub_reviews import cite

UP, DOWN = (f'<w:vertAlign w:val="{each}script"/>' for each in ("super", "sub"))
STYLES = (
    '<w:style w:styleId="1"><w:name w:val="heading 2"/></w:style>'
    '<w:style w:styleId="Own"><w:basedOn w:val="1"/>'
    '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
    '<w:style w:styleId="Body"><w:basedOn w:val="1"/><w:pPr><w:outlineLvl w:val="9"/></w:pPr>'
    '</w:style><w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style>'
    '<w:style w:styleId="Hint"><w:rPr><w:vanish/></w:rPr></w:style>'
)


def lines(*body, **parts):
    return parsed("a.docx", docx("".join(body), **parts)).prose.lines


def math(name, **parts):
    inner = "".join(f"<m:{k}><m:r><m:t>{v}</m:t></m:r></m:{k}>" for k, v in parts.items())
    return f"<m:oMath><m:{name}>{inner}</m:{name}></m:oMath>"


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (run("2") + run("3", UP) + run("2", UP), "2³²"),
        (run("H") + run("2", DOWN) + run("O, 1") + run("st", UP), "H₂O, 1st"),
        (run("2") + run("32", '<w:position w:val="8"/>'), "2³²"),
        (run("a ") + run("lower phrase", '<w:position w:val="-4"/>'), "a lower phrase"),
        (run("2") + run("k+1", UP), "2^(k+1)"),
        (run("1") + math("f", num="1", den="2") + run(" s"), "1 1/2 s"),
        (math("f", num="a+b", den="2"), "(a+b)/2"),
        (math("sSup", e="2", sup="32"), "2³²"),
        (math("rad", e="x+1"), "√(x+1)"),
        (run("60", "<w:strike/>") + run("90", '<w:strike w:val="0"/>'), "90"),
        (run("a") + run("b", "<w:vanish/>") + run("c", '<w:rStyle w:val="Hint"/>'), "a"),
        (f"<w:moveFrom>{run('a')}</w:moveFrom><w:ins>{run('b')}</w:ins>", "b"),
        ('<w:r><w:sym w:font="Symbol" w:char="F0A3"/></w:r>' + run("5"), "≤5"),
        (run("\uf0b3£", '<w:rFonts w:ascii="Symbol"/>') + run("£"), "≥≤£"),
    ],
    ids=range(14),
)
def test_a_paragraph_keeps_its_meaning(content, shown):
    assert lines(paragraph(content), styles=STYLES) == [shown]


def test_a_deleted_paragraph_mark_joins_two_paragraphs_and_takes_no_number():
    joined = item("Open ").replace("</w:numPr>", "</w:numPr><w:rPr><w:del/></w:rPr>")
    listed = numbering(("decimal", "%1."))
    assert lines(joined, item("it"), item("Go"), numbering=listed) == ["1. Open it", "2. Go"]


def test_lists_count_nest_continue_and_start_again():
    listed = numbering(("chineseCounting", "%1、"), ("lowerLetter", "%2)"), ("bullet", "\uf0b7"))
    places = ((1, 0), (1, 1), (1, 1), (1, 2), (2, 0), (2, 1), (0, 0), (3, 0), (3, 0))
    assert lines(*(item("x", *place) for place in places), numbering=listed) == [
        *("一、 x", "  a) x", "  b) x", "    - x", "二、 x", "  a) x", "x", "一、 x", "二、 x")
    ]


def test_notes_follow_their_paragraph_in_parts_that_the_relationships_name():
    notes = {
        f"{kind}s": f'<w:{kind} w:id="2">{paragraph(f"The {kind}")}</w:{kind}>'
        for kind in ("footnote", "endnote")
    }
    marks = '<w:r><w:footnoteReference w:id="2"/><w:endnoteReference w:id="2"/></w:r>'
    body = paragraph(run("60") + marks), paragraph("Next")
    assert lines(*body, main="word/document2.xml", **notes) == [
        *("60[^1][^2]", "[^1]: The footnote", "[^2]: The endnote", "Next")
    ]


def test_a_style_inherits_its_heading_level_and_its_number():
    body = "".join(paragraph(s, f'<w:pStyle w:val="{s}"/>') for s in ("Own", "Body", "Loop"))
    data = docx(body, styles=STYLES, numbering=numbering(("upperRoman", "%1.")))
    assert parsed("a.docx", data).prose.sections.texts == ["I. Own"]


def test_merged_cells_keep_the_columns_aligned():
    wide, tall = cell("a", '<w:gridSpan w:val="2"/>'), cell("b", '<w:vMerge w:val="restart"/>')
    rows = [wide, tall], ["x|y", "1\n2", cell("b", "<w:vMerge/>")]
    assert lines(table(*rows), paragraph("After")) == [
        *("| a |  | b |", "| --- | --- | --- |", "| x\\|y | 1<br>2 |  |", "", "After")
    ]


def test_text_that_numbers_make_counts_as_unpacked():
    data = docx(item("x") * 500, numbering=numbering(("upperLetter", "%1" * 50)))
    assert "LIMIT_UNPACKED" in refusal("a.docx", data, unpacked=150_000)


def test_the_lines_of_a_cell_are_quoted_as_they_are_shown(drafter):
    less = paragraph('<w:r><w:t>Wait </w:t><w:sym w:font="Symbol" w:char="F0A3"/></w:r>')
    ref = drafter.upload("a.docx", docx(table(["Steps", paragraph("Open it") + less])))
    for quote, matches in (("Open it\nWait ≤", 1), ("Open itWait ≤", 0), ("Steps Open it", 0)):
        assert len(drafter.call("resolve_reference", **cite(ref, quote))["matches"]) == matches
