"""What `circle-hub demo` starts."""

import argparse
import json
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from circle_hub_contracts import Language

from .play import play
from .scratch import HubFailedError, ScratchHub
from .wording import MESSAGES


def main() -> None:
    parser = argparse.ArgumentParser(prog="circle-hub demo")
    parser.add_argument("--lang", type=Language, default=Language.ZH)
    parser.add_argument("--serve", action="store_true")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()

    def say(key: str, /, **values: object) -> None:
        stream = sys.stderr if options.json else sys.stdout
        print(MESSAGES.say(options.lang, key, **values), file=stream, flush=True)

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder = Path(tempfile.mkdtemp(prefix="circle-hub-demo-"))
    try:
        with (
            suppress(KeyboardInterrupt),
            ScratchHub(folder / "data", {"CIRCLE_HUB_LANG": options.lang}) as hub,
        ):
            say("started", url=hub.url, data=hub.data)
            summary = play(hub, folder, options.lang, say)
            if options.json:
                print(json.dumps(summary | {"url": hub.url, "data": str(hub.data)}), flush=True)
            if options.serve:
                page = f"?next=/runs/{summary['run']}" if summary["run"] else ""
                say(
                    "serving", url=hub.url, data=hub.data, link=hub.command("console")["url"] + page
                )
                signal.pause()
    except* HubFailedError as failures:
        failure: BaseException = failures
        while isinstance(failure, BaseExceptionGroup):  # The MCP client's task groups wrap it.
            failure = failure.exceptions[0]
        say("failed", cause=failure)
        sys.exit(1)


main()
