"""A run's report, and the files and drawings that are made of it."""

from .branches import Branches
from .dossier import Dossier, Dossiers, Ground, file_of
from .formats import Export, ReportFormat, export, formats_for, joined_export
from .joining import distinct_findings, joined
from .layout import Layouts, reading_of_target
from .templating import ASSETS, rendered

__all__ = [
    "ASSETS",
    "Branches",
    "Dossier",
    "Dossiers",
    "Export",
    "Ground",
    "Layouts",
    "ReportFormat",
    "distinct_findings",
    "export",
    "file_of",
    "formats_for",
    "joined",
    "joined_export",
    "reading_of_target",
    "rendered",
]
