"""The outline of JSON, YAML or XML as named values, in one form for all three."""

import re
from dataclasses import dataclass, field

from circle_hub_contracts import Outline

_TAG = re.compile(r"[^\s:]*")
_ATTRIBUTE = re.compile(r' ([\w.-]+)="(.*?)"(?= [\w.-]+="|: |\Z)', re.DOTALL)
_ATTRIBUTE_OF_A_PARENT = re.compile(r' ([\w.-]+)="(.*?)"(?= [\w.-]+="|\Z)', re.DOTALL)


@dataclass(slots=True)
class Member:
    node: int
    name: str
    """The member's name. It is empty for an element of a list."""
    text: str = ""
    members: "list[Member]" = field(default_factory=list)

    def texts(self) -> list[str]:
        """The member's own text and those of all its descendants."""
        own = [self.text] if self.text else []
        return own + [text for member in self.members for text in member.texts()]

    def written(self) -> str:
        """A line for each value, with its name."""
        lines = [self.text] if self.text else []
        for member in self.members:
            if text := member.written():
                lines.append(f"{member.name}: {text}" if member.name else text)
        return "\n".join(lines)


def from_values(outline: Outline) -> Member:
    """Convert a JSON or YAML outline. A node's text is `key: value`, and its id ends in the key."""
    members: list[Member] = []
    top = Member(-1, "")
    lasts = outline.lasts
    for node, (parent, text, place) in enumerate(
        zip(outline.parents, outline.texts, outline.ids, strict=True)
    ):
        key = place[place.rfind("/") + 1 :]
        if "~" in key:
            key = key.replace("~1", "/").replace("~0", "~")
        if lasts[node] > node or (text == key and not key.isdecimal()):
            member = Member(node, text)
        elif key and not key.isdecimal() and text.startswith(f"{key}: "):
            member = Member(node, key, _value(text[len(key) + 2 :]))
        else:
            member = Member(node, "", _value(text))
        members.append(member)
        (members[parent] if parent >= 0 else top).members.append(member)
    return top


def _value(text: str) -> str:
    return "" if text == "null" else text.strip()


def from_elements(outline: Outline) -> Member:
    """Convert an XML outline, where a node's text is `tag name="value": text`.

    Attributes become members.
    """
    members: list[Member] = []
    top = Member(-1, "")
    lasts = outline.lasts
    for node, (parent, text) in enumerate(zip(outline.parents, outline.texts, strict=True)):
        tag = _TAG.match(text)
        assert tag
        member, end = Member(node, tag[0]), tag.end()
        pattern = _ATTRIBUTE_OF_A_PARENT if lasts[node] > node else _ATTRIBUTE
        while attribute := pattern.match(text, end):
            member.members.append(Member(node, attribute[1], attribute[2].strip()))
            end = attribute.end()
        member.text = text[end + 2 :].strip()
        members.append(member)
        (members[parent] if parent >= 0 else top).members.append(member)
    return top
