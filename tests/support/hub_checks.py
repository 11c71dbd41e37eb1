"""What `check --json` prints, without a command's start."""

from functools import partial

from circle_hub.cli.cases.targets import Flags, TargetChecker
from circle_hub_contracts.operations import CheckTarget, File


def checked_at(hub, caller, path, fresh=False, **flags):
    ask = partial(hub.operations.perform, caller)
    checker = TargetChecker(ask, hub.uploads.read_path, caller.language)
    return checker.check(path, "case-review.check", Flags(**flags), fresh=fresh).result.body


def checked_bytes(hub, caller, name, data, **parameters):
    target = File(name=name, data=data.encode() if isinstance(data, str) else data)
    asked = CheckTarget(
        task="case-review.check",
        target=target,
        shown_as=name,
        path="",
        parameters=parameters,
        fresh=True,
    )
    return hub.file_checks.check_target(caller, asked).body
