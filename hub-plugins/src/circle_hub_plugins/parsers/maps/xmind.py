"""XMind workbooks: `content.json` (Zen and later) or `content.xml` (XMind 8)."""

import re
from collections.abc import Iterable
from typing import Any

from circle_hub_contracts import FLOATING, IMAGE, LABELLED, MARKERS, SUMMARY, Document

from ..decoding import text_of
from ..elements import Element, load_xml, local_name
from ..growing import GrowingOutline
from ..json_values import load_json, scalar_text
from ..original import Original
from ..packages import Package

OWN_FIELDS = "circle-hub.fields"
"""The extension in which the Hub's copy of another kind of map keeps a node's fields."""
_MANIFESTS = ("manifest.json", "META-INF/manifest.xml")
_ATTACHED = "attached"
_PRIORITY = "priority-"
_RANGE = re.compile(r"\(([0-9]{1,7}), ?([0-9]{1,7})\)")


def read(original: Original) -> Document:
    package = Package(original)
    for name in _MANIFESTS:
        if name in package.entries and b"encryption-data" in package.part(name).data:
            raise original.failed("parse_encrypted")
    tree = GrowingOutline(original.limits)
    # Beside a `content.json`, `content.xml` only tells old versions to upgrade.
    if "content.json" in package.entries:
        _read_zen(package.part("content.json"), tree)
    else:
        _read_classic(package, tree)
    return tree.document(original)


def _take_markers(markers: Iterable[str], node: int, tree: GrowingOutline) -> None:
    others = []
    for marker in markers:
        if marker.startswith(_PRIORITY):
            tree.priorities[node] = marker.removeprefix(_PRIORITY)
        elif marker:
            others.append(marker)
    if others:
        tree.mark(node, MARKERS, " ".join(others))


def _take_labels(labels: Iterable[str], node: int, tree: GrowingOutline, were_tags: bool) -> None:
    if tags := [label for label in labels if label.strip()]:
        tree.tags[node] = tags
        if not were_tags:
            tree.mark(node, LABELLED)


def _take_range(written: str, node: int, tree: GrowingOutline) -> None:
    if covered := _RANGE.fullmatch(written):
        tree.mark(node, SUMMARY, f"{covered[1]}-{covered[2]}")


def _read_zen(content: Original, tree: GrowingOutline) -> None:
    def take(topic: Any, parent: int) -> int:
        node = tree.add(parent, scalar_text(topic.get("title")), scalar_text(topic.get("id")))
        if markers := topic.get("markers"):
            _take_markers((scalar_text(each.get("markerId")) for each in markers), node, tree)
        extensions = topic.get("extensions") or ()
        own = [e for e in extensions if isinstance(e, dict) and e.get("provider") == OWN_FIELDS]
        for field in (field for each in own for field in each.get("content") or ()):
            tree.mark(node, scalar_text(field["attrs"]["name"]), scalar_text(field.get("content")))
        if labels := topic.get("labels"):
            listed = labels if isinstance(labels, list) else [labels]
            _take_labels(map(scalar_text, listed), node, tree, bool(own))
        if notes := topic.get("notes"):
            tree.add_note(node, scalar_text((notes.get("plain") or {}).get("content")))
        if comments := topic.get("comments"):
            tree.comments[node] = [scalar_text(each.get("content")) for each in comments]
        if "image" in topic:
            tree.mark(node, IMAGE)
        if children := topic.get("children"):
            for child in children.get(_ATTACHED) or ():
                take(child, node)
            ranges = {
                scalar_text(each.get("topicId")): scalar_text(each.get("range"))
                for each in topic.get("summaries") or ()
            }
            # Floating topics, summaries and callouts are all detached from the tree.
            for kind, topics in children.items():
                if kind != _ATTACHED:
                    for child in topics or ():
                        taken = take(child, node)
                        tree.mark(taken, FLOATING)
                        _take_range(ranges.get(tree.ids[taken], ""), taken, tree)
        return node

    sheets = load_json(text_of(content), content)
    try:
        for sheet in sheets:
            take(sheet["rootTopic"], -1)
    except (AttributeError, KeyError, TypeError):
        if not tree.texts:
            raise content.failed("parse_no_topic") from None
        place = tree.outline().path(len(tree.texts) - 1)
        raise content.failed("parse_bad_node", path=place, text=tree.texts[-1][:60]) from None


def _read_classic(package: Package, tree: GrowingOutline) -> None:
    comments: dict[str, list[str]] = {}
    if "comments.xml" in package.entries:
        for comment in load_xml(package.part("comments.xml")).iter("{*}comment"):
            said = comment.findtext("{*}content") or ""
            comments.setdefault(comment.get("object-id", ""), []).append(said)

    def take(topic: Element, parent: int) -> int:
        parts = {local_name(part): part for part in topic}
        title, topic_id = parts.get("title"), topic.get("id", "")
        node = tree.add(parent, "" if title is None else title.text or "", topic_id)
        if "marker-refs" in parts:
            _take_markers((each.get("marker-id", "") for each in parts["marker-refs"]), node, tree)
        own = [each for each in parts.get("extensions", ()) if each.get("provider") == OWN_FIELDS]
        for field in (field for each in own for field in each.iterfind("{*}content/{*}field")):
            tree.mark(node, field.get("name", ""), field.text or "")
        if "labels" in parts:
            _take_labels((each.text or "" for each in parts["labels"]), node, tree, bool(own))
        if "notes" in parts:
            tree.add_note(node, parts["notes"].findtext("{*}plain") or "")
        if topic_id in comments:
            tree.comments[node] = comments[topic_id]
        if "img" in parts:
            tree.mark(node, IMAGE)
        if "children" in parts:
            summaries = parts.get("summaries", ())
            ranges = {each.get("topic-id", ""): each.get("range", "") for each in summaries}
            for group in sorted(parts["children"], key=_floats):
                floats = _floats(group)
                for child in group:
                    taken = take(child, node)
                    if floats:
                        tree.mark(taken, FLOATING)
                        _take_range(ranges.get(tree.ids[taken], ""), taken, tree)
        return node

    for root in load_xml(package.part("content.xml")).iterfind("{*}sheet/{*}topic"):
        take(root, -1)


def _floats(group: Element) -> bool:
    return group.get("type", _ATTACHED) != _ATTACHED
