"""What can be scheduled."""

from . import syncing
from .schedule import Action

ACTIONS = {syncing.ACTION: Action(syncing.scheduled, default="0 18 * * *")}
"""By name. One with a `default` time has a job of that name from the first start on."""
