"""The rules that know a case by a tag, a priority or its place."""

from collections.abc import Iterable

from circle_hub_contracts import PARAGRAPH, Outline

from ...cases import Case, Reading
from ...vocabulary import CaseRule
from .tree import MODULE_DEPTH, Tree

_COMMENT_SIGNS = ("#", "!", "！")


def by_tags(tree: Tree, rule: CaseRule, tagged: Iterable[int], marked: Iterable[int]) -> Reading:
    """`team` and `tags`. `marked` are the nodes with a team mark."""
    marked = tree.markable(marked)
    candidates = tree.markable(tagged) | marked
    parents = tree.outline.parents
    # A tagged leaf under a marked node is a result, unless something else makes that a group.
    leaves = {
        node
        for node in candidates - marked
        if not tree.children[node] and parents[node] in candidates
    }
    groups = tree.above(candidates - leaves)
    cases = (candidates - leaves - groups) | {node for node in leaves if parents[node] in groups}
    return tree.gather(rule, cases, tree.fill_results)


def by_priority(outline: Outline) -> Reading:
    commented = [
        node for node, text in enumerate(outline.texts) if text.lstrip().startswith(_COMMENT_SIGNS)
    ]
    tree = Tree(outline, commented)
    marked = {node for node in tree.markable(outline.priorities) if not tree.is_picture(node)}
    groups = tree.above(marked)
    cases = marked - groups
    inferred = _unmarked_cases(tree, cases, groups) if cases else set()

    def fill(node: int, case: Case) -> None:
        case.inferred = node in inferred
        tree.fill_steps(node, case)

    return tree.gather(CaseRule.PRIORITY, cases | inferred, fill)


def _unmarked_cases(tree: Tree, cases: set[int], groups: set[int]) -> set[int]:
    """Below the modules: a sibling of a marked case, or a leaf outside any case."""
    found = set()

    def visit(siblings: list[int], depth: int) -> None:
        beside_a_case = not cases.isdisjoint(siblings)
        for node in siblings:
            if node in cases:
                continue
            can_be_one = depth > MODULE_DEPTH and node not in groups and tree.texts[node]
            if can_be_one and (beside_a_case or not tree.children[node]):
                found.add(node)
            else:
                visit(tree.children[node], depth + 1)

    visit(tree.children[-1], 0)
    return found


def at_depth(tree: Tree, depth: int) -> set[int]:
    nodes = {node for node, its in enumerate(tree.outline.depths) if its == depth}
    return nodes - tree.dropped - tree.having(PARAGRAPH)


def over_leaves(tree: Tree) -> set[int]:
    children = tree.children
    return {
        node
        for node in range(len(tree.texts))
        if children[node] and not any(children[child] for child in children[node])
    }
