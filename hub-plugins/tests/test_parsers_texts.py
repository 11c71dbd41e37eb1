import contextlib
import csv
import io
import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from parser_inputs import parsed, refusal, zipped

from circle_hub_contracts import HubError, Limits
from circle_hub_plugins.parsers import FORMATS
from circle_hub_plugins.parsers.formats import parse
from circle_hub_plugins.parsers.markdown_text import read_text_only, with_outline
from circle_hub_plugins.parsers.original import Original

QUICK = settings(derandomize=True, deadline=None, max_examples=200)
MARKDOWN = """\
---
title: not a heading
---
# Top

Notes:
- one
  more
  - **two**

```
# not a heading
```
Second
------
text
# Last
"""


def test_markdown_has_sections_and_an_outline_with_their_lines():
    document = parsed("a.md", MARKDOWN)
    sections, outline = document.prose.sections, document.outline
    assert (document.title, document.prose.text) == ("Top", MARKDOWN)
    assert (sections.texts, sections.parents) == (["Top", "Second", "Last"], [-1, 0, -1])
    assert (sections.lines, sections.last_lines) == ([4, 14, 17], [16, 16, 17])
    assert outline.texts[:4] == ["Top", "Notes:", "one\nmore", "**two**"]
    assert outline.parents == [-1, 0, 1, 2, 0, 0, 5, -1]
    assert outline.selector(2) == "lines=7-9"


LINE = st.tuples(
    st.sampled_from(["", "  ", "    ", "\t"]),
    st.sampled_from(["", "- ", "1. ", "# ", "## ", "> ", "```", "- - ", "---"]),
    st.sampled_from(["", "word", "说明：", "k: v", "*a* b"]),
).map("".join)


@QUICK
@given(st.lists(LINE, max_size=14))
def test_markdown_nodes_stand_in_their_lines_and_siblings_share_none(lines):
    document = parsed("a.md", "\n".join(["x", *lines]))
    outline, source = document.outline, document.prose.lines
    for node, text in enumerate(outline.texts):
        first, last = outline.span(node)
        assert 1 <= first <= last <= len(source)
        for line in text.split("\n"):
            assert line.strip() in "\n".join(source[first - 1 : last])
    for node in range(-1, len(outline)):
        spans = [outline.span(child) for child in outline.children(node)]
        assert all(a[1] < b[0] for a, b in itertools.pairwise(spans))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_text_is_the_same_however_it_was_saved(name, encoding, end):
    prose = parsed(name, f"前言{end}# 超时{end}范围\0为 1 → 3600{end}".encode(encoding)).prose
    assert prose.text == "前言\n# 超时\n范围为 1 → 3600\n"
    assert (prose.sections.texts, prose.sections.span(0)) == (["超时"], (2, 3))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("The user’s name doesn’t change", "cp1252"),
        ("Press “Pay” – 5 € is shown", "cp1252"),
        ("Press Pay，then OK", "gb18030"),
        ("A和B", "gb18030"),
        ("測試 login 頁面", "gb18030"),
    ],
)
def test_western_punctuation_and_chinese_are_told_apart(text, encoding):
    assert parsed("a.txt", text.encode(encoding)).prose.text == text


@pytest.mark.parametrize(("text", "encoding"), [("Größe wählen", "cp1252"), ("Počet", "cp1250")])
def test_accented_letters_of_a_windows_code_page_are_refused_not_read_as_chinese(text, encoding):
    assert "UTF-8" in refusal("a.txt", text.encode(encoding))


@QUICK
@given(st.text("é→★ü测试|\n😀", min_size=1))
def test_utf8_is_never_taken_for_another_encoding(text):
    assert parsed("a.txt", "x" + text).prose.text == "x" + text


def test_html_is_what_a_reader_sees():
    document = parsed(
        "a.html",
        "<title>手册</title><style>p{}</style><h1>Top</h1><p>from <b>1</b>\n to 9<br>next"
        "<script>no()</script><!-- no --> line</p><pre>a\n  b</pre><h2>Sub</h2>"
        "<table><tr><th>k</th><td><p>v</p><p>w</p></td></tr></table>tail",
    )
    lines = ["Top", "from 1 to 9", "next line", "a", "  b", "Sub", "| k | v w |", "tail"]
    assert (document.title, document.prose.lines) == ("手册", lines)
    assert document.prose.sections.lines == [1, 6]


def test_html_with_no_text_or_endless_nesting_is_refused():
    assert "no text" in refusal("a.html", "<script>x</script>")
    assert "LIMIT_DEPTH" in refusal("a.html", "<div>" * 5000 + "x")


