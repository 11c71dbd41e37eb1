"""What `check --json` prints, without a command's start."""

from functools import partial

from circle_hub.cli.cases.targets import Flags, TargetChecker


def checked_at(hub, caller, path, fresh=False, **flags):
    ask = partial(hub.operations.perform, caller)
    checker = TargetChecker(ask, hub.uploads.read_path, caller.language)
    return checker.check(path, "case-review.check", Flags(**flags), fresh=fresh).result.body
