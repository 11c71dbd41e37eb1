"""Playing a pack's examples as real runs, each twice."""

import json
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

from pydantic import JsonValue

from circle_hub_contracts import (
    Author,
    Example,
    ExampleCall,
    Examples,
    ExampleStep,
    Mode,
    Problem,
    RecoverableError,
    State,
)
from circle_hub_plugins.worker import adapter, types_of

from ..access import Caller
from ..hub import Hub
from ..packs import PackVersion, fault
from ..runs import Attempt, Run, RunRequest, Served, add_served
from ..tools import View
from .stand_ins import standing_in


def faults_of_examples(hub: Hub, pack: PackVersion, examples: Examples) -> Iterator[Problem]:
    given = {(each.requirement, each.fails_with is None) for each in examples.runs}
    for each in {r.id: r for task in pack.manifest.tasks for r in task.requirements}.values():
        if (each.id, True) not in given:
            yield fault("no_good_example", requirement=each.id)
        if (each.id, False) not in given and not each.informs:
            yield fault("no_bad_example", requirement=each.id)
    for number, example in enumerate(examples.runs, 1):
        yield from _faults_of_run(hub, pack, example, number)
    for call in (ExampleCall(hook="hub_manifest"), *examples.calls):
        try:
            if len({_called(hub, pack, call) for _ in range(2)}) > 1:
                yield fault("unsteady", what=call.hook)
        except (RecoverableError, KeyError, ValueError) as error:
            yield fault("call", hook=call.hook, cause=error)


def _faults_of_run(hub: Hub, pack: PackVersion, example: Example, number: int) -> Iterator[Problem]:
    lent = {step.task.partition(".")[0] for step in example.steps if "." in step.task}
    others = [each for each in hub.packs.active() if each.name in lent]
    where = {"number": number, "requirement": example.requirement}
    try:
        first, second = (
            _play(standing_in(hub, example), _newcomer(hub), pack, example) for _ in range(2)
        )
    except RecoverableError as error:
        yield fault("not_played", **where, cause=error.problems[0].message)
        return
    if first != second:
        yield fault("unsteady", what=f"{example.requirement} #{number}")
    manifests = [each.manifest for each in (pack, *others)]
    declared = {code for m in manifests for code in (*m.codes, *(rule.code for rule in m.rules))}
    for code in first.codes:
        if "." in code and code not in declared:
            yield fault("code", code=code, name=pack.name)
    if first.failures is None:
        yield fault("unknown", what=f"{example.steps[-1].task}: {example.requirement}")
    elif example.fails_with is None and first.failures:
        yield fault("good_fails", **where, found=", ".join(first.failures))
    elif example.fails_with and example.fails_with not in first.failures:
        found = ", ".join(first.failures) or "-"
        yield fault("bad_passes", **where, wanted=example.fails_with, found=found)


def _newcomer(hub: Hub) -> Caller:
    """A fresh user, since a review would inherit verified findings from the user's other runs."""
    with hub.store.write() as connection:
        user = hub.accounts.add(connection, f"example-{secrets.token_hex(6)}", admin=True)
    return hub.local_caller(user.name)


@dataclass(frozen=True, slots=True)
class _Played:
    failures: tuple[str, ...] | None
    """None where the last step's task has no such requirement."""
    codes: tuple[str, ...]
    output: str


def _play(hub: Hub, caller: Caller, pack: PackVersion, example: Example) -> _Played:
    files = filter(None, (example.target, *example.sources))
    refs: Any = {f.name: hub.originals.keep(caller, f.name, f.text.encode()) for f in files}
    request = RunRequest(
        task="",
        target=refs[example.target.name] if example.target else None,
        sources=[{"ref": refs[each.name], "group": each.group} for each in example.sources],
        build="example" if example.catalog else None,
    )
    author = 0
    for step in example.steps:
        author += not step.same_author
        acting = replace(caller, session=f"example-{author}")
        task = step.task if "." in step.task else f"{pack.name}.{step.task}"
        changes = {"task": task, "parameters": step.parameters}
        run = hub.starter.start(acting, request.model_copy(update=changes))
        hub.background.finish()
        run = hub.runs.again(run)
        answer: Any = _step(hub, run, acting, step, refs)
        request = RunRequest(task="", target=answer["result"])
    rows = [each for each in answer["requirements"] if each["id"] == example.requirement]
    # A transcript contains timestamps, so its reference differs from run to run.
    made = [each.source.ref for each in hub.runs.again(run).revision.made]
    facts = hub.runs.again(run).facts
    violations = [
        each for each in answer["violations"] if each["requirement"] == example.requirement
    ]
    failures = [each["code"] for each in (*answer["errors"], *violations)]
    if rows and answer["accepted"] and rows[0][State.UNKNOWN]:
        failures += rows[0]["reasons"] or [State.UNKNOWN.value]
    steady = {
        name: answer[name]
        for name in ("requirements", "violations", "cross_item", "outcome", "errors")
    }
    items = hub.views.view_of(run, View.ALL_ITEMS, caller.language).all()
    hub.views.view_of(run, View.REPORT, caller.language)
    output = json.dumps(
        [steady, items, [fact.model_dump(mode="json") for fact in facts]], sort_keys=True
    )
    return _Played(
        tuple(failures) if rows else None,
        (
            *(fact.code for fact in facts),
            *(each["code"] for each in (*answer["errors"], *answer["violations"])),
        ),
        reduce(lambda text, ref: text.replace(ref, ""), made, output),
    )


def _step(hub: Hub, run: Run, caller: Caller, step: ExampleStep, refs: dict[str, str]) -> object:
    if step.result is None:
        return hub.receipts.of_revision(run, run.revision, caller.language).as_json()
    assert caller.session is not None
    if step.reads:
        with hub.store.write() as connection:
            everything = Served(
                run=run.id, session=caller.session, characters=0, stop=(len(run.items), 0)
            )
            add_served(connection, everything)
    author = Author(user=caller.user.name, session=caller.session, model=caller.session)
    result: Any = _with_refs(step.result, refs)
    decision = hub.submissions.submit(run, caller, Attempt(Mode.FINAL, result, author)).decision
    return hub.receipts.of_decision(run, decision, caller.language).as_json()


def _with_refs(value: JsonValue, refs: dict[str, str], is_ref: bool = False) -> JsonValue:
    if isinstance(value, dict):
        return {name: _with_refs(each, refs, name == "ref") for name, each in value.items()}
    if (
        isinstance(value, str)
        and not is_ref
        and ":" in value
        and (name := value.partition(":")[0]) in refs
    ):
        return refs[name].partition(":")[2] + value.removeprefix(name)
    if isinstance(value, list):
        return [_with_refs(each, refs) for each in value]
    if is_ref and isinstance(value, str):
        name, sign, place = value.partition("#")
        return refs.get(name, name) + sign + place
    return value


def _called(hub: Hub, pack: PackVersion, call: ExampleCall) -> str:
    arguments = {name: partial(_argument, call, name) for name in call.arguments}
    returns: Any = types_of(call.hook)["return"]
    result = hub.packs.call(pack, call.hook, returns, arguments)
    if not pack.has(call.hook):
        raise KeyError(call.hook)
    return repr(result)


def _argument(call: ExampleCall, name: str) -> object:
    annotation, value = types_of(call.hook)[name], call.arguments[name]
    if annotation is bytes:
        return str(value).encode()
    return adapter(annotation).validate_json(json.dumps(value))
