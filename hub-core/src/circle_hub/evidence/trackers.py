"""Defects and requirements in the business systems. A system that fails leaves things unknown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby
from typing import TYPE_CHECKING

import circle_hub_contracts
from circle_hub_contracts import Code, RecoverableError, System

from ..packs import PackVersion
from ..wiring import wired
from ..wording import MESSAGES

if TYPE_CHECKING:
    from circle_hub_contracts import Linked, Listed

    from ..connectors import Connectors

_LONGEST_TEXT = 4_000
_MOST_CANDIDATES = 20


def candidate_ids(systems: dict[str, System], named: str) -> list[str]:
    """The full ids that a name may mean. A name may omit its resource, or resource and kind."""
    first, _, rest = named.partition(":")
    if rest and first in systems:
        return [named] if rest.partition(":")[0] in systems[first].linked_kinds else []
    return [
        f"{resource}:{kind}:{rest or first}"
        for resource, system in systems.items()
        for kind in system.linked_kinds
        if not rest or kind == first
    ]


@wired
class Trackers:
    connectors: Connectors

    def systems(self) -> dict[str, System]:
        """The business systems by resource name."""
        resources = self.connectors.resources
        found = ((each.name, resources.system_of(each)) for each in resources.all())
        return {name: system for name, system in found if system}

    def listed(self) -> list[Listed]:
        """The documents of every system that lists them, with their full ids."""
        found: list[Listed] = []
        for resource, system in self.systems().items():
            with suppress(RecoverableError):
                listed = (
                    self.connectors.fetch(f"{resource}:{system.index}").listed
                    if system.index
                    else ()
                )
                found += (
                    each.model_copy(update={"id": f"{resource}:{each.id}"}) for each in listed
                )
        return found

    def linked(self, ids: Sequence[str]) -> list[Linked]:
        """Each id's first candidate is read for all ids together, then the second for the rest."""
        systems = self.systems()
        candidates = [candidate_ids(systems, named) for named in ids]
        found: dict[int, Linked] = {}
        failing: set[str] = set()
        for turn in range(max(map(len, candidates), default=0)):
            asked = {
                at: each[turn]
                for at, each in enumerate(candidates)
                if at not in found and turn < len(each)
            }
            texts = self._texts(asked.values(), failing)
            found |= {
                at: circle_hub_contracts.Linked(id=each, text=texts[each][:_LONGEST_TEXT])
                for at, each in asked.items()
                if each in texts
            }
        return [
            found.get(at)
            or circle_hub_contracts.Linked(
                is_absent=bool(each) and failing.isdisjoint(map(_resource, each))
            )
            for at, each in enumerate(candidates)
        ]

    def refuse_as_target(self, pack: PackVersion, target: str) -> None:
        """Refuse a defect as the target of a review, and suggest its documents instead."""
        name, kind, number = (*target.strip().split(":", 2), "", "")[:3]
        if not number or not any(g.linked for task in pack.manifest.tasks for g in task.groups):
            return
        system = self.systems().get(name)
        if system is None or kind not in system.linked_kinds:
            return
        carries = re.compile(rf"(?<!\d){re.escape(number.strip())}(?!\d)").search
        found = [f"{each.id} ({each.title[:100]})" for each in self.listed() if carries(each.title)]
        key = "defect_as_target" if found else "defect_has_no_document"
        shown = "; ".join(found[:_MOST_CANDIDATES])
        raise MESSAGES.error(
            key, "/target", id=target.strip()[:100], count=len(found), documents=shown
        )

    def _texts(self, external_ids: Iterable[str], failing: set[str]) -> dict[str, str]:
        """Fetch the texts. A failed resource is skipped: its other kinds may reuse the number."""
        texts: dict[str, str] = {}
        for resource, group in groupby(sorted(set(external_ids)), _resource):
            if resource in failing:
                continue
            try:
                for wanted, text in self._read(
                    resource, [each.partition(":")[2] for each in group]
                ):
                    texts[f"{resource}:{wanted}"] = text
            except RecoverableError:
                failing.add(resource)
        return texts

    def _read(self, resource: str, ids: Sequence[str]) -> Iterator[tuple[str, str]]:
        # A system may refuse a whole list for one id that it lacks.
        with _unless_refused():
            if self.connectors.reads_many(resource):
                yield from self.connectors.texts(resource, ids).items()
                return
        for each in ids:
            with _unless_refused():
                yield (
                    each,
                    self.connectors.fetch(f"{resource}:{each}").data.decode(errors="replace"),
                )


@contextmanager
def _unless_refused() -> Iterator[None]:
    try:
        yield
    except RecoverableError as error:
        if error.code != Code.READ_REFUSED:
            raise


def _resource(external_id: str) -> str:
    return external_id.partition(":")[0]
