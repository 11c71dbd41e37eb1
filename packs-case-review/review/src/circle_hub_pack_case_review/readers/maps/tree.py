"""An outline without the nodes that are left out, and the walk that gathers its cases."""

from collections.abc import Callable, Collection, Iterable, Mapping

from circle_hub_contracts import FLOATING, IMAGE, SUMMARY, Outline, cached_property

from ...cases import Branch, Case, Place, Reading, Step, joined
from ...cases.spelling import spaceless
from ...vocabulary import CaseRule

MODULE_DEPTH = 1


class Tree:
    def __init__(self, outline: Outline, left_out: Iterable[int] = ()) -> None:
        self.outline = outline
        self.texts = [text.strip() for text in outline.texts]
        self.children: list[list[int]] = [[] for _ in range(len(outline) + 1)]
        """By node. The last entry, at -1, holds the roots."""
        self.dropped: set[int] = set()
        self.ignored: list[Place] = []
        for node in sorted({*self.having(FLOATING), *left_out}):
            if node not in self.dropped:
                self.dropped.update(range(node, outline.lasts[node] + 1))
                self.ignored.append(self.place(node))
        for node, parent in enumerate(outline.parents):
            if node not in self.dropped:
                self.children[parent].append(node)

    @cached_property
    def heights(self) -> list[int]:
        """By node, the number of levels below it."""
        heights = [0] * (len(self.texts) + 1)
        parents = self.outline.parents
        for node in reversed(range(len(self.texts))):
            if heights[node] >= heights[parents[node]] and node not in self.dropped:
                heights[parents[node]] = heights[node] + 1
        return heights

    def place(self, node: int) -> Place:
        return Place(self.outline.selector(node), self.texts[node])

    def having(self, attribute: str) -> set[int]:
        return {node for node, has in self.outline.attributes.items() if attribute in has}

    def is_picture(self, node: int) -> bool:
        return not self.texts[node] and IMAGE in self.outline.attributes.get(node, ())

    def markable(self, nodes: Iterable[int]) -> set[int]:
        """The nodes that a mark can turn into a case: all except roots and those left out."""
        return set(nodes).difference(self.dropped, self.children[-1])

    def above(self, nodes: Iterable[int]) -> set[int]:
        """All ancestors of these nodes."""
        parents = self.outline.parents
        found = {-1}
        for node in nodes:
            while (node := parents[node]) not in found:
                found.add(node)
        return found - {-1}

    def results(self, nodes: list[int], case: Case) -> list[str]:
        """The texts of sibling results and of all below them."""
        found = []
        for node in nodes:
            if text := self.texts[node]:
                found.append(text)
            else:
                self.note_blank_result(node, case)
            if below := self.children[node]:
                found += self.results(below, case)
        if len(nodes) > 1:
            self.note_repeats([(node, self.texts[node]) for node in nodes], case)
        return found

    def note_blank_result(self, node: int, case: Case) -> None:
        if self.is_picture(node):
            case.has_pictured_result = True
        else:
            case.blank_results += (self.place(node),)

    def note_repeats(self, siblings: list[tuple[int, str]], case: Case) -> None:
        if len({"".join(text.split()) for _, text in siblings}) == len(siblings):
            return
        seen = set()
        repeats = []
        for node, text in siblings:
            if text and (key := spaceless(text)) in seen:
                repeats.append(Place(self.outline.selector(node), text))
            elif text:
                seen.add(key)
        case.repeated_results += tuple(repeats)

    def fill_results(self, node: int, case: Case) -> None:
        case.expected = self.results(self.children[node], case)

    def fill_steps(self, node: int, case: Case) -> None:
        children, texts = self.children, self.texts
        case.steps = [
            Step(texts[step], self.results(children[step], case))
            for step in children[node]
            if texts[step] or children[step]
        ]

    def gather(
        self,
        rule: CaseRule,
        cases: Collection[int],
        fill: Callable[[int, Case], None],
        *,
        tags: Mapping[int, list[str]] | None = None,
        shared: Mapping[int, str] | None = None,
    ) -> Reading:
        """Walk down to the nodes that are cases; `fill` reads what lies below each.

        `shared` holds the nodes that are preconditions of a whole group, with their text.
        """
        outline, children = self.outline, self.children
        tags = outline.tags if tags is None else tags
        shared = shared or {}
        groups = self.above(cases)
        reading = Reading(rule, [])
        summaries = self._summaries(cases)
        taken: set[Place] = set()
        waiting = [(root, Branch()) for root in reversed(children[-1])]
        while waiting:
            node, branch = waiting.pop()
            if node in cases:
                case = self._case(node, branch, tags.get(node))
                fill(node, case)
                for summary in summaries.get(node, ()):
                    if self._take_summary(summary, case):
                        taken.add(self.place(summary))
                reading.cases.append(case)
            elif node in groups:
                text = self.texts[node]
                stated = [shared[node]] if node in shared else []
                stated += [shared[at] for at in children[node] if at in shared and at not in groups]
                branch = Branch(
                    (*branch.path, text) if text else branch.path,
                    (*branch.starts, (outline.span(node)[0], text)),
                    _with_tags(branch.tags, tags.get(node)),
                    (
                        *branch.preconditions,
                        *(self._notes(node) if len(branch.starts) > MODULE_DEPTH else ()),
                        *stated,
                    ),
                )
                waiting += ((child, branch) for child in reversed(children[node]))
            elif node not in shared:
                if self.texts[node]:
                    reading.outside.append(self.place(node))
                waiting += ((child, branch) for child in reversed(children[node]))
        reading.ignored.extend(place for place in self.ignored if place not in taken)
        return reading

    def _summaries(self, cases: Collection[int]) -> dict[int, list[int]]:
        """The summary nodes inside each case."""
        found: dict[int, list[int]] = {}
        for node in sorted(self.having(SUMMARY)):
            if self.texts[node] and self.outline.parents[node] not in self.dropped:
                for above in self.outline.ancestors(node):
                    if above in cases:
                        found.setdefault(above, []).append(node)
        return found

    def _take_summary(self, node: int, case: Case) -> bool:
        """A summary over steps holds what is expected once the last of them is done."""
        outline = self.outline
        last = outline.attributes[node][SUMMARY].partition("-")[2]
        siblings = outline.children(outline.parents[node])
        if not last.isdecimal() or len(last) > 9 or int(last) >= len(siblings):
            return False
        # A step's text may have lost its label, and two steps may have one text.
        text = self.texts[siblings[int(last)]]
        steps = [step for step in case.steps if step.text and text.endswith(step.text)]
        steps = [step for step in steps if step.text == text] or steps
        if not steps:
            return False
        earlier = [self.texts[each] for each in siblings[: int(last)]].count(text)
        below = self.texts[node : outline.lasts[node] + 1]
        steps[min(earlier, len(steps) - 1)].expected += filter(None, below)
        return True

    def _notes(self, node: int) -> tuple[str, ...]:
        return (self.outline.notes.get(node, ""), *self.outline.comments.get(node, ()))

    def _case(self, node: int, branch: Branch, tags: list[str] | None) -> Case:
        outline = self.outline
        node_id = outline.unique_id(node)
        first, last = outline.span(node)
        case = Case(
            node_id if node_id and node_id[0] != "@" else f"@{outline.path(node)}",
            outline.selector(node),
            first,
            last,
            outline.lasts[node] - node + 1,
            branch,
            self.texts[node],
            outline.priorities.get(node, ""),
            _with_tags(branch.tags, tags),
        )
        if branch.preconditions or node in outline.notes or node in outline.comments:
            case.precondition = joined(*branch.preconditions, *self._notes(node))
        if node in outline.attributes:
            case.autoid = outline.attributes[node].get("autoid", "")
        return case


def _with_tags(inherited: tuple[str, ...], own: list[str] | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*inherited, *map(str.strip, own)))) if own else inherited
