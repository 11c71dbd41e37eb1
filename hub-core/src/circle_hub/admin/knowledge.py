"""Admin actions on the products' knowledge, and questions to it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from circle_hub_contracts import JsonObject, Limits, PackSettings, Role
from circle_hub_plugins.local import printable, read_local

from ..access import Caller, Offers, require_admin
from ..documents import Search
from ..knowledge import Incoming, Knowledge, Lock
from ..packs import Packs
from ..tools import search_nodes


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


@dataclass(frozen=True)
class KnowledgeAdmin:
    limits: Limits
    packs: Packs
    search: Search
    knowledge: Knowledge
    offers: Offers

    def add_product(self, caller: Caller, name: str, pack: str) -> JsonObject:
        require_admin(caller)
        added = self.knowledge.declaring.add(name, pack, caller.provenance(None))
        return added.model_dump(mode="json")

    def remove_product(self, caller: Caller, name: str) -> JsonObject:
        require_admin(caller)
        removed = self.knowledge.declaring.remove(name, caller.provenance(None))
        return removed.model_dump(mode="json")

    def list_products(self, caller: Caller) -> list[JsonObject]:
        self.offers.require_knowledge(caller.user)
        return [each.model_dump(mode="json") for each in self.knowledge.declaring.listed()]

    def import_files(
        self, caller: Caller, product: str, build: str, files: Iterable[Incoming]
    ) -> JsonObject:
        require_admin(caller)
        imported = self.knowledge.add(product, build, files, caller.provenance(None))
        return imported.build.model_dump() | {
            "changed": list(imported.changed),
            "repairs": [each.to(caller.language) for each in imported.repairs],
            "skipped": [
                {"name": each.name, "cause": each.cause.to(caller.language)}
                for each in imported.skipped
            ],
        }

    def alias(self, caller: Caller, product: str, name: str, target: str) -> JsonObject:
        require_admin(caller)
        return self.knowledge.alias(product, name, target, caller.provenance(None)).model_dump()

    def make_current(self, caller: Caller, product: str, build: str) -> JsonObject:
        require_admin(caller)
        return self.knowledge.make_current(product, build, caller.provenance(None)).model_dump()

    def configure(self, caller: Caller, product: str, changes: PackSettings) -> PackSettings:
        require_admin(caller)
        return self.knowledge.configure(product, changes, caller.provenance(None))

    def list_builds(self, caller: Caller, product: str | None) -> list[JsonObject]:
        self.offers.require_knowledge(caller.user)
        self.knowledge.bring_up_to_date(product)
        return [build.model_dump() for build in self.knowledge.builds(product)]

    def lines_in(self, path: Path) -> list[str]:
        """The lines of a text file that are not blank."""
        name = f"{_escaped(path.name)}.txt"
        prose = self.packs.parse(None, name, read_local(path, self.limits)).document.prose
        return [line for line in (prose.lines if prose else ()) if line.strip()]

    def resolve(
        self, caller: Caller, product: str | None, build: str | None, lines: Sequence[str]
    ) -> list[JsonObject]:
        lock = self._lock(caller, product, build)
        answers = self.knowledge.resolve(lock, [printable(line) for line in lines])
        return [
            answer.model_dump(mode="json", exclude={"message"})
            | ({"message": answer.message.to(caller.language)} if answer.message else {})
            for answer in answers
        ]

    def diff(self, caller: Caller, product: str | None, old: str, new: str) -> JsonObject:
        before = self._lock(caller, product, old)
        found = self.knowledge.diff(before, self.knowledge.lock(before.product, new))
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

    def search_build(
        self, caller: Caller, product: str | None, build: str | None, query: str, limit: int
    ) -> JsonObject:
        root = self._lock(caller, product, build).root
        documents = [self.knowledge.open(root), *self.knowledge.manuals(root)]
        nodes = search_nodes(self.search.find(documents, query), query, lambda _: Role.EXPECTED)
        return {
            "nodes": [nodes.at(at) for at in range(min(nodes.count, limit))],
            "total": nodes.count,
        }

    def _lock(self, caller: Caller, product: str | None, build: str | None) -> Lock:
        self.offers.require_knowledge(caller.user)
        return self.knowledge.lock(product, build)


def _escaped(name: str) -> str:
    """A file's name is bytes, and may be no text at all. Two such names stay apart."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in name)
