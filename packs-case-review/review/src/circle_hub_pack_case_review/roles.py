"""Telling a list of test cases, which is only ever a hint, from a document about the product."""

from circle_hub_contracts import PARAGRAPH, Document, HubError, Outline, Prose

from .cases import Reading
from .parameters import CaseParameters
from .readers import read_cases
from .readers.maps.labelled import Labelled
from .readers.maps.labels import Labels
from .readers.maps.tree import Tree
from .vocabulary import CaseRule, Part

_FEWEST_FILLED = 1 / 3
_MOST_PROSE = 0.25


def is_case_list(document: Document, parameters: CaseParameters) -> bool:
    if document.members:
        # An archive is one source with one role, and cases must never count as evidence for a
        # claim.
        return any(is_case_list(each, parameters) for each in document.members.values())
    is_markdown = document.media_type == "text/markdown"
    if is_markdown and document.outline and _is_written_case_list(document.outline, parameters):
        return True
    try:
        # `depth` and `leaves` would find cases in any outline.
        reading = read_cases(document, parameters.model_copy(update={"case_rule": CaseRule.AUTO}))
    except HubError:
        return bool(parameters.columns) and is_case_list(document, CaseParameters())
    if document.prose and reading.rule not in (CaseRule.GHERKIN, CaseRule.RECORDS):
        return _fills_the_text(reading, document.prose)
    if reading.rule is CaseRule.TEAM:
        return True
    # A table of ids and titles, or a map of prioritised features, has nothing below its entries.
    filled = sum(bool(case.steps or case.expected) for case in reading.cases)
    return filled >= _FEWEST_FILLED * len(reading.cases)


def _fills_the_text(reading: Reading, prose: Prose) -> bool:
    """Whether cases make up at least half of the text. A specification may end in a few."""
    if reading.rule not in (CaseRule.TABLE, CaseRule.SECTIONS):
        return False
    listed = (c for c in reading.cases if reading.rule is CaseRule.TABLE or c.autoid or c.priority)
    covered = sum(len(line) for case in listed for line in prose.lines[case.first - 1 : case.last])
    return 2 * covered >= len(prose.text)


def _is_written_case_list(outline: Outline, parameters: CaseParameters) -> bool:
    """Whether an outline lists cases. A manual has steps too, but in prose and not called cases."""
    tree = Tree(outline)
    labelled = Labelled(tree, Labels(parameters.prefixes))
    if not labelled.cases:
        return False
    cases = labelled.read().cases
    with_results = [case for case in cases if case.has_result]
    if 2 * len(with_results) < len(cases) or 2 * sum(case.size for case in cases) < len(outline):
        return False
    if 2 * len(labelled.named) >= len(cases):
        return True
    prose = tree.having(PARAGRAPH) - labelled.labels.keys()
    steps = sum(label.part is Part.STEP for label in labelled.labels.values())
    return min(steps, len(with_results)) >= 2 and len(prose) <= _MOST_PROSE * len(cases)
