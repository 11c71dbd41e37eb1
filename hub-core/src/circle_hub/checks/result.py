"""Checking a result's schema, references, quotations and commands. What passes becomes claims."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass

from circle_hub_contracts import (
    Assertion,
    Author,
    Block,
    Citation,
    Claim,
    Code,
    CommandAnswer,
    CommandCheck,
    HubError,
    Items,
    JsonObject,
    Limits,
    Problem,
    RecoverableError,
    Source,
    pointer,
)

from ..references import Citable, Place
from ..wording import MESSAGES
from .commands import found_in_item, state_of
from .marks import JsonPath, Judgment, Mark, judgments, marks
from .schemas import violations_of

_ROOT = "/result"


@dataclass(frozen=True, slots=True)
class CheckedResult:
    value: JsonObject
    """The result, with each reference narrowed to the place of its quotation."""
    claims: tuple[Claim, ...]
    errors: tuple[Problem, ...]
    fits_schema: bool


@dataclass(frozen=True)
class ResultChecker:
    """All that a result is checked against."""

    run: str
    schema: JsonObject
    citable: Citable
    sources: Mapping[str, Source]
    items: Items
    """The items of the whole target, even if the run covers only one block."""
    block: Block | None
    fact_ids: Collection[str]
    handed: Mapping[str, Claim]
    """The claims of the result that is being verified, by id."""
    carried_ids: Collection[str]
    resolve: Callable[[Sequence[str]], list[CommandAnswer]]
    limits: Limits

    def check(self, result: JsonObject, author: Author, *, partial: bool = False) -> CheckedResult:
        """Raises only for what is over a limit. A `partial` result may lack any of its fields."""
        schema, value = self.schema, deepcopy(result)
        found, judged = marks(schema, value), list(judgments(schema, value))
        _enforce_limits(self.limits, value, found)
        wanted = schema | {"required": []} if partial else schema
        misfits = violations_of(wanted, result, Code.SCHEMA_INVALID, _ROOT)
        errors = [*misfits, *self._repeated_ids(judged)]
        parts: dict[JsonPath, list[tuple[Mark, object]]] = defaultdict(list)
        checks = self._command_checks([mark for mark in found if mark.kind == "command"])
        for mark in found:
            part = checks[mark.path] if mark.kind == "command" else self._check_mark(mark, errors)
            for depth in {mark.path[:1], mark.path[:2]}:
                parts[depth].append((mark, part))
        claims = tuple(self._claim(each, parts[each.path], author) for each in judged)
        return CheckedResult(value, claims, tuple(errors), fits_schema=not misfits)

    def _check_mark(self, mark: Mark, errors: list[Problem]) -> object:
        at = _ROOT + pointer(*mark.path)
        if mark.kind in ("location", "evidence"):
            return self._citation(mark, at, errors)
        if mark.kind == "absence":
            return self._absence(mark, at, errors)
        if mark.kind == "fact" and mark.value not in self.fact_ids:
            errors.append(MESSAGES.problem("fact_unknown", at, id=mark.value[:80]))
        return None

    def _citation(self, mark: Mark, at: str, errors: list[Problem]) -> Citation:
        citable, quote = self.citable, mark.value["quote"]
        cited = Citation(at="", kind=mark.kind, ref=mark.value["ref"], quote=quote, holds=False)
        try:
            place = citable.place(cited.ref)
            cited = cited.model_copy(update={"in_target": citable.in_target(place)})
            if mark.kind == "location" and not cited.in_target:
                raise MESSAGES.error("location_outside_target")
            hit = citable.check(place, quote)
            if mark.kind == "location":
                self._require_in_block(hit.place)
        except RecoverableError as error:
            errors += error.placed(at).problems
            return cited
        mark.value["ref"] = hit.place.ref
        item, (before, after) = citable.item_at(hit.place), hit.surroundings()
        return cited.model_copy(
            update={
                "ref": hit.place.ref,
                "holds": True,
                "item": None if item is None else self.items.ids[item],
                "source": self.sources[place.handle.ref],
                "before": before,
                "exact": hit.exact,
                "after": after,
            }
        )

    def _absence(self, mark: Mark, at: str, errors: list[Problem]) -> Citation:
        ref, text = mark.value["ref"], mark.value["absent"]
        cited = Citation(at="", kind="evidence", ref=ref, quote=text, absent=True, holds=False)
        try:
            whole = self.citable.check_absent(self.citable.place(ref), text)
        except RecoverableError as error:
            errors += error.placed(at).problems
            return cited
        mark.value["ref"] = whole.ref
        found = {
            "in_target": self.citable.in_target(whole),
            "source": self.sources[whole.handle.ref],
        }
        return cited.model_copy(update={"ref": whole.ref, "holds": True, **found})

    def _require_in_block(self, place: Place) -> None:
        """Refuse a place outside the block. A parent branch is allowed: missing items go there."""
        block, outline = self.block, place.document.outline
        if block is None:
            return
        last = place.last
        if outline and place.first in outline.lines:
            last = outline.last_lines[outline.lines.index(place.first)]
        if place.offset + place.first > block.last or place.offset + last < block.first:
            raise MESSAGES.error("location_outside_block", block=block.id, title=block.title)

    def _command_checks(self, cited: Sequence[Mark]) -> dict[JsonPath, CommandCheck]:
        answers, checks = self.resolve([mark.value["text"] for mark in cited]), {}
        for mark, answer in zip(cited, answers, strict=True):
            claim = Assertion(mark.value["claim"])
            state = state_of(claim, answer)
            checks[mark.path] = CommandCheck(at="", claim=claim, state=state, answer=answer)
        return checks

    def _repeated_ids(self, judged: Sequence[Judgment]) -> Iterator[Problem]:
        seen: set[str] = set()
        for each in judged:
            if each.id in seen or each.id in self.carried_ids:
                key = "id_carried" if each.id in self.carried_ids else "id_not_unique"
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
            self.handed[mark.value].item
            for mark, _ in parts
            if mark.kind == "claim" and mark.value in self.handed
        ]
        checks = [part for part in placed if isinstance(part, CommandCheck)]
        item = items[0] if items else None
        return Claim(
            id=judgment.id,
            run=self.run,
            requirement=judgment.requirement,
            field=str(judgment.path[0]),
            at=_ROOT + pointer(*judgment.path),
            item=item,
            author=author,
            value=judgment.value,
            citations=citations,
            commands=found_in_item(checks, self.citable, item),
            rests_on=tuple(mark.value for mark, _ in parts if mark.kind == "fact"),
        )


def _enforce_limits(limits: Limits, result: JsonObject, found: Sequence[Mark]) -> None:
    sizes: list[tuple[str, int, JsonPath]] = [
        ("findings", len(value), (name,))
        for name, value in result.items()
        if isinstance(value, list)
    ]
    for mark in found:
        if mark.kind == "command":
            sizes.append(("command", len(mark.value["text"]), (*mark.path, "text")))
        elif mark.kind == "absence":
            sizes.append(("quotation", len(mark.value["absent"]), (*mark.path, "absent")))
        elif mark.kind in ("location", "evidence"):
            sizes.append(("quotation", len(mark.value["quote"]), (*mark.path, "quote")))
    over = [
        limits.exceeded(name, _ROOT + pointer(*path)).problems[0]
        for name, size, path in sizes
        if size > getattr(limits, name)
    ]
    if over:
        raise HubError(*over)
