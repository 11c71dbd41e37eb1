"""One pack in one worker, confined as the Hub confines it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from types import NoneType
from typing import Any, get_args

from pydantic_core import to_json

from circle_hub_contracts import (
    Document,
    Fact,
    HubError,
    Items,
    JsonObject,
    Limits,
    Manifest,
    Needs,
    Projection,
    Role,
    RunContext,
    Source,
)

from ..host import Worker, WorkerError, candidates, plan_for
from ..worker import Description, Request, adapter, encode_argument, types_of

_DOCUMENT_ID = "0123456789abcdef"


@dataclass(frozen=True)
class _Settings:
    sandboxed: bool
    data: Path = Path("/")
    limit: Limits = field(default_factory=Limits)


class SandboxedPack:
    """Calls a pack's hooks in the sandbox, and re-raises their `HubError`s.

    A crash raises `WorkerError`, and its traceback is logged.
    """

    def __init__(self, name: str, sandboxed: bool = True) -> None:
        files = next((each.files for each in candidates() if each.name == name), None)
        if files is None or files.entry_point is None:
            raise LookupError(f"No pack {name!r} is installed; run the tests with tox or uv run.")
        self._plan, self._entry_point = plan_for(files, _Settings(sandboxed)), files.entry_point
        self._starter = ThreadPoolExecutor(1)
        self._worker: Worker | None = None
        self._description = self._start()

    @property
    def manifest(self) -> Manifest:
        return self._description.manifest

    def call(self, hook: str, /, **arguments: object) -> Any:
        """The hook's result. If that is `Needs`, call again with `answers`."""
        optional = (name for name, kind in types_of(hook).items() if NoneType in get_args(kind))
        offered = {"limits": self._plan.limits, **dict.fromkeys(optional), **arguments}
        names = tuple(name for name in self._description.hooks[hook] if name != "answers")
        values = [encode_argument(hook, name, offered[name]) for name in names]
        request = Request(action="call", subject=hook, arguments=names)
        result = self._converse(request, values, arguments.get("answers"))
        return (
            result
            if isinstance(result, Needs)
            else adapter(types_of(hook)["return"]).validate_json(result[0])
        )

    def project(
        self,
        task: str,
        name: str,
        content: str | bytes | Document,
        parameters: JsonObject | None = None,
    ) -> Projection:
        """Parse a file as the Hub would, or take a parsed one, and give it to `hub_project`."""
        run = _context(task, name, parameters).model_dump_json().encode()
        if isinstance(content, Document):
            request = Request(action="project", subject="hub_project")
            values = [run, content.model_dump_json().encode(), b""]
        else:
            request, values = Request(action="read", subject="hub_project"), [run, _bytes(content)]
        result = self._converse(request, values, None)
        if isinstance(result, Needs):
            raise LookupError(f"hub_project needs {sorted(result.queries)}; use the hub fixture.")
        return Projection.model_validate_json(result[-1])

    def parse(self, name: str, content: str | bytes) -> Document:
        """Parse a file by the pack's formats, or else by the built-in ones."""
        result = self._converse(Request(action="parse", subject=name), [_bytes(content)], None)
        assert not isinstance(result, Needs)
        return Document.model_validate_json(result[0])

    def apply_rules(self, task: str, items: Items) -> tuple[Fact, ...]:
        """What an extension's rules find in the items of the pack that it extends."""
        return tuple(self.call("hub_apply_rules", run=_context(task, "file", None), items=items))

    def close(self) -> None:
        if self._worker:
            self._worker.stop()
            self._worker = None

    def _start(self) -> Description:
        self._worker = Worker(self._plan, self._starter)
        request = Request(action="load", subject=self._entry_point)
        _, results = self._worker.exchange(request, (), self._plan.limits.pack_seconds)
        return Description.model_validate_json(results[0])

    def _converse(
        self, request: Request, values: Sequence[bytes], answers: object
    ) -> Needs | list[bytes]:
        if self._worker is None:
            self._start()
        assert self._worker is not None
        seconds = self._plan.limits.pack_seconds
        try:
            reply, results = self._worker.exchange(request, values, seconds)
            if reply.needs and answers:
                reply, results = self._worker.exchange(
                    Request(action="answer"), [to_json(answers)], seconds
                )
        except WorkerError:
            self.close()
            raise
        if reply.problems:
            raise HubError(*reply.problems)
        return reply.needs or results


def _context(task: str, name: str, parameters: JsonObject | None) -> RunContext:
    ref = f"src:{_DOCUMENT_ID}"
    target = Source(ref=ref, document_id=_DOCUMENT_ID, name=name, role=Role.SUBJECT)
    return RunContext(task=task, target=target, parameters=parameters or {})


def _bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content
