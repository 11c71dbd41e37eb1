"""The names of a build's commands, as a tree of words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from circle_hub_contracts import cached_property

_NEAREST = 5
_LEAST_LIKENESS = 60


@dataclass(slots=True)
class PathNode:
    names: list[str] = field(default_factory=list)
    """The commands that end here. Where letter case doesn't count, there may be several."""
    children: dict[str, "PathNode"] = field(default_factory=dict)

    def below(self) -> Iterator[str]:
        yield from self.names
        for child in self.children.values():
            yield from child.below()


class Paths:
    def __init__(self, names: Iterable[str], case_counts: bool) -> None:
        self._names = sorted(names)
        self._case_counts = case_counts
        self.root = PathNode()
        for name in self._names:
            branch = self.root
            for word in self._folded(name).split(" "):
                branch = branch.children.setdefault(word, PathNode())
            branch.names.append(name)

    def walk(self, words: Sequence[str]) -> list[PathNode]:
        """The branch after each word, for as long as the words lead anywhere."""
        found, branch = [], self.root
        for word in words:
            child = branch.children.get(word if self._case_counts else word.lower())
            if child is None:
                break
            found.append(branch := child)
        return found

    def longest(self, words: Sequence[str]) -> str | None:
        """The longest command that the words begin with."""
        return next((each.names[0] for each in reversed(self.walk(words)) if each.names), None)

    def abbreviated(self, words: Sequence[str]) -> list[str]:
        """The commands that the words may begin with, if one or more is cut short."""
        found: list[str] = []
        level = [(self.root, False)]
        for word in map(self._folded, words):
            level = [
                (child, is_short or full != word)
                for branch, is_short in level
                for full, child in branch.children.items()
                if word and full.startswith(word)
            ]
            if not level:
                break
            found += (name for branch, is_short in level if is_short for name in branch.names)
        return found

    def nearest(self, words: Sequence[str]) -> tuple[str, ...]:
        """Each command is compared with as many of the line's words as it has itself."""
        from rapidfuzz import fuzz, process

        scored = []
        for length, (folded, names) in self._by_length.items():
            if length <= len(words) + 1:
                typed = " ".join(words[:length]).lower()
                likely = process.extract(
                    typed, folded, scorer=fuzz.ratio, limit=_NEAREST, score_cutoff=_LEAST_LIKENESS
                )
                scored += [(-score, -length, names[index]) for _, score, index in likely]
        return tuple(name for *_, name in sorted(scored)[:_NEAREST])

    @cached_property
    def _by_length(self) -> dict[int, tuple[list[str], list[str]]]:
        groups: dict[int, tuple[list[str], list[str]]] = {}
        for name in self._names:
            folded, names = groups.setdefault(name.count(" ") + 1, ([], []))
            folded.append(name.lower())
            names.append(name)
        return groups

    def _folded(self, text: str) -> str:
        return text if self._case_counts else text.lower()
