"""What was sent and what came back. Users keep these records: fields are only ever added."""

from dataclasses import dataclass

from circle_hub_contracts import Output, Reason, Repetition, Script, Shape, State, Text

from ..records import Kind, Provenance, ShapeStore, Store
from ..runs import Run, RunSummary

INTENT, EFFECT, END = "intent@1", "effect@1", "end@1"


class Intent(Shape):
    """An `action` record, on disk before its line is sent."""

    run: str
    bed: str
    text: str
    classes: tuple[str, ...]
    authorization: str
    item: str
    attempt: int
    number: int | None = None
    """The line's index in the routine. None for a probe or a change of mode."""


class Effect(Shape):
    """An `effect` record."""

    intent: str
    output: Output | None = None
    state: State
    reason: Reason | None = None


class End(Shape):
    """An `effect` record: nothing more will be sent."""

    reason: Reason | None = None
    detail: Text | None = None
    is_bed_blocked: bool = False


@dataclass(frozen=True, slots=True)
class Sending:
    intent: Intent
    effect: Effect
    at: str
    ref: str
    """The reference of its latest record."""


def provenance_of(run: Run) -> Provenance:
    return Provenance(user=run.inputs.owner, session=run.inputs.session, subject=run.id)


def sendings(store: Store, run: str) -> list[Sending]:
    """An intent with no effect is unknown: its line may or may not have arrived."""
    intents = [each for each in store.find(Kind.ACTION, run) if each.schema == INTENT]
    effects = {e.body["intent"]: e for e in store.find(Kind.EFFECT, run) if e.schema == EFFECT}
    found = []
    for intent in intents:
        effect = Effect(intent=intent.digest, state=State.UNKNOWN, reason=Reason.NO_REPLY)
        if reply := effects.get(intent.digest):
            effect = Effect.model_validate(reply.body)
        ref = (reply or intent).ref
        found.append(Sending(Intent.model_validate(intent.body), effect, intent.created_at, ref))
    return found


def end_of(store: Store, run: str) -> End | None:
    last = store.find(Kind.EFFECT, run, last=1)
    return End.model_validate(last[0].body) if last and last[0].schema == END else None


def script_of(shapes: ShapeStore, run: RunSummary) -> Script:
    return shapes.get(Script, run.inputs.script) if run.inputs.script else Script(routines=())


def repetition_of(run: RunSummary) -> Repetition:
    """The task's repetition, unless parameters override it. With only `times`, all must agree."""
    declared = run.task.repetition or Repetition(times=1, agree=1)
    times, agree = run.inputs.parameters.get("times"), run.inputs.parameters.get("agree")
    return declared.model_copy(
        update={"times": times or declared.times, "agree": agree or times or declared.agree}
    )
