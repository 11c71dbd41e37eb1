from .background import Background
from .beds import BedList, BedStatus
from .conclusions import Conclusions
from .executions import Executions, refusals
from .journal import Sending, sendings
from .repetition import agreed

__all__ = [
    "Background",
    "BedList",
    "BedStatus",
    "Conclusions",
    "Executions",
    "Sending",
    "agreed",
    "refusals",
    "sendings",
]
