"""What `circle-hub review` starts, with its order as JSON, and the Hub in the environment."""

import json
import os
import signal
import sys

from circle_hub_contracts import HubError
from circle_hub_contracts.operations import ReviewOrder
from circle_hub_plugins.local.remote import RemoteHub

from .budget import Budget
from .client import Hub
from .review import UNFINISHED, Review
from .terminal import Terminal
from .wording import MESSAGES


def main() -> int:
    order = ReviewOrder(**json.loads(sys.argv[1]))
    url, token = os.environ["CIRCLE_HUB_URL"], os.environ["CIRCLE_HUB_TOKEN"]
    terminal = Terminal(order.language, order.as_json)
    budget = Budget(order.max_minutes, order.max_tokens)
    # Each agent is ended by the thread that watches it, so that none is left behind.
    for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(each, lambda *_: budget.stop(MESSAGES.error("interrupted")))
    review = Review(order, Hub(RemoteHub.at(url, token, order.language)), budget, terminal)
    errors = []
    try:
        code = review.run()
    except Exception as failure:  # A crash must not exit 1, which stands for findings.
        error = (
            failure
            if isinstance(failure, HubError)
            else MESSAGES.error("crashed", cause=repr(failure))
        )
        terminal.error(error)
        code, language = UNFINISHED, order.language
        errors = [
            {"code": p.code, "message": p.message.to(language), "fix": p.fix.to(language)}
            for p in error.problems
        ]
    if order.as_json:
        print(json.dumps({**review.summary(), "errors": errors}))
    return code


sys.exit(main())
