"""The dynamic layer: a pack's script is sent to a bed, a line at a time, and all is recorded."""

from .concluding import conclude_abandoned, settled
from .journal import Sending, sendings
from .launching import cancel, launch, progress, scripted, take_lease

__all__ = [
    "Sending",
    "cancel",
    "conclude_abandoned",
    "launch",
    "progress",
    "scripted",
    "sendings",
    "settled",
    "take_lease",
]
