"""The rule `labelled`: cases and their parts carry labels or prefixes."""

from itertools import dropwhile

from ...cases import Case, Reading, Step, joined
from ...cases.spelling import listed_tags, narrow
from ...vocabulary import CaseRule, Part
from .labels import Label, Labels
from .tree import Tree

_MAKES_A_CASE = (Part.PRECONDITION, Part.STEP, Part.EXPECTED)


class Labelled:
    def __init__(self, tree: Tree, words: Labels) -> None:
        self._tree = tree
        self.labels = words.find(tree)
        self.plain_tags = {
            node: plain
            for node, tags in (tree.outline.tags.items() if self.labels else ())
            if (plain := [tag for tag in tags if not words.is_mark(tag)])
        }
        named = {node for node, label in self.labels.items() if label.part is Part.CASE}
        above_named = tree.above(named)
        self.named = named - above_named
        """The cases that carry a case label themselves."""
        found = self.named | self._owners_of_parts(above_named) if self.labels else set()
        self.cases = found - tree.above(found)

    def read(self) -> Reading:
        groups = self._tree.above(self.cases)
        parents = self._tree.outline.parents
        shared = {
            node: label.text if node in groups else self._precondition(node)
            for node, label in self.labels.items()
            if label.part is Part.PRECONDITION and parents[node] in groups
        }
        return self._tree.gather(
            CaseRule.LABELLED, self.cases, self._fill, tags=self.plain_tags, shared=shared
        )

    def _owners_of_parts(self, above_named: set[int]) -> set[int]:
        """Nodes outside labelled cases that have a part as a child, and aren't parts."""
        children = self._tree.children
        owners = set()
        waiting = [-1]
        while waiting:
            node = waiting.pop()
            for child in children[node]:
                label = self.labels.get(child)
                if label is None or child in above_named:
                    waiting.append(child)
                elif label.part in _MAKES_A_CASE and (label.text or children[child]):
                    owners.add(node)
        return owners - {-1}

    def _precondition(self, node: int) -> str:
        label = self.labels.get(node)
        own = label.text if label else self._tree.texts[node]
        return joined(own, *map(self._precondition, self._tree.children[node]))

    def _fill(self, node: int, case: Case) -> None:
        if label := self.labels.get(node):
            case.title = label.text
            case.priority = label.priority or case.priority
        self._take(node, Part.STEP, case, case.expected)

    def _take(self, parent: int, unmarked: Part, case: Case, results: list[str]) -> None:
        """Read a node's children. Results go to `results`, unless they alternate with steps."""
        tree = self._tree
        parts = [
            (node, self.labels.get(node) or Label(unmarked, tree.texts[node]))
            for node in tree.children[parent]
        ]
        alternate = Part.STEP in dropwhile(
            lambda part: part is not Part.EXPECTED, (label.part for _, label in parts)
        )
        siblings: list[tuple[int, str]] = []
        for node, (part, text, _) in parts:
            if part is Part.STEP and text:
                step = Step(text, [])
                case.steps.append(step)
                self._take(node, Part.EXPECTED, case, step.expected)
                if alternate:
                    tree.note_repeats(siblings, case)
                    results, siblings = step.expected, []
                continue
            if part is Part.EXPECTED and text:
                results.append(text)
                siblings.append((node, text))
            elif part is Part.EXPECTED and not tree.children[node]:
                tree.note_blank_result(node, case)
            else:
                _take_detail(part, text, case)
            self._take(node, part, case, results)
        tree.note_repeats(siblings, case)


def _take_detail(part: Part, text: str, case: Case) -> None:
    if part is Part.PRECONDITION:
        case.precondition = joined(case.precondition, text)
    elif part is Part.DATA:
        case.data = joined(case.data, text)
    elif part is Part.ID:
        case.autoid = narrow(text) or case.autoid
    elif part is Part.TAG:
        case.tags = tuple(dict.fromkeys((*case.tags, *listed_tags(text))))
