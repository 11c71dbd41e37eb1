"""The process in which pack code runs, and what the Hub needs to start it and talk to it."""

from pathlib import Path

from .hook_types import HOOKS, adapter, encode_argument
from .loaded import format_of
from .wire import Cause, Description, Frames, Plan, Reply, Request, frame

BOOT_SCRIPT = Path(__file__).with_name("boot.py")

__all__ = [
    "BOOT_SCRIPT",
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
]
