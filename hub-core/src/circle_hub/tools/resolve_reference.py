"""`resolve_reference`: the text at a place, the place of a text, or a catalog's answer."""

from dataclasses import dataclass
from itertools import islice

from circle_hub_contracts import (
    CommandAnswer,
    HubError,
    JsonObject,
    Limits,
    Reference,
    Scheme,
    short_ref,
)

from ..access import Offers
from ..evidence import PackQueries
from ..knowledge import Knowledge
from ..references import Place, nearest, path_to, text_at
from ..runs import Runs
from ..wording import MESSAGES
from .calls import Call
from .paging import AROUND_A_PAGE, as_text, size_of
from .places import Places, names_a_record

_MOST_MATCHES = 20
_COUNTED_MATCHES = 1_000


@dataclass(frozen=True)
class ReferenceResolver:
    limits: Limits
    knowledge: Knowledge
    offers: Offers
    queries: PackQueries
    runs: Runs
    places: Places

    def resolve_reference(self, call: Call) -> JsonObject:
        arguments, run = call.arguments, call.run
        ref = arguments.get("ref") or None
        if "command" in arguments:
            if ref or "quote" in arguments:
                raise MESSAGES.error("one_of", "/command", names="ref, quote, command")
            return self._command(call, arguments["command"])
        if "quote" in arguments and (ref or run):
            return self._quote(call, ref, arguments["quote"])
        if ref is None:
            names = "ref, run" if "quote" in arguments else "ref, quote, command"
            raise MESSAGES.error("one_required", names=names)
        if names_a_record(ref):
            return _answer([self._of_record(call, ref)])
        reached = self.places.reach(call, ref)
        unbound: JsonObject = {"next": call.say("next_bind")} if run and not reached.in_run else {}
        return (
            _answer([_text_that_fits(reached.place, call.answer_bytes - AROUND_A_PAGE)]) | unbound
        )

    def _quote(self, call: Call, ref: str | None, quote: str) -> JsonObject:
        self.limits.hold("quotation", len(quote), "/quote")
        if ref:
            reached = self.places.reach(call, ref)
            found = reached.citable.matches(reached.place, quote)
            places = [reached.place, Place.whole(reached.place.held)]
        else:
            assert call.run is not None
            citable = call.run.citable()
            found, places = citable.everywhere(quote), [Place.whole(h) for h in citable.documents]
        hits = list(islice(found, _COUNTED_MATCHES))
        if not hits:
            near = nearest(places, quote)
            return _answer([], [{"ref": each.place.ref, "text": each.text} for each in near])
        matches: list[JsonObject] = [
            {"ref": hit.place.ref, "text": hit.exact.join(hit.surroundings()), **path_to(hit.place)}
            for hit in hits[:_MOST_MATCHES]
        ]
        return _answer(matches) | ({"matches_total": len(hits)} if len(hits) > len(matches) else {})

    def _command(self, call: Call, line: str) -> JsonObject:
        arguments = call.arguments
        self.limits.hold("command", len(line), "/command")
        if "product" in arguments or "build" in arguments:
            self.offers.require_knowledge(call.caller.user, "/product")
            try:
                lock = self.knowledge.lock(arguments.get("product"), arguments.get("build"))
            except HubError as error:
                raise error.placed("/build") from None
            answer = self.knowledge.resolve(lock, [line])[0]
        elif call.run:
            self.offers.require_knowledge(call.caller.user, "/run")
            answer = self.queries.resolve(call.run.inputs.lock, [line])[0]
        else:
            raise MESSAGES.error("one_required", names="run, product + build")
        return _of_command(answer)

    def _of_record(self, call: Call, ref: str) -> JsonObject:
        reference = Reference.parse(ref)
        digest, run = self.runs.with_result(call.caller.user, reference.digest, "/ref")
        judged = self.runs.accepted(run, digest)
        assert judged is not None
        body = judged.model_dump(mode="json")
        value = body if reference.selectors else body["value"]
        try:
            for name, place in reference.selectors:
                for step in place.split("/")[1:] if name == "ptr" else [name]:
                    key = step.replace("~1", "/").replace("~0", "~")
                    value = value[int(key)] if isinstance(value, list) else value[key]
        except (LookupError, TypeError, ValueError):
            raise MESSAGES.error(
                "no_such_place", "/ref", ref=short_ref(Scheme.RECORD, digest), wanted=ref[:200]
            ) from None
        text = value if isinstance(value, str) else as_text(value)
        match: JsonObject = {"ref": str(reference), "text": text}
        is_long = size_of(_answer([match]) | {"errors": []}) >= call.answer_bytes
        return match | ({"rest": short_ref(Scheme.RECORD, digest)} if is_long else {})


def _text_that_fits(place: Place, room: int) -> JsonObject:
    characters = room
    while (size := size_of(found := text_at(place, characters))) > room and characters:
        characters = min(characters * room // size, characters * 9 // 10)
    return found


def _answer(matches: list[JsonObject], near: list[JsonObject] | None = None) -> JsonObject:
    status = "unresolved" if not matches else "resolved" if len(matches) == 1 else "ambiguous"
    return {"status": status, "matches": [*matches], "nearest": [*(near or ())]}


def _of_command(answer: CommandAnswer) -> JsonObject:
    always = answer.model_dump(mode="json", include={"status", "reason", "signatures"})
    more = answer.model_dump(mode="json", exclude={"text", "ref"}, exclude_defaults=True)
    definition: JsonObject = {"ref": answer.ref, "text": "\n".join(answer.signatures)}
    found = _answer([definition] if answer.ref else [])
    return found | {"command": always | more}
