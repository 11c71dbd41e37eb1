"""Cases as a KityMinder map, which the rule `labelled` reads back."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from circle_hub_contracts import JsonObject

from .cases import Case

Path = tuple[str, ...]


@dataclass
class Written:
    text: str = ""
    nodes: int = 0
    branches: dict[Path, int] = field(default_factory=dict)
    spans: dict[int, tuple[int, int]] = field(default_factory=dict)
    """The first and last node of each case, by the case's identity."""


def written(title: str, cases: Sequence[Case]) -> Written:
    """Write the cases as a map. Nodes are renumbered, so that no id reveals what was changed."""
    made = Written()

    def data(text: str, *tags: str) -> JsonObject:
        made.nodes += 1
        return {"id": f"n{made.nodes}", "text": text} | ({"resource": [*tags]} if tags else {})

    def part(text: str, tag: str, results: Sequence[str] = ()) -> JsonObject:
        return {"data": data(text, tag), "children": [part(each, "预期") for each in results]}

    def case_node(case: Case) -> JsonObject:
        first, own = made.nodes, data(case.title, "用例", *case.tags)
        given = ((case.precondition, "前置条件"), (case.data, "测试数据"))
        children = [part(text, tag) for text, tag in given if text]
        children += [part(step.text, "步骤", step.expected) for step in case.steps]
        children += [part(each, "预期") for each in case.expected]
        made.spans[id(case)] = (first, made.nodes - 1)
        priority: JsonObject = {"priority": case.priority} if case.priority else {}
        return {"data": own | priority, "children": [*children]}

    def branch(path: Path, below: Sequence[Case]) -> JsonObject:
        made.branches[path] = made.nodes
        own, depth = data(path[-1] if path else title), len(path)
        groups: dict[Path, list[Case]] = {}
        for case in below:
            groups.setdefault(case.branch.path[: depth + 1], []).append(case)
        children = [case_node(case) for case in groups.pop(path, ())]
        return {"data": own, "children": [*children, *(branch(*each) for each in groups.items())]}

    roots = {case.branch.path[:1] for case in cases}
    top = roots.pop() if roots == {(title,)} else ()
    made.text = json.dumps({"root": branch(top, cases), "template": "right"}, ensure_ascii=False)
    return made
