import io
import json
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from parser_inputs import parsed, refusal, zipped

from circle_hub_contracts import FLOATING, IMAGE, LABELLED, MARKERS, Limits
from circle_hub_plugins.parsers import FORMATS, hub_parse, media_type_of

CLASSIC = """<xmap-content xmlns="urn:xmind:xmap:xmlns:content:2.0"><sheet><topic id="r">
<title>root</title><children>
<topics type="detached"><topic id="f"><title>legend</title></topic></topics>
<topics type="attached"><topic id="a"><title>a&#13;
b</title><img/><labels><label>smoke</label></labels><notes><plain>note</plain></notes>
<marker-refs><marker-ref marker-id="priority-2"/><marker-ref marker-id="flag-red"/></marker-refs>
</topic></topics></children></topic></sheet><sheet><topic><title>second</title></topic></sheet>
</xmap-content>"""
COMMENTS = '<comments><comment object-id="a"><content>said</content></comment></comments>'
ZEN_TOPIC = {
    "id": "a",
    "title": "a\r\nb",
    "image": {"src": "xap:resources/a.png"},
    "labels": ["smoke"],
    "notes": {"plain": {"content": "note"}},
    "comments": [{"content": "said"}],
    "markers": [{"markerId": "priority-2"}, {"markerId": "flag-red"}],
}
ZEN_CHILDREN = {"detached": [{"id": "f", "title": "legend"}], "attached": [ZEN_TOPIC]}
ZEN = [
    {"rootTopic": {"id": "r", "title": "root", "children": ZEN_CHILDREN}},
    {"rootTopic": {"title": "second"}},
]
PLACEHOLDER = "<xmap-content><sheet><topic><title>Warning</title></topic></sheet></xmap-content>"


def test_a_suffix_in_any_case_decides_the_format():
    assert media_type_of("A.B.XMind") == media_type_of("a.xmind") != "text/plain"
    assert media_type_of("md") == media_type_of("notes.rst") == "text/plain"


def test_another_media_type_is_left_to_other_plugins():
    assert hub_parse(b"x", "application/x-other", "a", Limits()) is None


def test_importing_the_package_imports_no_parsing_library():
    code = "import sys, circle_hub_plugins.parsers; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"lxml", "markdown_it", "charset_normalizer", "python_calamine"} & set(loaded)


@pytest.mark.parametrize("name", ["a.km", "a.json"])
@pytest.mark.parametrize("wrap", [None, json.dumps, dict])
def test_kityminder_is_read_bare_or_in_an_envelope(name, wrap):
    marks = {"priority": 1.0, "resource": ["x", None], "note": "n", "autoid": 7, "layout": "right"}
    children = [{"data": {"id": "a", "text": 1.5, **marks}}, {"data": {"id": "a", "text": None}}]
    value = {"root": {"data": {"id": 5, "text": " top ", "priority": None}, "children": children}}
    document = parsed(name, json.dumps({"code": 200, "data": wrap(value)} if wrap else value))
    outline = document.outline
    assert (document.title, outline.texts) == ("top", [" top ", "1.5", ""])
    assert (outline.priorities, outline.tags, outline.notes) == ({1: "1"}, {1: ["x"]}, {1: "n"})
    assert outline.attributes == {1: {"autoid": "7"}}
    assert [outline.selector(node) for node in range(3)] == ["node=5", "path=0.0", "path=0.1"]


