"""Which rule reads a document, and what to say when none finds a case."""

from collections.abc import Iterator

from circle_hub_contracts import LABELLED, Document, HubError, Outline

from ...cases import Reading
from ...parameters import CaseParameters
from ...vocabulary import CaseRule
from ...wording import MESSAGES
from .labelled import Labelled
from .labels import Labels
from .marked import at_depth, by_priority, by_tags, over_leaves
from .tree import Tree

_DEPTHS_SHOWN = 8


def read_map(document: Document, parameters: CaseParameters) -> Reading | None:
    if document.outline is None:
        return None
    rule = parameters.case_rule
    if rule is CaseRule.TABLE:
        raise MESSAGES.error("rule_does_not_fit", rule=rule.value)
    tree = Tree(document.outline)
    readings = _auto(tree, parameters) if rule is CaseRule.AUTO else [_by_rule(tree, parameters)]
    for reading in readings:
        if reading.cases:
            return reading
    raise _no_cases(tree, rule)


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
    return MESSAGES.error(
        "no_cases", rule=rule.value, leaves=sample(over_leaves(tree)), depths="; ".join(depths)
    )
