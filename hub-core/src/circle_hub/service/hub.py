"""The service behind every door."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

from circle_hub_contracts import Code, HubError, JsonObject, Language

from .. import telemetry
from ..connectors import Connectors, Fetched
from ..devices import Lab
from ..knowledge import Knowledge
from ..packs import Packs
from ..records import OPERATOR, Accounts, Clock, Store, sha256, system_clock
from ..references import Documents, Search
from ..runs import Caller, Engine, Shelf, update_indexes
from ..settings import ANSWER_BYTES, Settings
from ..wording import MESSAGES
from . import call_log
from .arguments import checked, encoded
from .calls import Call, Door, problem_json
from .paging import size_of
from .shared_keys import hold_to_shared_keys
from .shortening import fitted, keep_rest
from .tools import TOOLS, Tool

log = logging.getLogger(__name__)

_BYTES_FOR_REST = 100


@dataclass(frozen=True, slots=True)
class Answer:
    body: JsonObject
    is_error: bool


class _ObservedConnectors(Connectors):
    def fetch(self, external_id: str) -> Fetched:
        resource = self.resources.named(external_id.strip().partition(":")[0])
        with telemetry.RESOURCE_READ.observed(resource.name):
            return super().fetch(external_id)

    def texts(self, name: str, wanted: Sequence[str]) -> dict[str, str]:
        with telemetry.RESOURCE_READ.observed(self.resources.named(name).name):
            return super().texts(name, wanted)


class Hub:
    def __init__(self, settings: Settings, clock: Clock = system_clock) -> None:
        self.settings = settings
        packs = Packs(settings)  # First: it refuses a data directory that workers could read.
        store = Store(settings, clock)
        try:
            update_indexes(store)
        except HubError:  # The Hub must still open, so that `verify` can name the damage.
            log.exception("The indexes could not be brought up to date")
        packs.share_through(store)
        documents, connectors = Documents(store, packs), _ObservedConnectors(store, packs)
        if store.bucket:
            hold_to_shared_keys(store, connectors.vault)
        if settings.otlp_url:
            telemetry.export_to(settings.otlp_url)
        accounts, knowledge = Accounts(store), Knowledge(store, packs, documents, settings)
        self.engine = Engine(
            store=store,
            accounts=accounts,
            packs=packs,
            documents=documents,
            search=Search(store),
            knowledge=knowledge,
            connectors=connectors,
            lab=Lab(store, accounts, packs, knowledge, connectors),
            shelf=Shelf(store),
        )

    def local_caller(self, name: str | None = None, language: Language | None = None) -> Caller:
        """Who has the data directory may act as any user, but for a disabled one."""
        user = self.engine.accounts.named(name or OPERATOR)
        if user.disabled:
            raise MESSAGES.error("user_disabled", name=user.name)
        return Caller(user, language or self.settings.lang)

    def call(self, name: str, arguments: Mapping[str, Any], door: Door) -> Answer:
        """One tool call. Whatever goes wrong is in the answer's `errors`."""
        tool = TOOLS.get(name)

        def answer(call: Call) -> JsonObject:
            if tool is None:
                nearest = get_close_matches(name[:100], TOOLS, n=1, cutoff=0)[0]
                raise MESSAGES.error("tool_unknown", nearest=nearest, known=", ".join(TOOLS))
            call.take(checked(tool.schema, arguments, self.settings.limit))
            return tool.answer(call)

        return self.logged(tool, arguments, door, answer)

    def logged(
        self,
        tool: Tool | None,
        arguments: Mapping[str, Any],
        door: Door,
        answer: Callable[[Call], JsonObject],
    ) -> Answer:
        call = Call(self.engine, door, door.caller, {})
        call.answer_bytes = door.answer_bytes or self.settings.answer_bytes
        with telemetry.TOOL_CALL.observed(
            tool.name if tool else "unknown", door.traceparent
        ) as seen:
            trace_id = seen.trace_id or call_log.trace_id(door.traceparent)
            body = self._answered(tool, arguments, call, answer, trace_id)
            codes, is_error = _codes(body), _is_error(tool, body)
            seen.error = codes[0] if body["errors"] else None
            seen.span.set_attributes(
                {"user.id": door.caller.user.id, "circle_hub.codes": [*map(str, codes)]}
                | ({"circle_hub.run": call.run.id} if call.run else {})
            )
        return Answer(_within_size(tool, call, body, is_error), is_error)

    def _answered(
        self,
        tool: Tool | None,
        arguments: Mapping[str, Any],
        call: Call,
        answer: Callable[[Call], JsonObject],
        trace_id: str,
    ) -> JsonObject:
        started, sent, reason = time.perf_counter(), b"", None
        try:
            sent = encoded(arguments, self.settings.limit)
            body = answer(call)
            body.setdefault("errors", [])
        except HubError as error:
            body, reason = _failed(tool, call, error), error.reason
        except Exception:
            log.exception("The call with the trace id %s failed", trace_id)
            body = _failed(tool, call, MESSAGES.error("internal_error", trace_id=trace_id))
        if call.served and (body["errors"] or size_of(body) >= call.answer_bytes):
            call.served = None  # Only what reaches the client whole counts as read.
        codes = _codes(body)
        logged = call_log.LoggedCall(
            user=call.caller.user.name,
            tool=tool.name if tool else "unknown",
            trace_id=trace_id,
            session=call.session,
            run=call.run.id if call.run else None,
            arguments_digest=sha256(sent),
            arguments_bytes=len(sent),
            codes=codes,
            reason=reason,
            duration_ms=round((time.perf_counter() - started) * 1000, 2),
            served=call.served,
        )
        try:
            call_log.keep(self.engine.store, call.caller, logged)
        except HubError as error:
            body = _failed(tool, call, error)
        return body

    def close(self) -> None:
        self.engine.background.finish()
        self.engine.connectors.close()
        self.engine.packs.close()
        self.engine.store.close()


def _failed(tool: Tool | None, call: Call, error: HubError) -> JsonObject:
    errors = [problem_json(problem, call.language) for problem in error.problems]
    try:
        empty = tool.empty(call) if tool else {}
    except HubError:  # Saying how the run stands needs the storage, which may be what failed.
        empty = tool.empty(replace(call, run=None)) if tool else {}
    return empty | {"errors": [*errors]}


def _within_size(tool: Tool | None, call: Call, body: JsonObject, is_error: bool) -> JsonObject:
    # A client that takes long answers may still cut an error.
    limit = ANSWER_BYTES if is_error else call.answer_bytes
    if size_of(body) < limit:
        return body
    cut = fitted(body, ("errors", *(tool.lists if tool else ())), limit - _BYTES_FOR_REST)
    try:
        return cut | {"rest": keep_rest(call, body, cut)}
    except HubError:  # The call has had its effect, so it is answered though the storage fails.
        log.exception("The rest of an answer could not be kept")
        return cut | {"rest": None}


def _codes(body: Any) -> tuple[str, ...]:
    return tuple(
        dict.fromkeys(each["code"] for each in (*body["errors"], *body.get("violations", ())))
    )


def _is_error(tool: Tool | None, body: Any) -> bool:
    """A call that was malformed, or a submission or an upload that was not accepted."""
    if tool and tool.name in ("submit_result", "upload_file"):
        return bool(body["errors"]) or body.get("accepted") is False
    malformed = (Code.INVALID_ARGUMENT, Code.INTERNAL_ERROR)
    return any(each["code"] in malformed for each in body["errors"])
