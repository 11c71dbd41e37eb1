"""A run's report as files and drawings, made from its stored document and never its bytes."""

from .branches import Branches
from .dossier import Dossier, Note, dossier_of
from .formats import Export, ReportFormat, export, formats_for
from .templating import ASSETS, rendered

__all__ = [
    "ASSETS",
    "Branches",
    "Dossier",
    "Export",
    "Note",
    "ReportFormat",
    "dossier_of",
    "export",
    "formats_for",
    "rendered",
]
