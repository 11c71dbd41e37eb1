"""A worker's main loop: confine itself, then answer requests until the Hub closes the pipe."""

import gc
import os
import select
import sys
import traceback
from collections.abc import Callable, Generator, Iterable

from pydantic_core import PydanticSerializationError, from_json

from circle_hub_contracts import Checked, Document, HubError, Needs, Projection, RunContext

from ..hook_calls import WrongShapeError
from .confine import confine
from .loaded import Conversation, Loaded
from .wire import Cause, Description, Frames, Plan, Reply, Request, frame

_CHUNK = 1 << 20
_LONGEST_DETAIL = 400
_LONGEST_TRACEBACK = 20_000


def serve(
    import_from: Callable[[Iterable[str], dict[str, str]], None], reply_descriptor: int
) -> None:
    # Move the requests to another descriptor, so that a pack finds standard input empty.
    requests = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    _prepare_until_asked(requests)
    if (first := _receive(requests)) is None:
        return
    plan = Plan.model_validate_json(first[0])
    import_from(plan.site_folders, plan.modules)
    with os.fdopen(reply_descriptor, "wb") as replies:

        def send(pieces: list[bytes]) -> None:
            replies.writelines(pieces)
            replies.flush()

        try:
            confine(plan)
        except Exception as error:
            send(frame(_failure("unconfined", error)))
            return
        sys.dont_write_bytecode = True
        send(frame(Reply()))
        responder = _Responder(Loaded(plan.limits))
        while parts := _receive(requests):
            send(responder.respond(Request.model_validate_json(parts.pop(0)), parts))
            gc.enable()


def _prepare_until_asked(requests: int) -> None:
    """A spare worker has time to build the validators that its first calls will need."""
    for shape in (Plan, Request, Reply, Description, RunContext, Document, Projection, Checked):
        if select.select([requests], [], [], 0)[0]:
            return
        shape.model_rebuild()


def _receive(descriptor: int) -> list[bytes] | None:
    frames = Frames()
    while chunk := os.read(descriptor, _CHUNK):
        if parts := frames.feed(chunk):
            return parts
    return None


class _Responder:
    def __init__(self, loaded: Loaded) -> None:
        self._loaded = loaded
        self._waiting: Conversation | None = None

    def respond(self, request: Request, values: list[bytes]) -> list[bytes]:
        try:
            step = self._step(request, values)
            return frame(Reply(needs=step)) if isinstance(step, Needs) else frame(Reply(), step)
        except HubError as error:
            return frame(Reply(problems=error.problems) if error.problems else _raised(error))
        except MemoryError:
            # The reply is sent below, after the stack frames that hold the memory are released.
            pass
        except BaseException as error:
            return frame(_raised(error))
        return frame(Reply(failure="memory"))

    def _step(self, request: Request, values: list[bytes]) -> Needs | list[bytes]:
        waiting, self._waiting = self._waiting, None
        if request.action in ("parse", "read", "project", "members", "folder"):
            # With collection on, ten times the nodes take fourteen times as long.
            gc.disable()
        answers = None
        match request.action:
            case "load":
                description = self._loaded.load(request.subject)
                gc.freeze()  # What is imported lives on, so the collector need not scan it.
                return description
            case "parse":
                return self._loaded.parse(request.subject, *values)
            case "read":
                waiting = self._loaded.read(*values)
            case "project":
                waiting = self._loaded.project(*values)
            case "members":
                return self._loaded.members(*values)
            case "folder":
                waiting = self._loaded.folder(*values)
            case "call":
                sent = dict(zip(request.arguments, values, strict=True))
                waiting = self._loaded.call(request.subject, sent)
            case "answer":
                answers = from_json(values[0])
        assert isinstance(waiting, Generator)
        values.clear()  # They may be large, and the conversation has what it still needs.
        try:
            needs = next(waiting) if answers is None else waiting.send(answers)
        except StopIteration as done:
            return list(done.value)
        self._waiting = waiting
        return needs


def _raised(error: BaseException) -> Reply:
    is_shape = isinstance(error, WrongShapeError | PydanticSerializationError)
    return _failure("shape" if is_shape else "raised", error)


def _failure(cause: Cause, error: BaseException) -> Reply:
    name = "" if isinstance(error, WrongShapeError) else f"{type(error).__name__}: "
    return Reply(
        failure=cause,
        detail=_printable(f"{name}{error}"[:_LONGEST_DETAIL]),
        traceback=_printable("".join(traceback.format_exception(error))[-_LONGEST_TRACEBACK:]),
    )


def _printable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
