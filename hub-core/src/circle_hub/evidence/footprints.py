"""What executions have shown of a product's commands, as evidence for later runs."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from circle_hub_contracts import Role, Shape, Task

from ..records import Kind, Provenance, Store, User
from ..wiring import wired
from .originals import BoundSource, Originals

if TYPE_CHECKING:
    from ..knowledge import Knowledge, LockedBuild

_MOST_BOUND = 10
_LATEST = 2_000


class Observations(Shape):
    """An `effect` record: one execution's passed steps, filed under their commands."""

    run: str
    build: str
    commands: tuple[str, ...]
    document: BoundSource


@wired
class Footprints:
    store: Store
    knowledge: Knowledge
    originals: Originals

    def add(self, connection: Connection, product: str, seen: Observations, by: Provenance) -> None:
        about = by.model_copy(update={"subject": f"observations/{product}"})
        self.store.append(connection, Kind.EFFECT, seen, about, "observations@1")

    def of_commands(
        self, user: User, task: Task, lock: LockedBuild | None, commands: Collection[str]
    ) -> list[BoundSource]:
        """The latest readable observations, each of which must add a command.

        An observation from another build is bound only as a hint.
        """
        group = next((each for each in task.groups if each.observed), None)
        if not (group and lock and commands):
            return []
        wanted = set(commands)
        records = reversed(
            self.store.find(Kind.EFFECT, f"observations/{lock.product}", last=_LATEST)
        )
        found = [
            Observations.model_validate(r.body)
            for r in records
            if not wanted.isdisjoint(r.body["commands"])
        ]
        readable = self.originals.readable(user, [each.document.digest for each in found])
        found = [each for each in found if each.document.digest in readable]
        builds = {each.build for each in found}
        same = {b for b in builds if self.knowledge.is_same_build(lock.product, b, lock.build)}
        bound: list[BoundSource] = []
        for each in sorted(found, key=lambda each: each.build not in same):
            if len(bound) < _MOST_BOUND and not wanted.isdisjoint(each.commands):
                wanted -= set(each.commands)
                role = group.role if each.build in same else Role.HINT
                source = each.document.source.model_copy(update={"role": role, "group": group.id})
                bound.append(each.document.model_copy(update={"source": source}))
        return bound
