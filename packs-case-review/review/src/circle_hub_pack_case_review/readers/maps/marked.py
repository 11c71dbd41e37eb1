"""The rules that know a case by a tag, a priority or its place."""

import re
from collections import Counter
from collections.abc import Iterable

from circle_hub_contracts import IMAGE, PARAGRAPH, Outline

from ...cases import Case, Reading
from ...vocabulary import CaseRule
from .tree import MODULE_DEPTH, Tree

_COMMENT = re.compile(r"\s*(?:#(?!\d)|[!！])")


def by_tags(tree: Tree, rule: CaseRule, tagged: Iterable[int], marked: Iterable[int]) -> Reading:
    """`team` and `tags`. `marked` are the nodes with a team mark."""
    marked = tree.markable(marked)
    candidates = tree.markable(tagged) | marked
    parents = tree.outline.parents
    # A tagged leaf under a marked node is a result, unless that node is a group for other reasons.
    leaves = {
        node
        for node in candidates - marked
        if not tree.children[node] and parents[node] in candidates
    }
    groups = tree.above(candidates - leaves)
    cases = (candidates - leaves - groups) | {node for node in leaves if parents[node] in groups}
    return tree.gather(rule, cases, tree.fill_results)


def by_priority(outline: Outline) -> Reading:
    commented = [node for node, found in enumerate(map(_COMMENT.match, outline.texts)) if found]
    tree = Tree(outline, [*commented, *_below_blanks(outline)])
    marked = {node for node in tree.markable(outline.priorities) if not tree.is_picture(node)}
    groups = tree.above(marked)
    cases = marked - groups
    inferred = _unmarked_cases(tree, cases, groups) if cases else set()

    def fill(node: int, case: Case) -> None:
        case.inferred = node in inferred
        tree.fill_steps(node, case)

    return tree.gather(CaseRule.PRIORITY, cases | inferred, fill)


def _below_blanks(outline: Outline) -> list[int]:
    """The nodes to leave out: those under a blank node outside a case, with no image or mark."""
    return [
        child
        for node, text in enumerate(outline.texts)
        if not text.strip() and outline.parents[node] >= 0
        if IMAGE not in outline.attributes.get(node, ())
        if outline.priorities.keys().isdisjoint((node, *outline.ancestors(node)))
        for child in outline.children(node)
    ]


def _unmarked_cases(tree: Tree, cases: set[int], groups: set[int]) -> set[int]:
    """Below the modules: a node shaped like the marked cases, a sibling of a case, or a leaf."""
    found = set()
    shapes: set[tuple[int, int]] = set()

    def is_shaped_alike(node: int, depth: int) -> bool:
        if node in groups or not tree.children[node]:
            return False
        if not shapes:
            counts = Counter((tree.outline.depths[case], tree.heights[case]) for case in cases)
            # A node with only leaves below it may be a group of titles, unless most cases have that
            # shape.
            shapes.update(shape for shape in counts if shape[1] > 1)
            shapes.add(counts.most_common(1)[0][0])
        return (depth, tree.heights[node]) in shapes

    def visit(siblings: list[int], depth: int) -> None:
        beside_a_case = not cases.isdisjoint(siblings) or any(
            is_shaped_alike(node, depth) for node in siblings
        )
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
