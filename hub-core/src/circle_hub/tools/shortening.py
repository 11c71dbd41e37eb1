"""Shortening an answer that is not a page. What is left out is kept, for `get_nodes` to page."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from circle_hub_contracts import JsonObject, pointer

from ..records import Store
from ..runs import Runs
from ..wiring import wired
from ..wording import MESSAGES
from .calls import Call
from .paging import as_text, size_of

_SCHEME = "rest:"
_REFERENCE = re.compile(rf"{_SCHEME}([0-9a-f]{{64}})")
_FOR_A_TOTAL = 30
_CLIPS = ((4_000, 1_000), (2_000, 200), (1_000, 50), (500, 20), (250, 5), (250, 1))
"""Limits to try in order, each as (characters per text, entries per list)."""


@wired
class Remainders:
    store: Store
    runs: Runs

    def keep(self, call: Call, whole: JsonObject, cut: JsonObject) -> str:
        """Stores what `cut` lacks, and gives the reference to it."""
        kept = {
            "user": call.caller.user.id,
            "run": call.run.id if call.run else None,
            "left_out": [*_left_out(json.loads(as_text(whole)), cut)],
        }
        return _SCHEME + self.store.objects.put(json.dumps(kept).encode(), packed=True)

    def read(self, call: Call, ref: str) -> list[JsonObject]:
        """Load what was left out. Only the answer's user may, while they can read its run."""
        match = _REFERENCE.fullmatch(ref.strip())
        data = self.store.objects.find(match[1]) if match else None
        with suppress(ValueError, RecursionError):
            match json.loads(data or b""):
                case {"user": user, "run": str() | None as run, "left_out": list(nodes)} if (
                    user == call.caller.user.id and all(isinstance(node, dict) for node in nodes)
                ):
                    call.require_reach(run)
                    if run:
                        self.runs.get(call.caller.user, run)
                    return nodes
        raise MESSAGES.error("rest_unavailable", "/ref")


def names_a_rest(ref: str) -> bool:
    return ref.strip().startswith(_SCHEME)


def _left_out(whole: Any, cut: Any, at: str = "") -> Iterator[JsonObject]:
    """Each value that `cut` lacks or has only in part, with its JSON Pointer."""
    if whole == cut:
        return
    if isinstance(whole, dict) and isinstance(cut, dict):
        for name, value in whole.items():
            yield from _left_out(value, cut.get(name, ...), at + pointer(name))
    elif isinstance(whole, list) and isinstance(cut, list):
        for index, value in enumerate(whole):
            yield from _left_out(value, cut[index] if index < len(cut) else ..., f"{at}/{index}")
    else:
        yield {"at": at, "value": whole}


def fitted(answer: JsonObject, lists: Sequence[str], limit: int) -> JsonObject:
    """Cuts the named lists (`a.b` for a nested one); then, if need be, any long value."""
    cut: dict[str, Any] = json.loads(as_text(answer))
    _cut_lists(cut, lists, limit)
    clipped = cut
    for characters, entries in _CLIPS:
        if size_of(clipped) <= limit:
            return clipped
        clipped = _clipped(cut, characters, entries)
    # This is reached only when a pack returns a very large object.
    for name in sorted(clipped, key=lambda name: (name == "errors", -size_of(clipped[name]))):
        if size_of(clipped) > limit and isinstance(clipped[name], list | dict):
            clipped[name] = type(clipped[name])()
    return clipped


def _cut_lists(answer: dict[str, Any], lists: Sequence[str], limit: int) -> None:
    found = [(*place, place[0][place[1]]) for path in lists if (place := _holder(answer, path))]
    for holder, name, _ in found:
        holder[name] = []
    room = limit - size_of(answer) - _FOR_A_TOTAL * len(found)
    growing = found
    while growing:  # In turn, so that one long list does not crowd out the others.
        grown = []
        for holder, name, whole in growing:
            shown = holder[name]
            if len(shown) == len(whole):
                continue
            size = size_of(whole[len(shown)]) + 1
            if size <= room or not shown:
                shown.append(whole[len(shown)])
                room -= size
                grown.append((holder, name, whole))
        growing = grown
    for holder, name, whole in found:
        if len(holder[name]) < len(whole):
            holder.setdefault(f"{name}_total", len(whole))


def _holder(answer: Any, path: str) -> tuple[dict[str, Any], str] | None:
    *outer, name = path.split(".")
    for step in outer:
        answer = answer.get(step) or {}
    return (answer, name) if answer.get(name) else None


def _clipped(value: Any, characters: int, entries: int) -> Any:
    """A cut text ends in an ellipsis, and a cut list has its total beside it."""
    if isinstance(value, str):
        return value if len(value) <= characters else value[:characters] + "…"
    if isinstance(value, list):
        return [_clipped(each, characters, entries) for each in value[:entries]]
    if isinstance(value, dict):
        totals = {
            f"{name}_total": len(each)
            for name, each in value.items()
            if isinstance(each, list) and len(each) > entries and f"{name}_total" not in value
        }
        return {name: _clipped(each, characters, entries) for name, each in value.items()} | totals
    return value
