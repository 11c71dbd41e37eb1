"""Repairs the XML of a command tree whose help strings contain stray quotes and attributes.

libxml2's own recovery drops the rest of such a tag, and often whole commands. Here each damaged tag
is written anew. No tag is ever added, so a tree that was cut off stays ill-formed.
"""

import html
import re
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

DOUBTFUL = "hub-doubtful"
"""An attribute put on a tag in which a meaningful attribute can be read in two ways."""

_MEANINGFUL = ("name", "type", "length", "limit", "optional", "default_value")
_LONGEST_TAG = 20_000

_ENTITY = r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,20}|#x[0-9a-fA-F]{1,20});"
_MARKUP = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:]]>|\Z)|<([A-Za-z_][\w.-]*)", re.DOTALL)
_SOUND_ATTRIBUTE = re.compile(
    rf"""\s++([A-Za-z_][\w.-]*+)\s*+=\s*+(?:"(?:[^"<&]|{_ENTITY})*+"|'(?:[^'<&]|{_ENTITY})*+')"""
)
_SOUND_REST = re.compile(rf"""(?:{_SOUND_ATTRIBUTE.pattern})*+\s*+/?>(?![^<"\n]*+"[^<\n]*>)""")
_END = re.compile(r"""(?:(?<=["'])\s*+(/?)>(?=\s*<)|(/?)>(?=[ \t]*+[\r\n]\s*<))""")
_ATTRIBUTE = re.compile(r"""(?<![\w.-])([A-Za-z_][\w.-]*+)\s*=\s*(["'])""")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Repair(NamedTuple):
    line: int
    tag: str
    name: str


def repaired(text: str) -> tuple[str, list[Repair]]:
    text = _NOT_IN_XML.sub("", text)
    pieces: list[str] = []
    repairs: list[Repair] = []
    copied = at = 0
    line = 1
    while markup := _MARKUP.search(text, at):
        at = markup.end()
        if not markup[1]:
            continue
        if (sound := _SOUND_REST.match(text, at)) and _has_no_repeats(sound[0]):
            at = sound.end()
            continue
        if not (end := _END.search(text, at, at + _LONGEST_TAG)):
            break
        inside = text[at : end.start()]
        attributes = _attributes(inside)
        written = "".join(f" {name}={quoteattr(value)}" for name, value in attributes.items())
        # The line breaks stay, so that a later fault is reported on its true line.
        breaks = "\n" * text.count("\n", at, end.end())
        pieces += [text[copied:at], written, breaks, "/>" if end[1] or end[2] else ">"]
        line += text.count("\n", copied, at)
        repairs.append(Repair(line, markup[1], attributes.get("name", "")))
        line += len(breaks)
        copied = at = end.end()
    return "".join([*pieces, text[copied:]]), repairs


def _has_no_repeats(tag: str) -> bool:
    names = _SOUND_ATTRIBUTE.findall(tag)
    return len(names) == len(set(names))


def _attributes(inside: str) -> dict[str, str]:
    """An attribute begins only where the value before it has ended with a quote."""
    every = list(_ATTRIBUTE.finditer(inside))
    starts = [each for each in every if inside[: each.start()].rstrip()[-1:] in ("", '"', "'")]
    ends = [each.start() for each in starts[1:]] + [len(inside)]
    found: dict[str, str] = {}
    is_doubtful = False
    for start, end in zip(starts, ends, strict=False):
        name, value = start[1], inside[start.end() : end].rstrip()
        is_meaningful = name in _MEANINGFUL
        value = value.partition(start[2])[0] if is_meaningful else value.removesuffix(start[2])
        value = _unescaped(value)
        is_doubtful |= found.setdefault(name, value) != value and is_meaningful
    for each in every:
        # Either it is part of a help string, or that string lacks its closing quote.
        if each[1] in _MEANINGFUL and each[1] not in found:
            found[each[1]] = _unescaped(inside[each.end() :].partition(each[2])[0])
            is_doubtful |= each[1] != "name"
    return found | {DOUBTFUL: "yes"} if is_doubtful else found


def _unescaped(value: str) -> str:
    return _NOT_IN_XML.sub("", re.sub(_ENTITY, lambda entity: html.unescape(entity[0]), value))