@pytest.mark.parametrize(
    "members",
    [
        {"content.xml": CLASSIC, "comments.xml": COMMENTS, "Revisions/1/rev.xml": PLACEHOLDER},
        {"content.json": json.dumps(ZEN), "content.xml": PLACEHOLDER, "resources/a.png": b"\x89"},
    ],
    ids=["classic", "zen"],
)
def test_both_kinds_of_xmind_keep_every_sheet_and_mark(members):
    outline = parsed("a.xmind", zipped(members)).outline
    assert outline.texts == ["root", "a\nb", "legend", "second"]
    assert outline.parents == [-1, 0, 0, -1]
    assert (outline.priorities, outline.tags) == ({1: "2"}, {1: ["smoke"]})
    assert (outline.notes, outline.comments) == ({1: "note"}, {1: ["said"]})
    assert outline.attributes[1].keys() == {IMAGE, LABELLED, MARKERS}
    assert outline.attributes[1][MARKERS] == "flag-red"
    assert outline.attributes[2].keys() == {FLOATING}


def test_freemind_rich_text_is_text():
    outline = parsed(
        "a.mm",
        '<map><node TEXT="top" ID="t"><node><icon BUILTIN="full-3"/><richcontent TYPE="NODE">'
        "<html><head/><body><p>\n one&nbsp;<b>two</b></p><p>three</p></body></html></richcontent>"
        '<richcontent TYPE="NOTE"><html><body>note</body></html></richcontent></node></node></map>',
    ).outline
    assert outline.texts == ["top", "one two\nthree"]
    assert (outline.priorities, outline.notes) == ({1: "3"}, {1: "note"})


def test_opml_takes_its_title_as_the_root_of_several_branches():
    outline = parsed(
        "a.opml",
        '<opml><head><title>top</title></head><body><outline text="&lt;b>a&lt;/b>" _note="n"/>'
        '<outline text="set &lt;port>"/></body></opml>',
    ).outline
    assert (outline.texts, outline.parents) == (["top", "a", "set <port>"], [-1, 0, 0])
    assert outline.notes == {1: "n"}


def test_other_json_is_addressed_by_pointer():
    outline = parsed("a.json", '{"a/b": [1.50, {"c": null}], "root": true}').outline
    assert outline.texts == ["", "a/b", "1.50", "", "c: null", "root: true"]
    assert outline.selector(4) == "ptr=/a~1b/1/c"


def test_xml_keeps_attributes_and_whole_sentences():
    outline = parsed("a.xml", '<a id="x"><!-- no --><b>up to <i>9</i> s</b><c/></a>').outline
    assert (outline.texts, outline.ids) == (['a id="x"', "b: up to 9 s", "c"], ["x", "", ""])


def test_xml_reads_no_other_file(tmp_path):
    (tmp_path / "other.dtd").write_text('<!ENTITY e "private">')
    uri = (tmp_path / "other.dtd").as_uri()
    assert "private" not in str(parsed("a.xml", f'<!DOCTYPE a SYSTEM "{uri}"><a>x &e;</a>'))
    for entity in (f'SYSTEM "{uri}"', '"text"'):
        said = refusal("a.xml", f"<!DOCTYPE a [<!ENTITY e {entity}>]><a>&e;</a>")
        assert "entities" in said


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.km", '{"root":\n {"data"', "line 2, column 9"),
        ("a.km", "[]", "not a KityMinder map"),
        ("a.km", '{"code": 401, "msg": "sign in", "data": null}', "sign in"),
        ("a.km", '{"root": {"data": {"text": "t"}, "children": [3]}}', "position 0"),
        ("a.km", '{"root": {"data": {"text": "t"}, "children": "x"}}', "position 0"),
        ("a.xmind", "text", "damaged"),
        ("a.xmind", zipped({"a": "b"}), "no content.xml"),
        ("a.xmind", zipped({"content.json": "[]", "content.xml": PLACEHOLDER}), "no topic"),
        ("a.xmind", zipped({"content.json": '[{"rootTopic": {"children": 3}}]'}), "wrong shape"),
        ("a.xmind", zipped({"content.json": "?", "manifest.json": "encryption-data"}), "encrypted"),
        ("a.xmind", zipped({"META-INF/manifest.xml": "<encryption-data/>"}), "encrypted"),
        ("a.mm", "<map>\n<node></map>", "line 2"),
        ("a.opml", "<html/>", "no topic"),
        ("a.png", b"\x89PNG\r\n\x1a\n\xff\xff", ".xmind"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "zip",
)
def test_an_unreadable_file_is_refused_with_its_name_and_the_cause(name, data, cause):
    said = refusal(name, data)
    assert said.startswith("PARSE_FAILED")
    assert name in said
    assert cause in said


