"""`circle-hub demo`, which only starts the demo's own wheel."""

import os
import sys
from importlib.util import find_spec
from typing import Annotated

import typer

from ...wording import MESSAGES
from ..shell import AsJson, opened

_MODULE = "circle_hub_demo"


def demo(
    context: typer.Context,
    serve: Annotated[bool, typer.Option("--serve", help="Keep the Hub up afterwards.")] = False,
    as_json: AsJson = False,
) -> None:
    """Start a Hub in a scratch directory, and play a whole review with scripted agents."""
    with opened(context, as_json) as shell:
        if find_spec(_MODULE) is None:
            raise MESSAGES.error("demo_absent")
        flags = ["--serve"] * serve + ["--json"] * as_json
        command = [sys.executable, "-m", _MODULE, "--lang", shell.language, *flags]
    # The demo takes this process's place, so that a signal reaches it and it can stop its Hub.
    os.execv(sys.executable, command)
