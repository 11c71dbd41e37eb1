"""The catalogs of roots: opened once, asked about lines, and compared."""

from collections.abc import Sequence
from functools import cache

from circle_hub_contracts import (
    Command,
    CommandAnswer,
    CommandReason,
    CommandStatus,
    Entry,
    LineSyntax,
    Scheme,
    short_ref,
)

from ..records import Recent
from .answers import Change, Difference
from .builds import Builds
from .catalog import Catalog, Paths, changes_between
from .naming import Naming
from .trees import Bucket, Layer, Root, Trees, defines_a_command

_COMMANDS_KEPT_OPEN = 50_000
_BUILDS_SHOWN = 10

_Others = tuple[Paths, dict[str, list[str]]]
"""The commands that a catalog lacks, each with the builds that have it."""


class Catalogs:
    def __init__(self, trees: Trees, builds: Builds) -> None:
        self._trees = trees
        self._builds = builds
        self._open: Recent[Catalog] = Recent(_COMMANDS_KEPT_OPEN)
        self._lacking: Recent[frozenset[str]] = Recent(_COMMANDS_KEPT_OPEN)
        self._elsewhere: Recent[_Others] = Recent(_COMMANDS_KEPT_OPEN)

    def of(self, root: str) -> Catalog | None:
        branch = self._trees.get(Root, root).catalog
        if branch is None:
            return None

        def load() -> tuple[Catalog, int]:
            layer, entries = self._trees.get(Layer, branch.layer), self._trees.entries(branch.layer)

            def command(name: str) -> Command:
                found = Entry.model_validate_json(entries[name]).command
                assert found is not None
                return found

            names, ref = _commands(entries), short_ref(Scheme.TREE, root)
            syntax = layer.syntax or LineSyntax()
            return Catalog(names, command, syntax, complete=layer.complete, root_ref=ref), len(
                names
            )

        return self._open.get(root, load)

    def resolve(self, root: str, lines: Sequence[str]) -> list[CommandAnswer]:
        catalog = self.of(root)
        if catalog is None:
            status, reason = CommandStatus.UNKNOWN, CommandReason.NO_CATALOG
            return [CommandAnswer(text=line, status=status, reason=reason) for line in lines]
        others = cache(lambda: self._others(root, catalog.syntax))

        def elsewhere(words: list[str]) -> tuple[str, ...]:
            paths, builds = others()
            name = paths.longest(words)
            return tuple(builds[name][-_BUILDS_SHOWN:]) if name else ()

        return [catalog.resolve(line, elsewhere) for line in lines]

    def naming(self, root: str, *more: str) -> Naming:
        """Among the commands of these roots first, and then of any build."""
        catalog = self.of(root)
        if catalog is None:
            return Naming(set(), (), LineSyntax())
        branches = filter(None, (self._trees.get(Root, each).catalog for each in (root, *more)))
        own = {name for each in branches for name in _commands(self._trees.entries(each.layer))}
        return Naming(own, self._others(root, catalog.syntax)[1], catalog.syntax)

    def difference(self, old_layer: str, new_layer: str) -> Difference:
        old, new = self._trees.entries_apart(old_layer, new_layer)
        changed = [
            Change(
                command=name,
                changes=tuple(changes_between(*map(Entry.model_validate_json, (before, after)))),
            )
            for name, after in new.items()
            if (before := old.get(name, after)) != after
            and defines_a_command(before)
            and defines_a_command(after)
        ]
        before_names, after_names = _commands(old), _commands(new)
        return Difference(
            added=tuple(sorted(after_names - before_names)),
            removed=tuple(sorted(before_names - after_names)),
            changed=tuple(sorted(changed, key=lambda each: each.command)),
        )

    def _others(self, root: str, syntax: LineSyntax) -> _Others:
        own = self._trees.get(Root, root)

        def load() -> tuple[_Others, int]:
            assert own.catalog is not None
            having: dict[str, list[str]] = {}
            for build in self._builds.all(own.product):
                if build.tree and (other := self._trees.get(Root, build.tree.root).catalog):
                    for name in self._lacks(own.catalog.layer, other.layer):
                        having.setdefault(name, []).append(build.name)
            return (Paths(having, syntax.case_counts), having), len(having) + 1

        return self._elsewhere.get(f"{root}/{self._builds.state(own.product)}", load)

    def _lacks(self, layer: str, other: str) -> frozenset[str]:
        def load() -> tuple[frozenset[str], int]:
            ours, theirs = self._trees.entries_apart(layer, other)
            names = frozenset(_commands(theirs) - ours.keys())
            return names, len(names) + 1

        return self._lacking.get(layer + other, load)


def _commands(entries: Bucket) -> set[str]:
    return {key for key, entry in entries.items() if defines_a_command(entry)}
