from .branches import Branches
from .formats import Export, ReportFormat, export, formats_for, joined_export
from .joining import distinct_findings, joined
from .layout import Layouts, reading_of_target
from .report_data import ReportData, ReportGatherer, SupportingClaim, file_of
from .templating import ASSETS, rendered

__all__ = [
    "ASSETS",
    "Branches",
    "Export",
    "Layouts",
    "ReportData",
    "ReportFormat",
    "ReportGatherer",
    "SupportingClaim",
    "distinct_findings",
    "export",
    "file_of",
    "formats_for",
    "joined",
    "joined_export",
    "reading_of_target",
    "rendered",
]
