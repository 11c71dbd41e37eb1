"""The gate: a result's schema, references and quotations. What passes becomes claims."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass

from circle_hub_contracts import (
    Assertion,
    Author,
    Citation,
    Claim,
    Code,
    CommandCheck,
    HubError,
    JsonObject,
    Limits,
    Problem,
    RecoverableError,
    pointer,
)

from ..references import Place
from ..wording import MESSAGES
from .answers import resolve_commands
from .commands import found_in_item, state_of
from .marks import Judgment, Mark, Path, judgments, marks
from .run import Run
from .schemas import violations_of

_ROOT = "/result"


@dataclass(frozen=True, slots=True)
class Gated:
    value: JsonObject
    """The result, with its references narrowed."""
    claims: tuple[Claim, ...]
    errors: tuple[Problem, ...]
    fits_schema: bool


class Gate:
    def __init__(self, run: Run, schema: JsonObject | None = None) -> None:
        self._run = run
        self._schema = schema or run.task.result_schema
        self._citable = run.citable()
        self._fact_ids = {fact.id for fact in run.facts}
        self._handed = {claim.id: claim for claim in run.handed_claims}

    def admit(self, result: JsonObject, author: Author, *, partial: bool = False) -> Gated:
        """Raises only for what is over a limit. A `partial` result may lack any of its fields."""
        schema, value = self._schema, deepcopy(result)
        found, judged = marks(schema, value), list(judgments(schema, value))
        _hold_limits(self._run.engine.limits, value, found)
        wanted = schema | {"required": []} if partial else schema
        misfits = violations_of(wanted, result, Code.SCHEMA_INVALID, _ROOT)
        errors = [*misfits, *self._repeated_ids(judged)]
        parts: dict[Path, list[tuple[Mark, object]]] = defaultdict(list)
        checks = self._command_checks([mark for mark in found if mark.kind == "command"])
        for mark in found:
            part = checks[mark.path] if mark.kind == "command" else self._check(mark, errors)
            for depth in {mark.path[:1], mark.path[:2]}:
                parts[depth].append((mark, part))
        claims = tuple(self._claim(each, parts[each.path], author) for each in judged)
        return Gated(value, claims, tuple(errors), fits_schema=not misfits)

    def _check(self, mark: Mark, errors: list[Problem]) -> object:
        at = _ROOT + pointer(*mark.path)
        if mark.kind in ("location", "evidence"):
            return self._citation(mark, at, errors)
        if mark.kind == "fact" and mark.value not in self._fact_ids:
            errors.append(MESSAGES.problem("fact_unknown", at, id=mark.value[:80]))
        return None

    def _citation(self, mark: Mark, at: str, errors: list[Problem]) -> Citation:
        citable, quote = self._citable, mark.value["quote"]
        cited = Citation(at="", kind=mark.kind, ref=mark.value["ref"], quote=quote, holds=False)
        try:
            place = citable.place(cited.ref)
            cited = cited.model_copy(update={"in_target": citable.in_target(place)})
            if mark.kind == "location" and not cited.in_target:
                raise MESSAGES.error("location_outside_target")
            hit = citable.check(place, quote)
            if mark.kind == "location":
                self._hold_to_block(hit.place)
        except RecoverableError as error:
            errors += error.placed(at).problems
            return cited
        mark.value["ref"] = hit.place.ref
        item, (before, after) = citable.item_at(hit.place), hit.surroundings()
        return cited.model_copy(
            update={
                "ref": hit.place.ref,
                "holds": True,
                "item": None if item is None else self._run.material.projection.items.ids[item],
                "source": self._run.sources[place.held.ref],
                "before": before,
                "exact": hit.exact,
                "after": after,
            }
        )

    def _hold_to_block(self, place: Place) -> None:
        """A branch above the block counts as in it: that is where a missing item belongs."""
        block, outline = self._run.locked.block, place.document.outline
        if block is None:
            return
        last = place.last
        if outline and place.first in outline.lines:
            last = outline.last_lines[outline.lines.index(place.first)]
        if place.first > block.last or last < block.first:
            raise MESSAGES.error("location_outside_block", block=block.id, title=block.title)

    def _command_checks(self, cited: Sequence[Mark]) -> dict[Path, CommandCheck]:
        lines = [mark.value["text"] for mark in cited]
        answers = resolve_commands(self._run.engine, self._run.locked.lock, lines)
        checks = {}
        for mark, answer in zip(cited, answers, strict=True):
            claim = Assertion(mark.value["claim"])
            state = state_of(claim, answer)
            checks[mark.path] = CommandCheck(at="", claim=claim, state=state, answer=answer)
        return checks

    def _repeated_ids(self, judged: Sequence[Judgment]) -> Iterator[Problem]:
        carried = {claim.id for claim in self._run.inherited.claims}
        seen: set[str] = set()
        for each in judged:
            if each.id in seen or each.id in carried:
                key = "id_carried" if each.id in carried else "id_not_unique"
                yield MESSAGES.problem(key, _ROOT + pointer(*each.path, "id"), id=each.id[:80])
            seen.add(each.id)

    def _claim(
        self, judgment: Judgment, parts: Sequence[tuple[Mark, object]], author: Author
    ) -> Claim:
        placed = [
            part.model_copy(update={"at": pointer(*mark.path[len(judgment.path) :])})
            for mark, part in parts
            if isinstance(part, Citation | CommandCheck)
        ]
        citations = tuple(part for part in placed if isinstance(part, Citation))
        items = [each.item for each in citations if each.kind == "location"] + [
            self._handed[mark.value].item
            for mark, _ in parts
            if mark.kind == "claim" and mark.value in self._handed
        ]
        checks = [part for part in placed if isinstance(part, CommandCheck)]
        item = items[0] if items else None
        return Claim(
            id=judgment.id,
            run=self._run.id,
            requirement=judgment.requirement,
            field=str(judgment.path[0]),
            at=_ROOT + pointer(*judgment.path),
            item=item,
            author=author,
            value=judgment.value,
            citations=citations,
            commands=found_in_item(checks, self._citable, item),
            rests_on=tuple(mark.value for mark, _ in parts if mark.kind == "fact"),
        )


def _hold_limits(limits: Limits, result: JsonObject, found: Sequence[Mark]) -> None:
    sizes: list[tuple[str, int, Path]] = [
        ("findings", len(value), (name,))
        for name, value in result.items()
        if isinstance(value, list)
    ]
    for mark in found:
        if mark.kind == "command":
            sizes.append(("command", len(mark.value["text"]), (*mark.path, "text")))
        elif mark.kind in ("location", "evidence"):
            sizes.append(("quotation", len(mark.value["quote"]), (*mark.path, "quote")))
    over = [
        limits.exceeded(name, _ROOT + pointer(*path)).problems[0]
        for name, size, path in sizes
        if size > getattr(limits, name)
    ]
    if over:
        raise HubError(*over)
