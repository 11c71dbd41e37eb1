"""The catalogs of roots: opened once, asked about lines, and compared."""

from collections.abc import Sequence
from functools import cache

from circle_hub_contracts import (
    Command,
    CommandAnswer,
    CommandReason,
    Entry,
    FoundCommand,
    LineSyntax,
    Scheme,
    StepText,
    short_ref,
)

from ..records import Recent
from .answers import Change, Difference
from .builds import Builds
from .catalog import Catalog, Paths, changes_between
from .naming import Naming
from .pack_answers import PackAnswers, without_catalog
from .trees import Bucket, Layer, Root, Trees, defines_a_command

_COMMANDS_KEPT_OPEN = 50_000
_BUILDS_SHOWN = 10

_Others = tuple[Paths, dict[str, list[str]]]
"""The commands that a catalog lacks, each with the builds that have it."""


class Catalogs:
    def __init__(self, trees: Trees, builds: Builds, pack_answers: PackAnswers) -> None:
        self._pack_answers = pack_answers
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
            return [*map(without_catalog, lines)]
        others = cache(lambda: self._others(root, catalog.syntax))

        def elsewhere(words: list[str]) -> tuple[str, ...]:
            paths, builds = others()
            name = paths.longest(words)
            return tuple(builds[name][-_BUILDS_SHOWN:]) if name else ()

        said = self._by_pack(root, lines)
        missing = [a.text for a in said if a and a.reason is CommandReason.NO_SUCH_COMMAND]
        having = self._builds_having(root, missing, others()[1]) if missing else {}
        return [
            catalog.resolve(line, elsewhere)
            if answer is None
            else answer.model_copy(update={"builds": having.get(line, ())})
            for line, answer in zip(lines, said, strict=True)
        ]

    def fitting(self, root: str, lines: Sequence[str]) -> list[CommandAnswer]:
        catalog = self.of(root)
        if catalog is None:
            return [*map(without_catalog, lines)]
        said = zip(lines, self._by_pack(root, lines), strict=True)
        return [answer or catalog.fitting(line) for line, answer in said]

    def named(
        self, roots: Sequence[str], lines: Sequence[str], longest: int
    ) -> dict[str, str | None]:
        """Each line's command. If the roots' packs disagree, prefer one that some root lacks."""
        naming, lines = self._naming(*roots), list(dict.fromkeys(lines))
        if not any(map(self._pack_answers.answers_for, roots)):
            return {line: naming.of(line) for line in lines}
        texts = [line.removeprefix("`")[:longest] for line in lines]
        shared = set.intersection(*(set(c.names) for each in roots if (c := self.of(each))))
        named: dict[str, str | None] = {}
        for line, *said in zip(lines, *(self._by_pack(each, texts) for each in roots), strict=True):
            names = [each.command for each in said if each and each.command]
            by_words = None if any(said) else naming.of(line)
            named[line] = min(names, key=shared.__contains__, default=by_words)
        return named

    def findable(self, root: str) -> list[str] | None:
        catalog = self.of(root)
        return sorted(catalog.names) if catalog and self._pack_answers.finds_in(root) else None

    def find(self, root: str, steps: Sequence[StepText]) -> list[FoundCommand]:
        return self._pack_answers.find(root, steps)

    def _by_pack(self, root: str, lines: Sequence[str]) -> list[CommandAnswer | None]:
        catalog = self.of(root)
        return self._pack_answers.resolve(root, lines, catalog.names if catalog else ())

    def _builds_having(
        self, root: str, lines: Sequence[str], lacking: dict[str, list[str]]
    ) -> dict[str, tuple[str, ...]]:
        """By line, the other builds that have it. Only the newest with extra commands are asked."""
        richer = {build for builds in lacking.values() for build in builds}
        builds = self._builds.all(self._trees.get(Root, root).product)
        having: dict[str, tuple[str, ...]] = {}
        for build in [each for each in builds if each.name in richer][-_BUILDS_SHOWN:]:
            for answer in self._by_pack(build.tree.root, lines) if build.tree else ():
                if answer and answer.command in lacking:
                    having[answer.text] = tuple(lacking[answer.command][-_BUILDS_SHOWN:])
        return having

    def _naming(self, root: str, *more: str) -> Naming:
        """Build a `Naming` that prefers these roots' commands to those of other builds."""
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
