"""What can be scheduled."""

from ..runs import conclude_abandoned
from . import computing, custody, syncing
from .schedule import Action

ACTIONS = {
    syncing.ACTION: Action(syncing.scheduled, default="0 18 * * *"),
    "seal": Action(custody.seal, default="10m"),
    "backup": Action(custody.scheduled_backup, default="off"),
    "prune-logs": Action(custody.prune_logs, default="1d"),
    "conclude-executions": Action(lambda engine, *_: conclude_abandoned(engine), default="1m"),
    computing.ACTION: Action(computing.scheduled),
}
"""By name. One with a `default` time has a job of that name from the first start on."""
