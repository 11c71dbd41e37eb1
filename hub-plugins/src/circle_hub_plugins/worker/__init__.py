"""The process in which pack code runs, and what the Hub needs to start it and talk to it."""

from .hook_types import HOOKS, adapter, encode_argument, types_of
from .loaded import format_of
from .wire import Cause, Description, Frames, Plan, Reply, Request, frame

__all__ = [
    "HOOKS",
    "Cause",
    "Description",
    "Frames",
    "Plan",
    "Reply",
    "Request",
    "adapter",
    "encode_argument",
    "format_of",
    "frame",
    "types_of",
]
