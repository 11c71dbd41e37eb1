"""The rule `gherkin`: a scenario or an outline is a case."""

import re

from circle_hub_contracts import Document, Outline

from ..cases import Branch, Case, Reading
from ..parameters import CaseParameters
from ..vocabulary import CaseRule, Column
from .absence import no_cases, unfit
from .filling import Filler
from .scripts import Line

_PARTS = {"context": Column.PRECONDITION, "action": Column.STEPS, "outcome": Column.EXPECTED}
_REQUIREMENT = re.compile(
    r"(?:req|requirement|story|us)(?:[-_]?\d[\w.-]*|[:=_](?P<id>.+)|-[A-Z].*\d)", re.IGNORECASE
)
_PRIORITY = re.compile(r"P\d|(?i:priority)[:=_-](?P<name>.+)")


def read_gherkin(document: Document, parameters: CaseParameters) -> Reading | None:
    outline = document.outline
    if document.media_type != "text/x-gherkin" or outline is None:
        return None
    if parameters.case_rule not in (CaseRule.AUTO, CaseRule.GHERKIN):
        raise unfit("rule_does_not_fit", rule=parameters.case_rule.value)
    reading = Reading(CaseRule.GHERKIN, [])

    def visit(parent: int, branch: Branch) -> None:
        for node in outline.children(parent):
            kind, name = outline.attributes[node]["kind"], outline.texts[node]
            tags = (*branch.tags, *outline.tags.get(node, ()))
            if kind == "background":
                steps = (outline.texts[step] for step in outline.children(node))
                branch = Branch(
                    branch.path, branch.starts, branch.tags, (*branch.preconditions, *steps)
                )
            elif kind == "scenario":
                reading.cases.append(_case(outline, node, branch))
            else:
                path = (*branch.path, name) if name else branch.path
                starts = (*branch.starts, (outline.lines[node], name))
                visit(node, Branch(path, starts, tags, branch.preconditions))

    visit(-1, Branch())
    if not reading.cases:
        raise no_cases("no_scenario")
    return reading


def _case(outline: Outline, node: int, branch: Branch) -> Case:
    first, last = outline.span(node)
    key, title = f"@{outline.path(node)}", outline.texts[node]
    filler = Filler(case := Case(key, outline.selector(node), first, last, 1, branch, title))
    tags = [*branch.tags, *outline.tags.get(node, ())]
    lines: list[Line] = [(Column.PRECONDITION, text) for text in branch.preconditions]
    part = Column.PRECONDITION if lines else Column.STEPS
    for child in outline.children(node):
        kind, text = outline.attributes[child]["kind"], outline.texts[child]
        if kind == "examples":
            tags += outline.tags.get(child, ())
            lines.append((Column.DATA, text))
        else:
            is_first = child == node + 1 and kind == "unknown"
            part = Column.STEPS if is_first else _PARTS.get(kind, part)
            lines.append((part, text))
    filler.add_script(lines)
    filler.add(Column.DESCRIPTION, "", outline.notes.get(node, ""))
    for tag in tags:
        filler.add(Column.TAGS, "", tag)
        if named := _REQUIREMENT.fullmatch(tag):
            filler.add(Column.REQUIREMENTS, "", named["id"] or tag)
        elif named := _PRIORITY.fullmatch(tag):
            case.priority = named["name"] or tag
    return filler.finish()
