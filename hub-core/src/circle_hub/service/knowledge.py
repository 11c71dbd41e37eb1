"""Admin actions on the products' knowledge, and questions to it."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from circle_hub_contracts import JsonObject, Limits, PackSettings, Role

from ..knowledge import Incoming, Lock
from ..runs import Caller, Engine, may_read_knowledge, unavailable
from ..wording import MESSAGES
from .nodes import search_nodes
from .people import hold_to_admin


def files_at(paths: Sequence[Path], limits: Limits) -> list[Incoming]:
    """A file in a folder is named by its path below that folder."""
    files = []
    for path in paths:
        if not path.is_dir():
            files.append(Incoming(_printable(path.name), partial(_read, path, limits)))
            continue
        for found in sorted(path.rglob("*")):
            below = found.relative_to(path)
            if found.is_file() and not any(part.startswith(".") for part in below.parts):
                name = _printable(below.as_posix())
                files.append(Incoming(name, partial(_read, found, limits), is_optional=True))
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
    _hold_to_readers(engine, caller)
    return [build.model_dump() for build in engine.knowledge.builds(product)]


def lines_in(engine: Engine, path: Path) -> list[str]:
    """The lines of a text file that are not blank."""
    name = f"{_printable(path.name)}.txt"
    prose = engine.packs.parse(None, name, _read(path, engine.limits)).document.prose
    return [line for line in (prose.lines if prose else ()) if line.strip()]


def resolve(
    engine: Engine, caller: Caller, product: str | None, build: str | None, lines: Sequence[str]
) -> list[JsonObject]:
    lock = _lock(engine, caller, product, build)
    answers = engine.knowledge.resolve(lock, [_encodable(line) for line in lines])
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
    _hold_to_readers(engine, caller)
    return engine.knowledge.lock(product, build)


def _hold_to_readers(engine: Engine, caller: Caller) -> None:
    if not may_read_knowledge(engine, caller.user):
        raise unavailable("no workflow pack is assigned")


def _read(path: Path, limits: Limits) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limits.file + 1)
    except OSError as error:
        shown = _printable(str(path))
        raise MESSAGES.error("import_unreadable", path=shown, cause=error.strerror) from None
    limits.hold("file", len(data))
    return data


def _printable(name: str) -> str:
    """A file's name is bytes, and may be no text at all. Two such names stay apart."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in name)


def _encodable(line: str) -> str:
    return line.encode(errors="replace").decode()
