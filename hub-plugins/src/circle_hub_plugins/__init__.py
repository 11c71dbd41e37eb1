"""The pack SDK. The shapes that hooks take and give are in `circle_hub_contracts`."""

from .grounding import Grounding, grounding_of, ungrounded
from .hookspecs import hookimpl
from .markup import escaped, marked
from .projections import text_items
from .results import (
    JUDGES,
    MARK,
    ClaimId,
    CommandClaim,
    FactId,
    Location,
    Model,
    Parameters,
    Quotation,
    Statement,
    judges,
    schema_of,
)
from .sections import section_entries

__all__ = [
    "JUDGES",
    "MARK",
    "ClaimId",
    "CommandClaim",
    "FactId",
    "Grounding",
    "Location",
    "Model",
    "Parameters",
    "Quotation",
    "Statement",
    "escaped",
    "grounding_of",
    "hookimpl",
    "judges",
    "marked",
    "schema_of",
    "section_entries",
    "text_items",
    "ungrounded",
]
