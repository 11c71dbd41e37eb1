"""The parts that XMind 8 reads, made from the sheets of `content.json`."""

from collections.abc import Iterable, Iterator
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from .controls import for_xml

_HEAD = '<?xml version="1.0" encoding="UTF-8" standalone="no"?>'
_CONTENT = (
    'xmlns="urn:xmind:xmap:xmlns:content:2.0" xmlns:xhtml="http://www.w3.org/1999/xhtml" '
    'version="2.0"'
)
Topic = dict[str, Any]


def classic_parts(sheets: list[Topic], pictures: Iterable[str]) -> dict[str, bytes]:
    comments: list[str] = []
    content = "".join(
        f"<sheet id={quoteattr(sheet['id'])}>{''.join(_tree(sheet['rootTopic'], comments))}"
        f"{_element('title', sheet['title'])}</sheet>"
        for sheet in sheets
    )
    parts = {
        "content.xml": f"<xmap-content {_CONTENT}>{content}</xmap-content>",
        "comments.xml": '<comments xmlns="urn:xmind:xmap:xmlns:comments:2.0" version="2.0">'
        f"{''.join(comments)}</comments>",
        "meta.xml": '<meta xmlns="urn:xmind:xmap:xmlns:meta:2.0" version="2.0"/>',
    }
    types = dict.fromkeys(parts, "text/xml") | dict.fromkeys(pictures, "image/png")
    entries = "".join(
        f'<file-entry full-path="{name}" media-type="{kind}"/>' for name, kind in types.items()
    )
    parts["META-INF/manifest.xml"] = (
        f'<manifest xmlns="urn:xmind:xmap:xmlns:manifest:1.0">{entries}</manifest>'
    )
    return {name: for_xml(_HEAD + text).encode() for name, text in parts.items()}


def _tree(root: Topic, comments: list[str]) -> Iterator[str]:
    """Without recursion, since a map may be deeper than Python's stack."""
    todo: list[Topic | str] = [root]
    while todo:
        topic = todo.pop()
        if isinstance(topic, str):
            yield topic
            continue
        yield from _opening(topic)
        comments += (
            f"<comment object-id={quoteattr(topic['id'])}>"
            f"{_element('content', each['content'])}</comment>"
            for each in topic.get("comments", ())
        )
        below: list[Topic | str] = []
        for kind, children in topic.get("children", {}).items():
            below += [f'<topics type="{kind}">', *children, "</topics>"]
        todo += reversed(["<children>", *below, "</children></topic>"] if below else ["</topic>"])


def _opening(topic: Topic) -> Iterator[str]:
    structure = topic.get("structureClass")
    yield f"<topic id={quoteattr(topic['id'])}"
    yield f' structure-class="{structure}">' if structure else ">"
    yield _element("title", topic["title"])
    if markers := topic.get("markers"):
        listed = (f"<marker-ref marker-id={quoteattr(each['markerId'])}/>" for each in markers)
        yield f"<marker-refs>{''.join(listed)}</marker-refs>"
    if labels := topic.get("labels"):
        yield f"<labels>{''.join(_element('label', each) for each in labels)}</labels>"
    if notes := topic.get("notes"):
        yield f"<notes>{_element('plain', notes['plain']['content'])}</notes>"
    if image := topic.get("image"):
        yield f"<xhtml:img xhtml:src={quoteattr(image['src'])}/>"
    for extension in topic.get("extensions", ()):
        fields = (
            f"<field name={quoteattr(each['attrs']['name'])}>{escape(each['content'])}</field>"
            for each in extension["content"]
        )
        yield f"<extensions><extension provider={quoteattr(extension['provider'])}>"
        yield f"<content>{''.join(fields)}</content></extension></extensions>"


def _element(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"
