"""The pack SDK. The shapes that hooks take and give are in `circle_hub_contracts`."""

from .hookspecs import hookimpl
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

__all__ = [
    "JUDGES",
    "MARK",
    "ClaimId",
    "CommandClaim",
    "FactId",
    "Location",
    "Model",
    "Parameters",
    "Quotation",
    "Statement",
    "hookimpl",
    "judges",
    "schema_of",
]
