from .cases_gate import CasesGate, CasesGateRequest
from .excerpts import Excerpts
from .file_checks import FileChecks
from .finding_counts import FindingCounts
from .gate import Gate, GateRequest
from .proportions import proportion
from .quality import LATEST_RUNS, Quality
from .readings import Preview, Readings
from .rule_book import RuleBook
from .run_history import RunHistory
from .run_page import RunPage, RunPages
from .run_search import LATEST_DOCUMENTS, RUNS_ON_A_PAGE, RunSearch
from .scoring import Key, Scoring
from .timeline import ROUNDS_ON_A_PAGE, Timelines

__all__ = [
    "LATEST_DOCUMENTS",
    "LATEST_RUNS",
    "ROUNDS_ON_A_PAGE",
    "RUNS_ON_A_PAGE",
    "CasesGate",
    "CasesGateRequest",
    "Excerpts",
    "FileChecks",
    "FindingCounts",
    "Gate",
    "GateRequest",
    "Key",
    "Preview",
    "Quality",
    "Readings",
    "RuleBook",
    "RunHistory",
    "RunPage",
    "RunPages",
    "RunSearch",
    "Scoring",
    "Timelines",
    "proportion",
]
