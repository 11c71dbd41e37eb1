"""An annotated copy of a mind map, for its author's editor.

Each finding is a floating topic on its node, with the details in that topic's note. The node's own
note is left alone: changing it would change the item when the map is read again.
"""

import base64
import io
import json
import zipfile
from collections.abc import Callable
from typing import Any

from circle_hub_contracts import FLOATING, IMAGE, LABELLED, MARKERS, Outline, Severity
from circle_hub_plugins.parsers.maps.xmind import OWN_FIELDS

from .report_data import Note, ReportData
from .xmind_classic import classic_parts

Topic = dict[str, Any]

_OURS = "circle-hub-"
"""The id prefix of our topics. Those from an earlier export are left out of the next."""
_COLOURS = {
    Severity.CRITICAL: "#fbc9c4",
    Severity.MAJOR: "#fddcb5",
    Severity.MINOR: "#fbf0b8",
    Severity.INFO: "#dfe6ee",
}
_FLAGS = {
    Severity.CRITICAL: "flag-red",
    Severity.MAJOR: "flag-orange",
    Severity.MINOR: "flag-blue",
    Severity.INFO: "flag-gray",
}
_PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAAC0lEQVR4nGNgAAIAAAUAAXpeqz8AAAAASUVORK5CYII="
)
"""A placeholder for a node that has only an image, since images are not kept."""
_PIXEL_FILE = "resources/left-out.png"


def kityminder(report_data: ReportData) -> bytes:
    outline = report_data.chart.outline

    def topic(node: int, children: list[tuple[int, Topic]]) -> Topic:
        notes, priority = report_data.notes_on.get(node, []), outline.priorities.get(node, "")
        said = filter(None, (outline.notes.get(node), *outline.comments.get(node, ())))
        marks = {
            "id": outline.ids[node],
            "priority": int(priority) if priority in tuple("123456789") else priority,
            "resource": outline.tags.get(node),
            "note": "\n".join(said),
            "image": _is_picture(outline, node) and f"data:image/png;base64,{_PIXEL}",
            "background": notes and _COLOURS[notes[0].severity],
        }
        data = {**outline.attributes.get(node, {}), **marks}
        findings = [finding(f"{node}-{number}", note) for number, note in enumerate(notes)]
        return {
            "data": {name: value for name, value in data.items() if value}
            | {"text": outline.texts[node]},
            "children": [*(child for _, child in children), *findings],
        }

    def finding(name: str, note: Note) -> Topic:
        data = {
            "id": _OURS + name,
            "text": f"⚑ {note.annotation.label}",
            "note": _fenced(report_data.in_full(note)),
            "background": _COLOURS[note.severity],
            FLOATING: "true",
        }
        return {"data": data, "children": []}

    # The format has one root. A new one above the sheets would move every node a level down.
    roots = _built(outline, topic)
    root = next((each for each in roots if each["children"]), roots[0])
    for other in roots:
        if other is not root:
            heading = {"data": other["data"] | {FLOATING: "true"}, "children": []}
            root["children"] += [heading, *other["children"]]
    return _json({"root": root, "template": "right", "theme": "fresh-blue", "version": "1.4.43"})


def xmind(report_data: ReportData) -> bytes:
    outline = report_data.chart.outline

    def topic(node: int, children: list[tuple[int, Topic]]) -> Topic:
        notes, priority = report_data.notes_on.get(node, []), outline.priorities.get(node)
        markers = [f"priority-{priority}"] if priority else []
        markers += outline.attributes.get(node, {}).get(MARKERS, "").split()
        # XMind allows a topic one flag, and the author's own stays.
        if notes and not any(marker.startswith("flag-") for marker in markers):
            markers.append(_FLAGS[notes[0].severity])
        below: dict[str, list[Topic]] = {}
        aside = "detached" if outline.parents[node] < 0 else "callout"
        for child, made in children:
            floats = FLOATING in outline.attributes.get(child, ())
            below.setdefault(aside if floats else "attached", []).append(made)
        for number, note in enumerate(notes):
            below.setdefault(aside, []).append(finding(f"{node}-{number}", note))
        optional = {
            "markers": [{"markerId": marker} for marker in markers],
            "labels": outline.tags.get(node),
            "notes": node in outline.notes and {"plain": {"content": outline.notes[node]}},
            "comments": [{"content": each} for each in outline.comments.get(node, ())],
            "image": _is_picture(outline, node) and {"src": f"xap:{_PIXEL_FILE}"},
            "extensions": _own_fields(outline, node),
            "children": below,
        }
        return {
            "id": outline.unique_id(node) or f"topic-{outline.path(node)}",
            "title": outline.texts[node],
            **{name: value for name, value in optional.items() if value},
        }

    def finding(name: str, note: Note) -> Topic:
        return {
            "id": _OURS + name,
            "title": note.annotation.label,
            "notes": {"plain": {"content": report_data.in_full(note)}},
            "markers": [{"markerId": _FLAGS[note.severity]}],
        }

    rightwards = {"class": "topic", "structureClass": "org.xmind.ui.logic.right"}
    sheets = [
        {
            "id": f"sheet-{at}",
            "class": "sheet",
            "title": root["title"],
            "rootTopic": root | rightwards,
        }
        for at, root in enumerate(_built(outline, topic))
    ]
    parts = {
        "content.json": _json(sheets),
        "metadata.json": _json({"creator": {"name": "Circle Hub"}}),
        _PIXEL_FILE: base64.b64decode(_PIXEL),
    }
    parts["manifest.json"] = _json({"file-entries": {name: {} for name in parts}})
    parts |= classic_parts(sheets, [_PIXEL_FILE])
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in parts.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def _built(outline: Outline, topic: Callable[[int, list[tuple[int, Topic]]], Topic]) -> list[Topic]:
    """The roots. Built from the leaves up, since a map may be deeper than Python's stack."""
    children: dict[int, list[tuple[int, Topic]]] = {}
    for node in reversed(range(len(outline))):
        below = children.pop(node, [])[::-1]
        is_ours = outline.ids[node].startswith(_OURS) and outline.parents[node] >= 0
        if below or not is_ours:
            children.setdefault(outline.parents[node], []).append((node, topic(node, below)))
    return [root for _, root in reversed(children[-1])]


def _own_fields(outline: Outline, node: int) -> list[Topic]:
    """Store what XMind has no field for: a team's own fields, and whether labels are tags."""
    marks = outline.attributes.get(node, {})
    own = {name: value for name, value in marks.items() if name not in (FLOATING, IMAGE, MARKERS)}
    if own.keys() == ({LABELLED} if outline.tags.get(node) else set()):
        return []
    fields = [{"name": "field", "attrs": {"name": name}, "content": own[name]} for name in own]
    return [{"provider": OWN_FIELDS, "content": fields}]


def _is_picture(outline: Outline, node: int) -> bool:
    return IMAGE in outline.attributes.get(node, ()) and not outline.texts[node].strip()


def _fenced(text: str) -> str:
    """KityMinder shows a note as Markdown, HTML included. In a code block all of it is text."""
    fence = "```"
    while fence in text:
        fence += "`"
    return f"{fence}\n{text}\n{fence}"


def _json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace")
