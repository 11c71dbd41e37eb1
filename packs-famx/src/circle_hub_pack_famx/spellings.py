"""How a tree spells an argument. These spellings are assumed; any other is not understood."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from circle_hub_contracts import Maybe, PackSettings, Part, Value, ValueType

TYPES: dict[str, tuple[ValueType, int | None]] = {
    "STRING": (ValueType.TEXT, None),
    "XSTRING": (ValueType.TEXT, None),
    "U16": (ValueType.INTEGER, 2**16 - 1),
    "U32": (ValueType.INTEGER, 2**32 - 1),
    "IPADDR": (ValueType.IP_ADDRESS, None),
    "DOTTEDIP": (ValueType.IPV4_ADDRESS, None),
    "IPMASK": (ValueType.NETMASK, None),
}
"""Each type's spelling, with its `ValueType` and its maximum value."""
OPTIONAL = {"YES": True, "NO": False}

_RANGE = re.compile(r"([0-9]{1,20})\s*-\s*([0-9]{1,20})")
_CHOICES = re.compile(r"[^|\s]+(\s*\|\s*[^|\s]+)+")
_LENGTH = re.compile(r"[0-9]{0,9}")


class Argument(NamedTuple):
    part: Part
    is_presence_known: bool
    """Whether the tree says, in a spelling that we know, if the argument is optional."""


def read_argument(attributes: Mapping[str, str], settings: PackSettings) -> Argument:
    """The setting `type.PORT=U16` adds a spelling; so do `limit.`, `length.` and `optional.`."""

    def spelt(attribute: str) -> str:
        spelling = attributes.get(attribute, "").strip()
        return settings.get(f"{attribute}.{spelling}", spelling)

    named = Value(name=attributes.get("name") or "value", default=spelt("default_value") or None)
    is_optional = OPTIONAL.get(spelt("optional")) if spelt("optional") else bool(named.default)
    facts = _facts(spelt("type"), spelt("limit"), spelt("length"))
    if facts is None or is_optional is None:
        facts = {"type": ValueType.NOT_UNDERSTOOD}
    value = named.model_copy(update=facts)
    return Argument(Maybe(optional=value) if is_optional else value, is_optional is not None)


def _facts(type_name: str, limit: str, length: str) -> dict[str, object] | None:
    if type_name not in TYPES or not _LENGTH.fullmatch(length):
        return None
    kind, highest = TYPES[type_name]
    if _CHOICES.fullmatch(limit):
        choices = tuple(choice.strip() for choice in limit.split("|"))
        has_ranges = any(_RANGE.fullmatch(choice) for choice in choices)
        return None if has_ranges else {"type": kind, "choices": choices}
    if kind is ValueType.INTEGER and (bounds := _RANGE.fullmatch(limit)):
        lowest, highest = int(bounds[1]), int(bounds[2])
        return {"type": kind, "lowest": lowest, "highest": highest} if lowest <= highest else None
    if limit:
        return None
    if kind is ValueType.INTEGER:
        return {"type": kind, "lowest": 0, "highest": highest}
    return {"type": kind, "longest": (int(length or 0) or None) if kind is ValueType.TEXT else None}