def nested(name, depth):
    if name == "a.km":
        return '{"root":' + '{"data":{},"children":[' * depth + '{"data":{}}' + "]}" * depth + "}"
    if name == "a.xmind":
        topics = "<topic><children><topics>" * depth + "<topic/>"
        closed = "</topics></children></topic>" * depth
        return zipped({"content.xml": f"<x><sheet>{topics}{closed}</sheet></x>"})
    return {
        "a.json": "[" * depth + "1" + "]" * depth,
        "a.mm": "<map>" + "<node>" * (depth + 1) + "</node>" * (depth + 1) + "</map>",
        "a.xml": "<a>" * (depth + 1) + "</a>" * (depth + 1),
        "a.md": "- " * (depth + 1) + "x",
    }[name]


@pytest.mark.parametrize("name", ["a.km", "a.xmind", "a.json", "a.mm", "a.xml", "a.md"])
def test_depth_and_nodes_are_read_up_to_their_limits_and_refused_past_them(name):
    assert max(parsed(name, nested(name, 200)).outline.depths) == 200
    assert "LIMIT_DEPTH" in refusal(name, nested(name, 201))
    assert "LIMIT_DEPTH" in refusal(name, nested(name, 3000))
    assert len(parsed(name, nested(name, 9), nodes=10).outline) == 10
    assert "LIMIT_NODES" in refusal(name, nested(name, 10), nodes=10)


@pytest.mark.parametrize("name", ["a.xmind", "a.xlsx", "a.docx", "a.zip"])
def test_a_zip_is_refused_by_what_it_would_unpack_to(name):
    assert "LIMIT_UNPACKED" in refusal(name, zipped({"a": bytes(2000)}), unpacked=1000)
    assert "LIMIT_MEMBERS" in refusal(name, zipped({"a": "", "b": ""}), members=1)


def test_a_member_that_understates_its_size_is_damaged():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("content.json", bytes(1_000_000))
        archive.infolist()[0].file_size = 10
    assert "damaged" in refusal("a.xmind", buffer.getvalue())


@pytest.mark.parametrize("each", FORMATS, ids=lambda each: each.suffixes[0])
def test_an_empty_file_of_any_format_is_refused(each):
    assert "is empty" in refusal("a" + each.suffixes[0], b"")


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.sampled_from(["\0", "\ud800", "\udc00x", "\\", "u0000", "😀", "文"])).map("".join)
)
def test_no_nul_or_lone_surrogate_reaches_a_document(text):
    inner = json.dumps({"root": {"data": {"text": text, "note": text, text: "x"}}})
    document = parsed("a.km", json.dumps({"data": inner}))
    mended = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    assert document.outline.texts == [mended.replace("\0", "")]
    assert "\0" not in str(json.loads(document.model_dump_json()))


@pytest.mark.parametrize("name", ["a.km", "a.json"])
def test_kityminder_nodes_are_read_alike_with_and_without_a_list_of_children(name):
    bare, listed = {"data": {"text": "a"}}, {"data": {"text": "b", "priority": 1}, "children": []}
    marked = {"data": {"text": "c", "root": "yes"}, "children": [listed, {"children": [bare]}]}
    root = {"data": {"text": "top"}, "children": [bare, marked]}
    outline = parsed(name, json.dumps({"data": {"root": root}, "children": []})).outline
    assert outline.texts == ["top", "a", "c", "b", "", "a"]
    assert outline.parents == [-1, 0, 0, 2, 2, 4]
    assert (outline.priorities, outline.attributes) == ({3: "1"}, {2: {"root": "yes"}})
