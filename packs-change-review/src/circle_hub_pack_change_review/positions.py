"""From a line of a diff to the line of the changed file."""

import re
from dataclasses import dataclass

from circle_hub_contracts import Claim, Items

_NEW_START = re.compile(r"@@ -\S+ \+(\d+)")
_CITED_LINE = re.compile(r"[#&]lines=(\d+)")


@dataclass(frozen=True, slots=True)
class Position:
    file: str = ""
    line: int | None = None


def position_of(claim: Claim, items: Items) -> Position:
    """A claim's position in the changed file. A removed line maps to the line that follows it."""
    if claim.item not in items.index or claim.location is None:
        return Position()
    item = items[items.index[claim.item]]
    start, cited = _NEW_START.match(item.fields["header"]), _CITED_LINE.search(claim.location.ref)
    if not start or not cited:
        return Position(item.fields["file"])
    body = item.fields["text"].split("\n")
    # The hunk ends the item, unless `text_lines` says that other lines follow it.
    first = int(item.fields.get("text_lines", "").partition("-")[0] or item.last - len(body) + 1)
    above = body[: max(int(cited[1]) - first, 0)]
    kept = sum(not line.startswith(("-", "\\")) for line in above)
    return Position(item.fields["file"], max(int(start[1]) + kept, 1))
