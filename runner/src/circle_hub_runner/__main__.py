"""The runner's entry point. It gets its orders as JSON, and finds the Hub in the environment."""

import json
import os
import signal
import sys

from circle_hub_contracts import HubError
from circle_hub_contracts.operations import ReviewOrder
from circle_hub_plugins.local import ProjectFile
from circle_hub_plugins.local.remote import RemoteHub

from .agents import choose
from .budget import Budget
from .client import Hub
from .review import UNFINISHED, Review
from .terminal import Terminal
from .wording import MESSAGES


def main() -> int:
    """`review` gives one order, and `eval run` one for each draft."""
    orders = [ReviewOrder(**json.loads(each)) for each in sys.argv[1:]]
    url, token = os.environ["CIRCLE_HUB_URL"], os.environ["CIRCLE_HUB_TOKEN"]
    hub = Hub(RemoteHub.at(url, token, orders[0].language))
    budget, code = Budget(orders[0].max_minutes, orders[0].max_tokens), 0
    # On a signal, each watching thread stops its own agent, so that none is left running.
    for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(each, lambda *_: budget.stop(MESSAGES.error("interrupted")))
    for order in orders:
        review = Review(order, hub, budget, Terminal(order.language, order.as_json))
        code = max(code, _carry_out(review, orders))
        if budget.stopped_by or not review.blocks:
            break
    return code


def _carry_out(review: Review, orders: list[ReviewOrder]) -> int:
    errors, language = [], review.order.language
    try:
        # Report a mistyped agent name before any agent runs and costs money.
        for order in orders[1:]:
            choose(order.drafter, order.verifier, ProjectFile())
        code = review.run()
    except Exception as failure:  # A crash must not exit 1, which means that there are findings.
        error = (
            failure
            if isinstance(failure, HubError)
            else MESSAGES.error("crashed", cause=repr(failure))
        )
        review.terminal.error(error)
        code = UNFINISHED
        errors = [
            {"code": p.code, "message": p.message.to(language), "fix": p.fix.to(language)}
            for p in error.problems
        ]
    if review.order.as_json:
        stopped = {"stopped": True} if review.budget.stopped_by and errors else {}
        print(json.dumps({**review.summary(), "errors": errors, **stopped}))
    return code


sys.exit(main())
