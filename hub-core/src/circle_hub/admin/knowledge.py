"""Admin actions on the products' knowledge, and questions to it."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

from circle_hub_contracts import JsonObject, Limits, PackSettings, Role
from circle_hub_plugins.local import printable, read_local

from ..access import Audit, Caller, Offers, require_admin
from ..documents import Search
from ..knowledge import BuildInfo, Incoming, Knowledge, LockedBuild
from ..packs import Packs
from ..tools import search_nodes
from ..wiring import wired
from ..wording import MESSAGES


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


@wired
class KnowledgeAdmin:
    limits: Limits
    packs: Packs
    search: Search
    knowledge: Knowledge
    offers: Offers
    audit: Audit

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
        made = imported.build
        if imported.changed:
            about = made.model_dump(include={"product", "build", "root"})
            self.audit.note(caller, "knowledge.import", **about, changed=list(imported.changed))
        return made.model_dump() | {
            "line_build": self.knowledge.current_builds(product).get(made.line),
            "changed": list(imported.changed),
            "repairs": [each.to(caller.language) for each in imported.repairs],
            "skipped": [
                {"name": each.name, "cause": each.cause.to(caller.language)}
                for each in imported.skipped
            ],
        }

    def alias(
        self, caller: Caller, product: str, name: str, target: str, *, may_repoint: bool = True
    ) -> JsonObject:
        """Set an alias. The answer's `previous` is the other build that it named until now."""
        require_admin(caller)
        knowledge = self.knowledge
        previous = knowledge.alias_target(product, name)
        if previous and knowledge.is_same_build(product, previous, target):
            previous = None
        if previous and not may_repoint:
            raise MESSAGES.error("alias_in_use", name=name.strip(), build=previous)
        made = knowledge.alias(product, name, target, caller.provenance(None))
        about = {"alias": made.build, "build": made.alias_of, "previous": previous}
        self.audit.note(caller, "knowledge.alias", product=made.product, **about)
        return made.model_dump() | {"previous": previous}

    def make_current(self, caller: Caller, product: str, build: str) -> JsonObject:
        require_admin(caller)
        moved = self.knowledge.make_current(product, build, caller.provenance(None))
        about = moved.model_dump(include={"product", "line", "build"})
        self.audit.note(caller, "knowledge.current", **about)
        return moved.model_dump()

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

    def latest_change(self, caller: Caller) -> tuple[BuildInfo, BuildInfo] | None:
        """Two builds worth comparing: a product's newest, and the last before it that differs."""
        self.offers.require_knowledge(caller.user)
        own = [each for each in self.knowledge.builds() if each.commands and not each.alias_of]
        pairs = (pair for pair in pairwise(own) if pair[0].product == pair[1].product)
        return max(reversed([*pairs]), key=lambda pair: pair[0].root != pair[1].root, default=None)

    def search_build(
        self,
        caller: Caller,
        product: str | None,
        build: str | None,
        query: str,
        limit: int,
        skip: int = 0,
    ) -> JsonObject:
        root = self._lock(caller, product, build).root
        documents = [self.knowledge.open(root), *self.knowledge.manuals(root)]
        nodes = search_nodes(self.search.find(documents, query), query, lambda _: Role.EXPECTED)
        return {
            "nodes": [nodes.at(at) for at in range(skip, min(nodes.count, skip + limit))],
            "total": nodes.count,
        }

    def _lock(self, caller: Caller, product: str | None, build: str | None) -> LockedBuild:
        self.offers.require_knowledge(caller.user)
        return self.knowledge.lock(product, build)


def _escaped(name: str) -> str:
    """Escape a file name that is not valid text, so that different names stay different."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in name)