def test_docx_leaves_out_deleted_text_and_knows_headings_by_their_style_name():
    styles = '<styles xmlns:w="w"><style w:styleId="1"><name w:val="heading 1"/></style></styles>'
    body = (
        '<document xmlns:w="w"><body><p><pPr><pStyle w:val="1"/></pPr><r><t>标题</t></r></p>'
        "<p><r><t>up to </t></r><del><r><delText>8</delText></r></del><ins><r><t>9</t></r></ins>"
        "</p></body></document>"
    )
    prose = parsed("a.docx", zipped({"word/document.xml": body, "word/styles.xml": styles})).prose
    assert (prose.lines, prose.sections.texts) == (["标题", "up to 9"], ["标题"])


@QUICK
@given(
    st.lists(st.lists(st.text('a文,;"\n', max_size=6), min_size=3, max_size=3), max_size=5),
    st.sampled_from(",;\t|"),
    st.booleans(),
)
def test_csv_gives_back_the_rows_that_were_written(body, separator, declared):
    rows = [["a", "b", "c"], *(["n", *cells[1:]] for cells in body)]
    file = io.StringIO(newline="")
    file.write(f"sep={separator}\r\n" if declared else "")
    csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(rows)
    assert parsed("a.csv", file.getvalue()).table.sheets[0].rows == rows


def test_a_csv_cut_off_inside_a_cell_is_refused_with_the_line():
    assert "line 3" in refusal("a.csv", 'a,b\n1,2\n3,"x\n4,5\n')


def test_an_archive_holds_documents_and_names_what_it_could_not_read():
    members = {"../d/a.md": "# A", "b.png": b"\xff\xff\xff", "c.zip": zipped({"x.md": "x"})}
    document = parsed("a.zip", zipped(members | {"__MACOSX/._a.md": b"\xff"}))
    assert {name: each.title for name, each in document.members.items()} == {"../d/a.md": "A"}
    assert document.unreadable.keys() == {"b.png", "c.zip"}
    assert "no file that can be read" in refusal("a.zip", zipped({"b.png": b"\xff\xff\xff"}))


def test_an_archive_from_chinese_windows_keeps_its_names():
    data = zipped({"XXXX.md": "# A"}).replace(b"XXXX", "手册".encode("gbk"))
    assert list(parsed("a.zip", data).members) == ["手册.md"]


def test_the_limits_hold_for_all_members_together():
    assert "LIMIT_NODES" in refusal("a.zip", zipped({"a.md": "- a\n- b", "b.md": "- c"}), nodes=2)


SAMPLE = zipped({"content.json": '[{"rootTopic": {"title": "t"}}]', "word/document.xml": "<p/>"})


@QUICK
@given(st.integers(0, len(SAMPLE) - 1), st.binary(min_size=1, max_size=4), st.booleans())
def test_damaged_bytes_raise_nothing_but_the_hubs_error(at, noise, cut):
    data = SAMPLE[:at] + noise + (b"" if cut else SAMPLE[at + len(noise) :])
    for each in FORMATS:
        with contextlib.suppress(HubError):
            assert parsed("a" + each.suffixes[0], data).media_type == each.media_type


LINES = (
    *(
        "",
        "",
        "",
        "text",
        "Owner: me",
        "# A",
        "## B ##",
        "#",
        "### #",
        "#no",
        "#\tC #x",
        "####### 7",
    ),
    *(
        " # D",
        "    # E",
        "- item",
        "1. item",
        "  more",
        "- # F",
        "> # G",
        "> quote",
        "-",
        "---",
        "===",
    ),
    *("```", "- ```", "  ```", "    ```", "~~~", "<div>", "- <div>", "<!-- a -->", "<!--", "-->"),
    *(
        "[a]: b",
        "[a]:",
        "'title",
        "| a | b |",
        "\t- tab",
        "# H\u3000",
        "\u3000",
        "# I \\#",
        "  ---",
    ),
)


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(LINES), max_size=7), st.booleans())
def test_markdown_without_its_outline_has_the_same_sections(lines, has_front_matter):
    text = "---\n# note\ntitle: A\n---\n" * has_front_matter + "\n".join([*lines, "# End"])
    original = Original(text.encode(), "a.md", "text/markdown", Limits())
    quick, whole = read_text_only(original), parse(original)
    assert (quick.prose, quick.title) == (whole.prose, whole.title)
    assert with_outline(quick) == whole


def test_a_web_page_with_a_table_is_read_under_the_suffix_xls_and_one_without_is_refused():
    page = b"\xef\xbb\xbf<HTML><table><tr><td>Title</td></tr><tr><td>Sign in</td></tr></table>"
    named_so, as_it_is = (parsed(name, page) for name in ("a.xls", "a.html"))
    assert (named_so.prose, named_so.table) == (as_it_is.prose, as_it_is.table)
    assert "is not what its suffix says" in refusal("a.xls", b"<html>Sign in first</html>")
