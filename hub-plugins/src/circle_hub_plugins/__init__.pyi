from .covering import COVERAGE_CHECK, Categories, Coverage
from .declared_products import free_build_name, manual_filing, manual_layer
from .grounding import Grounding, grounding_of, ungrounded
from .hook_calls import Hooks
from .hookspecs import hookimpl
from .markup import escaped, marked
from .projections import text_items
from .queries import answered, asking
from .results import (
    JUDGES,
    MARK,
    Absence,
    BedParameters,
    ClaimId,
    CommandClaim,
    ExecutionParameters,
    FactId,
    Location,
    Model,
    Parameters,
    Quotation,
    Statement,
    judges,
    schema_of,
)
from .rich_text import without_html
from .sections import section_entries
from .structuring import STRUCTURE_CHECK, FieldRule, Flaw, Structure
from .tabulating import markdown_table, tabulated

__all__ = [
    "COVERAGE_CHECK",
    "JUDGES",
    "MARK",
    "STRUCTURE_CHECK",
    "Absence",
    "BedParameters",
    "Categories",
    "ClaimId",
    "CommandClaim",
    "Coverage",
    "ExecutionParameters",
    "FactId",
    "FieldRule",
    "Flaw",
    "Grounding",
    "Hooks",
    "Location",
    "Model",
    "Parameters",
    "Quotation",
    "Statement",
    "Structure",
    "answered",
    "asking",
    "escaped",
    "free_build_name",
    "grounding_of",
    "hookimpl",
    "judges",
    "manual_filing",
    "manual_layer",
    "markdown_table",
    "marked",
    "schema_of",
    "section_entries",
    "tabulated",
    "text_items",
    "ungrounded",
    "without_html",
]
