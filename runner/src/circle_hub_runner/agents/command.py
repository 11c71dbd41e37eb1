"""Agents that are any command line, or a model's API called through the runner's own program."""

import shlex
import sys
from typing import Any

from .launch import Kind, Launch, Setting, Usage


def _command(setting: Setting) -> Launch:
    return Launch(shlex.split(setting.argument or ""))


def _api(setting: Setting) -> Launch:
    return Launch([sys.executable, "-P", "-m", f"{__package__}.api", setting.argument or ""])


def _usage_in(event: Any) -> tuple[str | None, Usage]:
    return None, Usage(event["usage"]["input_tokens"], event["usage"]["output_tokens"])


COMMAND = Kind("command", None, _command, _usage_in)
API = Kind("api", None, _api, _usage_in)
