"""What executions have shown of a product's commands, as evidence for later runs."""

from collections.abc import Collection

from sqlalchemy import Connection, select

from circle_hub_contracts import Role, Shape, Task

from ..knowledge import Lock
from ..records import Kind, Provenance, User, tables
from .engine import Engine
from .run import Run
from .stored import Bound

_MOST_BOUND = 10
_LATEST = 2_000


class Observations(Shape):
    """An `effect` record: one execution's passed steps, filed under their commands."""

    run: str
    build: str
    commands: tuple[str, ...]
    document: Bound


def file(
    connection: Connection, run: Run, document: Bound, commands: Collection[str], by: Provenance
) -> None:
    lock = run.locked.lock
    assert lock is not None
    body = Observations(
        run=run.id, build=lock.build, commands=tuple(sorted(commands)), document=document
    )
    about = by.model_copy(update={"subject": _subject(lock)})
    run.engine.store.append(connection, Kind.EFFECT, body, about, "observations@1")


def bind_observed(
    engine: Engine, user: User, task: Task, lock: Lock | None, commands: Collection[str]
) -> list[Bound]:
    """The latest that the user may read, for as long as each adds a command.

    What another build did is only a hint of what this one does.
    """
    group = next((each for each in task.groups if each.observed), None)
    if not (group and lock and commands):
        return []
    wanted = set(commands)
    records = reversed(engine.store.find(Kind.EFFECT, _subject(lock), last=_LATEST))
    found = [
        Observations.model_validate(record.body)
        for record in records
        if not wanted.isdisjoint(record.body["commands"])
    ]
    found = found and _readable(engine, user, found)
    builds = {each.build for each in found}
    same = {b for b in builds if engine.knowledge.is_same_build(lock.product, b, lock.build)}
    bound: list[Bound] = []
    for each in sorted(found, key=lambda each: each.build not in same):
        if len(bound) < _MOST_BOUND and not wanted.isdisjoint(each.commands):
            wanted -= set(each.commands)
            role = group.role if each.build in same else Role.HINT
            source = each.document.source.model_copy(update={"role": role, "group": group.id})
            bound.append(each.document.model_copy(update={"source": source}))
    return bound


def _readable(engine: Engine, user: User, found: list[Observations]) -> list[Observations]:
    if user.admin:
        return found
    sources, digests = tables.sources, [each.document.digest for each in found]
    own = select(sources.c.digest).where(
        sources.c.user_id == user.id, sources.c.digest.in_(digests)
    )
    with engine.store.read() as connection:
        readable = set(connection.scalars(own))
    return [each for each in found if each.document.digest in readable]


def _subject(lock: Lock) -> str:
    return f"observations/{lock.product}"
