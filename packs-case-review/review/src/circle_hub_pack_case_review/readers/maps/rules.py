"""Which rule reads a document, and what to say when none finds a case."""

from collections import Counter
from collections.abc import Iterator

from circle_hub_contracts import LABELLED, Document, HubError, Outline

from ...cases import Reading
from ...parameters import CaseParameters
from ...vocabulary import CaseRule
from ...wording import MESSAGES
from ..absence import no_cases, unfit
from .labelled import Labelled
from .labels import Labels
from .marked import at_depth, by_priority, by_tags, over_leaves
from .tree import MODULE_DEPTH, Tree

_DEPTHS_SHOWN = 8
_OF_OTHER_LAYOUTS = (CaseRule.TABLE, CaseRule.RECORDS, CaseRule.GHERKIN, CaseRule.SECTIONS)
_CASE_HEIGHT = 2
"""The levels below a case: its steps, and their results."""


def read_map(document: Document, parameters: CaseParameters) -> Reading | None:
    if document.outline is None:
        return None
    rule = parameters.case_rule
    if rule in _OF_OTHER_LAYOUTS:
        raise unfit("rule_does_not_fit", rule=rule.value)
    tree = Tree(document.outline)
    readings = _auto(tree, parameters) if rule is CaseRule.AUTO else [_by_rule(tree, parameters)]
    for reading in readings:
        if reading.cases:
            if rule is CaseRule.AUTO and reading.rule is not CaseRule.LABELLED:
                _refuse_modules_as_cases(tree, reading)
            return reading
    raise _no_cases(tree, rule)


def _refuse_modules_as_cases(tree: Tree, reading: Reading) -> None:
    """Refuse a reading in which most marked nodes are modules, with whole cases below them."""
    outline = tree.outline
    if outline.lines or 2 * sum(case.size > 3 for case in reading.cases) <= len(reading.cases):
        return
    nodes = [case.first for case in reading.cases if not case.inferred]
    marks = {name for node in nodes for name in outline.attributes.get(node, ())}
    if reading.rule is CaseRule.TEAM and not marks.isdisjoint(("autoid", "auto")):
        return
    heights = tree.heights

    def is_module(node: int) -> bool:
        if heights[node] <= _CASE_HEIGHT:
            return False
        below = [heights[child] >= _CASE_HEIGHT for child in tree.children[node]]
        if outline.depths[node] == MODULE_DEPTH:
            return 2 * sum(below) >= len(below)
        return reading.rule is CaseRule.PRIORITY and len(below) > 1 and all(below)

    modules = list(filter(is_module, nodes))
    if 2 * len(modules) > len(nodes):
        depths = Counter(outline.depths[node] + heights[node] - _CASE_HEIGHT for node in modules)
        depth = depths.most_common(1)[0][0]
        if cases := at_depth(tree, depth):
            raise MESSAGES.error(
                "modules_as_cases",
                rule=reading.rule.value,
                title=tree.texts[modules[0]][:30],
                depth=depth,
                count=len(cases),
                first=tree.texts[min(cases)][:30],
            )


def _by_rule(tree: Tree, parameters: CaseParameters) -> Reading:
    rule, outline = parameters.case_rule, tree.outline
    match rule:
        case CaseRule.LABELLED:
            return Labelled(tree, Labels(parameters.prefixes)).read()
        case CaseRule.TEAM:
            return by_tags(tree, rule, outline.tags, _team_marked(outline, parameters))
        case CaseRule.TAGS:
            return by_tags(tree, rule, outline.tags, ())
        case CaseRule.PRIORITY:
            return by_priority(outline)
        case CaseRule.DEPTH:
            return tree.gather(rule, at_depth(tree, parameters.case_depth), tree.fill_steps)
        case _:
            return tree.gather(rule, over_leaves(tree), tree.fill_results)


def _auto(tree: Tree, parameters: CaseParameters) -> Iterator[Reading]:
    """The readings of the rules that find a mark, in the order in which they are tried."""
    outline = tree.outline
    labels, marked = tree.having(LABELLED), _team_marked(outline, parameters)
    labelled = Labelled(tree, Labels(parameters.prefixes))
    if labelled.cases:
        other_marks = {*outline.priorities, *marked, *(labelled.plain_tags.keys() - labels)}
        if labelled.named or _unread(tree, other_marks, labelled.cases) < len(labelled.cases):
            yield labelled.read()
    tagged = (labelled.plain_tags if labelled.labels else outline.tags).keys() - labels
    if tagged or marked:
        yield by_tags(tree, CaseRule.TEAM, tagged, marked)
    if outline.priorities:
        yield by_priority(outline)
    if labels:
        yield by_tags(tree, CaseRule.TAGS, labels, ())
    if labelled.cases:
        yield labelled.read()


def _unread(tree: Tree, marks: set[int], cases: set[int]) -> int:
    """How many marked cases of another rule would be lost.

    A map that is marked by priorities may well call a few of its steps 测试步骤.
    """
    marks = tree.markable(marks)
    lowest = marks - tree.above(marks) - tree.above(cases) - cases
    return sum(cases.isdisjoint(tree.outline.ancestors(node)) for node in lowest)


def _team_marked(outline: Outline, parameters: CaseParameters) -> list[int]:
    marks = set(parameters.case_marks)
    return [node for node, has in outline.attributes.items() if not marks.isdisjoint(has)]


def _no_cases(tree: Tree, rule: CaseRule) -> HubError:
    def sample(nodes: set[int]) -> str:
        return f"{len(nodes)} (“{tree.texts[min(nodes)][:30]}”)" if nodes else "0"

    deepest = min(max(tree.outline.depths, default=0), _DEPTHS_SHOWN)
    depths = [
        f"case_depth={depth}: {sample(at_depth(tree, depth))}"
        for depth in range(1, max(deepest, 1) + 1)
    ]
    return no_cases(
        "no_cases", rule=rule.value, leaves=sample(over_leaves(tree)), depths="; ".join(depths)
    )
