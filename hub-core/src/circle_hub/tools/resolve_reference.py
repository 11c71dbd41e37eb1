"""`resolve_reference`: the text at a place, the place of a text, or a catalog's answer."""

from collections.abc import Sequence
from itertools import islice

from circle_hub_contracts import (
    CommandAnswer,
    HubError,
    JsonObject,
    Language,
    Limits,
    RecoverableError,
    Reference,
    Scheme,
    short_ref,
)

from ..access import Offers
from ..evidence import PackQueries
from ..knowledge import Knowledge
from ..references import Place, nearest, path_to, text_at
from ..runs import Runs
from ..wiring import wired
from ..wording import MESSAGES
from .answers import Resolution, ResolutionAnswer
from .arguments import QuoteToFind, ResolveReference
from .calls import Call
from .next_calls import NextCalls
from .paging import AROUND_A_PAGE, as_text, size_of
from .places import Places, names_a_record
from .submit_result import error_of

_MOST_MATCHES = 20
_MOST_MATCHES_IN_A_LIST = 3
_COUNTED_MATCHES = 1_000
_BEST_FIRST = ("resolved", "ambiguous", "unresolved")


@wired
class ReferenceResolver:
    limits: Limits
    knowledge: Knowledge
    offers: Offers
    queries: PackQueries
    runs: Runs
    places: Places
    next_calls: NextCalls

    def resolve_reference(self, call: Call, arguments: ResolveReference) -> ResolutionAnswer:
        has_lists = arguments.quotes is not None or arguments.commands is not None
        answer = self._lists(call, arguments) if has_lists else self._single(call, arguments)
        answer.next_call = self.next_calls.aside(call.run, call.session)
        return answer

    def _single(self, call: Call, arguments: ResolveReference) -> ResolutionAnswer:
        ref, quote, advice = arguments.ref or None, arguments.quote, None
        if arguments.command is not None:
            if ref or quote is not None:
                raise MESSAGES.error("one_of", "/command", names="ref, quote, command")
            self.limits.hold("command", len(arguments.command), "/command")
            (found,) = self._commands(call, arguments, [arguments.command])
        elif quote is not None:
            self.limits.hold("quotation", len(quote), "/quote")
            found = self._quote(call, quote, ref, "/ref", _MOST_MATCHES)
        elif ref is None:
            raise MESSAGES.error("one_required", names="ref, quote, command, quotes, commands")
        elif names_a_record(ref):
            found = _resolution([self._of_record(call, ref)])
        else:
            reached = self.places.reach(call.caller, ref, call.run)
            found = _resolution([_text_that_fits(reached.place, call.answer_bytes - AROUND_A_PAGE)])
            advice = call.say("next_bind") if call.run and not reached.in_run else None
        return ResolutionAnswer(**dict(found), next=advice)

    def _lists(self, call: Call, arguments: ResolveReference) -> ResolutionAnswer:
        """Resolve a batch. A quotation with a bad reference gets an error; the rest still work."""
        if arguments.quote is not None or arguments.command is not None:
            at = "/command" if arguments.quote is None else "/quote"
            raise MESSAGES.error("one_of", at, names="quote, command, quotes, commands")
        answer = ResolutionAnswer()
        if arguments.commands is not None:
            for number, line in enumerate(arguments.commands):
                self.limits.hold("command", len(line), f"/commands/{number}")
            answer.commands = self._commands(call, arguments, arguments.commands)
        if arguments.quotes is not None:
            answer.quotes = []
            for number, each in enumerate(arguments.quotes):
                wanted = QuoteToFind(quote=each) if isinstance(each, str) else each
                self.limits.hold("quotation", len(wanted.quote), f"/quotes/{number}")
                ref, at = (
                    wanted.ref or arguments.ref,
                    f"/quotes/{number}/ref" if wanted.ref else "/ref",
                )
                try:
                    found = self._quote(call, wanted.quote, ref, at, _MOST_MATCHES_IN_A_LIST)
                except RecoverableError as error:
                    if not wanted.ref:
                        raise
                    found = Resolution()
                    answer.errors += (error_of(each, call.language) for each in error.problems)
                answer.quotes.append(found)
        statuses = (each.status for each in (*(answer.quotes or ()), *(answer.commands or ())))
        answer.status = max(statuses, key=_BEST_FIRST.index, default="resolved")
        return answer

    def _quote(self, call: Call, quote: str, ref: str | None, at: str, most: int) -> Resolution:
        if ref:
            reached = self.places.reach(call.caller, ref, call.run, at)
            found = reached.citable.matches(reached.place, quote)
            places = [reached.place, Place.whole(reached.place.handle)]
        elif call.run:
            citable = call.run.citable()
            found, places = citable.everywhere(quote), [Place.whole(h) for h in citable.documents]
        else:
            raise MESSAGES.error("one_required", names="ref, run")
        hits = list(islice(found, _COUNTED_MATCHES))
        if not hits:
            near = nearest(places, quote)
            return Resolution(nearest=[{"ref": each.place.ref, "text": each.text} for each in near])
        matches: list[JsonObject] = [
            {"ref": hit.place.ref, "text": hit.exact.join(hit.surroundings()), **path_to(hit.place)}
            for hit in hits[:most]
        ]
        return _resolution(matches, matches_total=len(hits) if len(hits) > most else None)

    def _commands(
        self, call: Call, arguments: ResolveReference, lines: Sequence[str]
    ) -> list[Resolution]:
        if arguments.product is not None or arguments.build is not None:
            self.offers.require_knowledge(call.caller.user, "/product")
            try:
                lock = self.knowledge.lock(arguments.product, arguments.build)
            except HubError as error:
                raise error.placed("/build") from None
            return [
                _of_command(each, call.language) for each in self.knowledge.resolve(lock, lines)
            ]
        if call.run is None:
            raise MESSAGES.error("one_required", names="run, product + build")
        self.offers.require_knowledge(call.caller.user, "/run")
        return [
            _of_command(each, call.language)
            for each in self.queries.resolve(call.run.inputs.lock, lines)
        ]

    def _of_record(self, call: Call, ref: str) -> JsonObject:
        reference = Reference.parse(ref)
        digest, run = self.runs.with_result(call.caller.user, reference.digest, "/ref")
        call.require_reach(run.id, digest)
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
        is_long = size_of(match) >= call.answer_bytes - AROUND_A_PAGE
        return match | ({"rest": short_ref(Scheme.RECORD, digest)} if is_long else {})


def _text_that_fits(place: Place, room: int) -> JsonObject:
    characters = room
    while (size := size_of(found := text_at(place, characters))) > room and characters:
        characters = min(characters * room // size, characters * 9 // 10)
    return found


def _resolution(matches: list[JsonObject], matches_total: int | None = None) -> Resolution:
    return Resolution(
        status="unresolved" if not matches else "resolved" if len(matches) == 1 else "ambiguous",
        matches=matches,
        matches_total=matches_total,
    )


def _of_command(answer: CommandAnswer, language: Language) -> Resolution:
    always = answer.model_dump(mode="json", include={"status", "reason", "signatures"})
    more = answer.model_dump(mode="json", exclude={"text", "ref"}, exclude_defaults=True)
    if answer.message:
        more["message"] = answer.message.to(language)
    definition: JsonObject = {"ref": answer.ref, "text": "\n".join(answer.signatures)}
    found = _resolution([definition] if answer.ref else [])
    found.command = always | more
    return found
