from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from circle_hub_contracts import Citation
from circle_hub_plugins import escaped, marked

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>|~#!-+=.&文a1 ", "&amp;", "<b>", "](x)", "1. ", "---"]
TEXT = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip)


@settings(derandomize=True, deadline=None, max_examples=600)
@given(TEXT, st.sampled_from(["", "- ", "> ", "### "]))
def test_escaped_text_renders_as_itself(text, lead):
    tokens = MARKDOWN.parse(lead + escaped(text))
    assert [each.type for each in tokens] == [each.type for each in MARKDOWN.parse(lead + "x")]
    (inline,) = (each for each in tokens if each.type == "inline")
    assert [(each.type, each.content) for each in inline.children] == [("text", text.strip())]


def test_a_line_break_starts_no_block():
    assert escaped("a\n\n# b\r<c>") == "a ⏎ # b ⏎ \\<c>"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TEXT, TEXT, TEXT)
def test_only_the_quotation_is_bold(before, exact, after):
    citation = Citation(
        at="", kind="evidence", ref="", quote=exact, before=before, exact=exact, after=after
    )
    children = MARKDOWN.parse(marked(citation))[1].children
    assert [each.type for each in children] == [
        "text",
        "strong_open",
        "text",
        "strong_close",
        "text",
    ]
    assert children[2].content == exact.strip()
