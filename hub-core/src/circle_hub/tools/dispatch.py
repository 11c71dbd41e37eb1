"""One tool call from start to end: its arguments, its answer within the size limit, and its log."""

import logging
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

from circle_hub_contracts import Code, HubError, JsonObject, RunState, cached_property

from .. import telemetry
from ..access import require_in_scope
from ..execution import Conclusions
from ..records import Store, sha256
from ..runs import Runs
from ..settings import ANSWER_BYTES
from ..wiring import wired
from ..wording import MESSAGES
from .answers import Answer, Receipt
from .arguments import checked, encoded
from .call_log import LoggedCall, log_call, trace_id_of
from .calls import Call, Channel
from .definitions import TOOLS, Tool
from .get_nodes import NodeReader
from .list_task_packs import TaskList
from .next_calls import NextCalls
from .paging import size_of
from .resolve_reference import ReferenceResolver
from .shortening import Remainders, fitted
from .start_run import RunDescriptions
from .submit_result import Receipts, error_of
from .upload_file import Uploads

log = logging.getLogger(__name__)

_BYTES_FOR_REST = 100


@dataclass(frozen=True, slots=True)
class ToolReply:
    """An answer as it is sent."""

    body: JsonObject
    is_error: bool


@wired
class Toolbox:
    store: Store
    runs: Runs
    conclusions: Conclusions
    remainders: Remainders
    next_calls: NextCalls
    task_list: TaskList
    uploads: Uploads
    descriptions: RunDescriptions
    node_reader: NodeReader
    reference_resolver: ReferenceResolver
    receipts: Receipts

    def call(self, name: str, arguments: Mapping[str, Any], channel: Channel) -> ToolReply:
        """One tool call. Whatever goes wrong is in the answer's `errors`."""
        tool = TOOLS.get(name)

        def answer(call: Call) -> Answer:
            if tool is None:
                nearest = get_close_matches(name[:100], TOOLS, n=1, cutoff=0)[0]
                raise MESSAGES.error("tool_unknown", nearest=nearest, known=", ".join(TOOLS))
            given = checked(tool.input_schema, arguments, self.store.settings.limit)
            session = call.caller.session or given.get("session", "").strip()
            call.caller = replace(call.caller, session=session or None)
            if scope := call.caller.scope:
                call.run = self.runs.get(call.caller.user, scope.run)
                require_in_scope(scope, call.run.inputs.task, call.run.target_ref, name, given)
            elif "run" in given:
                call.run = self.conclusions.settled(self.runs.get(call.caller.user, given["run"]))
            answer = self._handlers[name](call, tool.arguments.model_validate(given))
            return self._for_an_agent(call, answer) if scope else answer

        return self.logged(tool, arguments, channel, answer)

    def _for_an_agent(self, call: Call, answer: Answer) -> Answer:
        """Tell an agent to stop once its run has ended. The next run is for its runner to start."""
        assert call.run is not None
        if self.runs.index.row(call.caller.user, call.run.id, None).state is not RunState.OPEN:
            answer.next, answer.next_call = call.say("next_stop"), None
        return answer

    @cached_property
    def _handlers(self) -> dict[str, Callable[[Call, Any], Answer]]:
        return {
            "list_task_packs": self.task_list.list_task_packs,
            "upload_file": self.uploads.upload_file,
            "start_run": self.descriptions.start_run,
            "get_nodes": self.node_reader.get_nodes,
            "resolve_reference": self.reference_resolver.resolve_reference,
            "submit_result": self.receipts.submit_result,
        }

    def logged(
        self,
        tool: Tool | None,
        arguments: Mapping[str, Any],
        channel: Channel,
        answer: Callable[[Call], Answer],
    ) -> ToolReply:
        """Runs `answer` as a call of the tool: traced, logged, and kept within the size."""
        call = Call(channel, channel.caller)
        call.answer_bytes = channel.answer_bytes or self.store.settings.answer_bytes
        with telemetry.TOOL_CALL.observed(
            tool.name if tool else "unknown", channel.traceparent
        ) as seen:
            trace_id = seen.trace_id or trace_id_of(channel.traceparent)
            body = self._answered(tool, arguments, call, answer, trace_id)
            codes, is_error = _codes(body), _is_error(tool, body)
            seen.error = codes[0] if body["errors"] else None
            seen.span.set_attributes(
                {"user.id": channel.caller.user.id, "circle_hub.codes": [*map(str, codes)]}
                | ({"circle_hub.run": call.run.id} if call.run else {})
            )
        return ToolReply(self._within_size(tool, call, body, is_error), is_error)

    def _answered(
        self,
        tool: Tool | None,
        arguments: Mapping[str, Any],
        call: Call,
        answer: Callable[[Call], Answer],
        trace_id: str,
    ) -> JsonObject:
        started, sent, reason = time.perf_counter(), b"", None
        try:
            sent = encoded(arguments, self.store.settings.limit)
            body = answer(call).as_json()
        except HubError as error:
            body, reason = self._failed(tool, call, error, arguments if sent else {}), error.reason
        except Exception:
            log.exception("The call with the trace id %s failed", trace_id)
            body = self._failed(tool, call, MESSAGES.error("internal_error", trace_id=trace_id), {})
        if call.served and (body["errors"] or size_of(body) >= call.answer_bytes):
            call.served = None  # Only what reaches the client whole counts as read.
        codes = _codes(body)
        logged = LoggedCall(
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
            log_call(self.store, call.caller, logged)
        except HubError as error:
            body = self._failed(tool, call, error, {})
        return body

    def _failed(
        self, tool: Tool | None, call: Call, error: HubError, arguments: Mapping[str, Any]
    ) -> JsonObject:
        answer = tool.answer() if tool else Answer()
        with suppress(HubError):  # This needs the storage, which may be what failed.
            if call.run and isinstance(answer, Receipt):
                answer = self.receipts.unchanged(call.run, call.language)
            run, named = call.run, arguments.get("run")
            if call.caller.scope:
                run = self.runs.get(call.caller.user, call.caller.scope.run)
                run = run if run.state is RunState.OPEN else None
            elif run is None and isinstance(named, str):  # The other arguments were malformed.
                run = self.runs.get(call.caller.user, named)
            answer.next_call = self.next_calls.aside(run, call.session)
        if isinstance(answer, Receipt):
            answer.next = call.say("next_follow_fix")
        answer.errors = [error_of(problem, call.language) for problem in error.problems]
        return answer.as_json()

    def _within_size(
        self, tool: Tool | None, call: Call, body: JsonObject, is_error: bool
    ) -> JsonObject:
        # A client that takes long answers may still cut an error.
        limit = ANSWER_BYTES if is_error else call.answer_bytes
        if size_of(body) < limit:
            return body
        # Keep `next_call` intact, since a shortened call is useless. Only a huge query is cut.
        whole = {"next_call": body["next_call"]} if size_of(body["next_call"]) < limit // 2 else {}
        lists = ("errors", *(tool.lists if tool else ()))
        cut = fitted(body, lists, limit - _BYTES_FOR_REST - size_of(whole)) | whole
        try:
            return cut | {"rest": self.remainders.keep(call, body, cut)}
        except HubError:  # The call has taken effect, so answer it even if the storage fails.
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
