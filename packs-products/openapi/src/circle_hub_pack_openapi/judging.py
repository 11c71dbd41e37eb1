"""Judges a request as valid, invalid or unknown by the document. The server may differ."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from circle_hub_contracts import CommandAnswer, CommandStatus
from circle_hub_contracts import CommandReason as Reason

from .api import METHODS, Api, Operation
from .checking import Checks, is_same_status
from .faults import Fault, first_refuting
from .routing import Route, Router
from .signatures import Signatures
from .values import Values
from .written import Request, is_placeholder, read_requests

_OWN_MACHINE = ("localhost", "127.0.0.1")
_A_BASE_PATH = re.compile(r"api|rest|v\d+(\.\d+)?")
_MOST_SIGNATURES = 40


class Judge:
    def __init__(self, api: Api) -> None:
        self._hosts = (*api.hosts, *_OWN_MACHINE)
        self._router = Router(api)
        self._checks = Checks(Values(api.schemas), api.key_names)
        self._signatures = Signatures(api.schemas)
        self._usages: dict[str, dict[str, str]] = {}

    def answer(self, line: str) -> CommandAnswer:
        """Of several requests in one line, the worst counts."""
        answers = [self._of_request(line, each) for each in read_requests(line)]
        if not answers:
            return _answer(line, Fault.of(Reason.TYPE_NOT_UNDERSTOOD, "", "no_request"))
        worst_first = (CommandStatus.INVALID, CommandStatus.UNKNOWN, CommandStatus.VALID)
        return min(answers, key=lambda each: worst_first.index(each.status))

    def route_of(self, request: Request) -> Route | None:
        """Of the paths with its method, the most specific whose parameters fit."""
        routes = self._router.routes(request.segments)
        own = [each for each in routes if each.operation.method == request.method]
        fitting = [
            each for each in own if own[1:] and not first_refuting(self._checks.of_path(each))
        ]
        # Two documents may describe one path.
        equals = [e for e in fitting if e.template.vagueness == fitting[0].template.vagueness]
        passing = (
            e for e in equals if equals[1:] and not first_refuting(self._checks.faults(request, e))
        )
        return next(passing, next(iter(fitting or own), None))

    def absent(self, request: Request) -> list[str]:
        route = self.route_of(request)
        return self._checks.absent(request, route.operation) if route else []

    def _of_request(self, line: str, request: Request) -> CommandAnswer:
        if (route := self.route_of(request)) is None:
            return self._without_route(line, request)
        faults = self._checks.faults(request, route)
        fault = first_refuting(faults) or next(iter(faults), None)
        operation = route.operation
        signatures = self._shown(request, operation, fault)
        return _answer(line, fault, command=operation.name, signatures=signatures)

    def _without_route(self, line: str, request: Request) -> CommandAnswer:
        router, segments, method = self._router, request.segments, request.method
        if method not in METHODS:
            return _answer(line, Fault.of(Reason.TYPE_NOT_UNDERSTOOD, "", "no_request"))
        routes = router.routes(segments)
        names = tuple(
            each.operation.name
            for each in routes
            if each.template.shape == routes[0].template.shape
        )
        nearest = names or router.nearest(method, segments)
        is_cut_short = any(each in segments[-1] for each in ("...", "…", "*"))
        guessed = (each.operation.method for each in router.routes(segments, guessing=True))
        # A variable that begins a path may hold a base path of any length.
        is_after_one = is_placeholder(segments[0]) and bool(router.routes(segments[1:] or [""]))
        if is_cut_short or is_after_one or method in guessed:
            return _answer(
                line, Fault.of(Reason.PLACEHOLDER, "", "path_placeholder"), nearest=nearest
            )
        open_ended = list(router.with_open_end(segments))
        if route := next((each for each in open_ended if each.operation.method == method), None):
            subject = f"path {route.template.names[-1][0]}"
            fault = Fault.of(Reason.CATALOG_INCOMPLETE, subject, "open_end")
            return _answer(line, fault, nearest=(route.operation.name,))
        if doubt := self._doubt(request, bool(routes or open_ended)):
            return _answer(
                line, Fault.of(Reason.CATALOG_INCOMPLETE, "", doubt, method=method), nearest=nearest
            )
        methods = ", ".join(name.partition(" ")[0] for name in names)
        fault = Fault.of(
            Reason.NO_SUCH_COMMAND,
            "",
            "no_method" if names else "no_path",
            path=request.path,
            methods=methods,
        )
        return _answer(line, fault, nearest=nearest)

    def _doubt(self, request: Request, has_the_path: bool) -> str | None:
        """Why a request that the document lacks may be right all the same."""
        router, segments = self._router, request.segments
        if router.is_unread(segments):
            return "path_unread"
        if has_the_path:
            return "method_implied" if request.method in ("HEAD", "OPTIONS") else None
        if router.readings(segments)[0][0] is not None:
            return None
        host = re.sub(r"^\w+://|:\d+$", "", request.origin).lower()
        if host and not is_placeholder(host) and (router.has_bases or host not in self._hosts):
            return "other_server"
        for count in () if router.has_bases else (1, 2):
            is_a_base = all(map(_A_BASE_PATH.fullmatch, segments[:count]))
            if is_a_base and segments[count:] and router.routes(segments[count:]):
                return "other_base"
        return None

    def _shown(
        self, request: Request, operation: Operation, fault: Fault | None
    ) -> tuple[str, ...]:
        """The lines to show: those about the fault, or else about what the request uses."""
        if operation.name not in self._usages:
            lines = self._signatures.of_request(operation)
            self._usages[operation.name] = {e.subject or "": f"{operation.name} {e}" for e in lines}
        usages = self._usages[operation.name]
        if fault and fault.status is CommandStatus.INVALID:
            subject = fault.subject.removesuffix("[]")
            own = [
                each
                for each in usages
                if f"{each} ".startswith((f"{subject} ", f"{subject}.", f"{subject}["))
            ]
        else:
            used = {f"query {name}" for name, _ in request.query} | {*_subjects(request)}
            statuses = (
                s for s in operation.statuses for e in request.statuses if is_same_status(s, e)
            )
            used |= {f"-> {each}" for each in statuses}
            own = [each for each in usages if each in used or each.startswith("path ")]
        return tuple(usages[each] for each in islice(own, _MOST_SIGNATURES)) or (operation.name,)


def _subjects(request: Request) -> Iterator[str]:
    if request.body:
        value = request.body.value
        waiting: list[tuple[str, Any]] = [
            ("body", dict(value) if request.body.kind == "form" else value)
        ]
        for subject, each in waiting:
            yield subject
            if isinstance(each, dict):
                waiting += [(f"{subject}.{name}", inner) for name, inner in each.items()]
            elif isinstance(each, list):
                waiting += [(f"{subject}[]", inner) for inner in each]


def _answer(line: str, fault: Fault | None, **more: Any) -> CommandAnswer:
    if fault is None:
        return CommandAnswer(text=line, status=CommandStatus.VALID, **more)
    return CommandAnswer(
        text=line,
        status=fault.status,
        reason=fault.reason,
        argument=fault.argument,
        message=fault.message,
        **more,
    )
