"""Building facts about a case."""

from dataclasses import dataclass

from pydantic import JsonValue

from circle_hub_contracts import Fact, JsonObject, Reason, Source, State, at_place

from .cases import Case
from .wording import MESSAGES

_SHOWN = 80


def shortened(text: str, length: int = _SHOWN) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def name_of(case: Case) -> str:
    return f"{shortened(case.autoid)} “{shortened(case.title)}”".lstrip()


@dataclass(frozen=True, slots=True)
class Target:
    """Turns places in the target into ids and references."""

    source: Source

    def item(self, case: Case) -> str:
        return f"{self.source.document_id}:{case.key}"

    def ref(self, selector: str) -> str:
        return at_place(self.source.ref, selector)

    def fault(self, message: str, case: Case, selector: str = "", /, **data: JsonValue) -> Fact:
        """A violation of `literal`. `data` also fills the message."""
        return self._fault(message, case, selector, data)

    def repeat(self, message: str, case: Case, earlier: Case, /, **data: JsonValue) -> Fact:
        """A fault of a case that is like an earlier one, which the message names."""
        place = {"earlier": self.item(earlier), "earlier_ref": self.ref(earlier.selector)}
        # The other case's name is left out of `data`, so that a dismissal survives renumbering.
        return self._fault(message, case, "", place | data, twin=name_of(earlier))

    def _fault(
        self, message: str, case: Case, selector: str, data: JsonObject, **more: str
    ) -> Fact:
        problem = MESSAGES.problem(message, None, title=shortened(case.title), **data, **more)
        return Fact(
            code=problem.code,
            requirement="literal",
            state=State.VIOLATED,
            item=self.item(case),
            ref=self.ref(selector or case.selector),
            message=problem.message,
            fix=problem.fix,
            data=data,
        )


def lead(fact: Fact) -> Fact:
    """Turn a fault into a lead, for when code can't be sure of it."""
    return fact.model_copy(update={"state": State.UNKNOWN, "reason": Reason.LEAD.value})
