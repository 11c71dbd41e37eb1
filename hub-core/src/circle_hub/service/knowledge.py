"""Admin actions on the products' knowledge, and questions to it."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from circle_hub_contracts import JsonObject, Limits, PackSettings, Role

from ..knowledge import Incoming, Lock
from ..runs import Caller, Engine, hold_to_knowledge_reader
from .actions import hold_to_admin
from .nodes import search_nodes
from .uploading import printable, read_local


def files_at(paths: Sequence[Path], limits: Limits) -> list[Incoming]:
    """A file in a folder is named by its path below that folder."""
    files = []
    for path in paths:
        if not path.is_dir():
            files.append(Incoming(_escaped(path.name), partial(read_local, path, limits)))
            continue
        for found in sorted(path.rglob("*")):
            below = found.relative_to(path)
            if found.is_file() and not any(part.startswith(".") for part in below.parts):
                name = _escaped(below.as_posix())
                files.append(Incoming(name, partial(read_local, found, limits), is_optional=True))
    return files


def import_files(
    engine: Engine, caller: Caller, product: str, build: str, files: Iterable[Incoming]
) -> JsonObject:
    hold_to_admin(caller)
    imported = engine.knowledge.add(product, build, files, caller.stamp(None))
    return imported.build.model_dump() | {
        "changed": list(imported.changed),
        "repairs": [each.to(caller.language) for each in imported.repairs],
        "skipped": [
            {"name": each.name, "cause": each.cause.to(caller.language)}
            for each in imported.skipped
        ],
    }


def alias(engine: Engine, caller: Caller, product: str, name: str, target: str) -> JsonObject:
    hold_to_admin(caller)
    return engine.knowledge.alias(product, name, target, caller.stamp(None)).model_dump()


def make_current(engine: Engine, caller: Caller, product: str, build: str) -> JsonObject:
    hold_to_admin(caller)
    return engine.knowledge.make_current(product, build, caller.stamp(None)).model_dump()


def configure(engine: Engine, caller: Caller, product: str, changes: PackSettings) -> PackSettings:
    hold_to_admin(caller)
    return engine.knowledge.configure(product, changes, caller.stamp(None))


def list_builds(engine: Engine, caller: Caller, product: str | None) -> list[JsonObject]:
    hold_to_knowledge_reader(engine, caller.user)
    engine.knowledge.bring_up_to_date(product)
    return [build.model_dump() for build in engine.knowledge.builds(product)]


def lines_in(engine: Engine, path: Path) -> list[str]:
    """The lines of a text file that are not blank."""
    name = f"{_escaped(path.name)}.txt"
    prose = engine.packs.parse(None, name, read_local(path, engine.limits)).document.prose
    return [line for line in (prose.lines if prose else ()) if line.strip()]


def resolve(
    engine: Engine, caller: Caller, product: str | None, build: str | None, lines: Sequence[str]
) -> list[JsonObject]:
    lock = _lock(engine, caller, product, build)
    answers = engine.knowledge.resolve(lock, [printable(line) for line in lines])
    return [answer.model_dump(mode="json") for answer in answers]


def diff(engine: Engine, caller: Caller, product: str | None, old: str, new: str) -> JsonObject:
    before = _lock(engine, caller, product, old)
    found = engine.knowledge.diff(before, engine.knowledge.lock(before.product, new))
    return {
        "added": list(found.added),
        "removed": list(found.removed),
        "changed": [
            {
                "command": each.command,
                "changes": [text.to(caller.language) for text in each.changes],
            }
            for each in found.changed
        ],
    }


def search(
    engine: Engine, caller: Caller, product: str | None, build: str | None, query: str, limit: int
) -> JsonObject:
    root = _lock(engine, caller, product, build).root
    documents = [engine.knowledge.open(root), *engine.knowledge.manuals(root)]
    nodes = search_nodes(engine.search.find(documents, query), query, lambda _: Role.EXPECTED)
    return {"nodes": [nodes.at(at) for at in range(min(nodes.count, limit))], "total": nodes.count}


def _lock(engine: Engine, caller: Caller, product: str | None, build: str | None) -> Lock:
    hold_to_knowledge_reader(engine, caller.user)
    return engine.knowledge.lock(product, build)


def _escaped(name: str) -> str:
    """A file's name is bytes, and may be no text at all. Two such names stay apart."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in name)
