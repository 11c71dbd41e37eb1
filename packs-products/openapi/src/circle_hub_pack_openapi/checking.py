"""A request against one operation: its parameters, its body and its status."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from circle_hub_contracts import CommandReason as Reason

from .api import Body, Operation, Parameter, types_of
from .faults import Fault, first_refuting
from .routing import Route
from .values import Values
from .written import Content, Request, is_placeholder

_MAY_GIVE_VALUES = re.compile(r"[=\d{]|\.{3}|…|--|\bbody\b|请求体")


@dataclass(frozen=True)
class Checks:
    values: Values
    key_names: tuple[str, ...]

    def faults(self, request: Request, route: Route) -> list[Fault]:
        operation = route.operation
        faults = [
            *self.of_path(route),
            *self._of_query(request, operation),
            *self._of_headers(request, operation),
            *self._of_body(request.body, operation),
            *_of_status(request.statuses, operation),
        ]
        for subject in self.absent(request, operation):
            is_elsewhere = request.rest or any(is_placeholder(name) for name, _ in request.query)
            reason = Reason.PLACEHOLDER if is_elsewhere else Reason.MISSING_ARGUMENT
            faults.append(Fault.of(reason, subject, "not_shown" if is_elsewhere else "required"))
        if operation.unread:
            faults.append(
                Fault.of(Reason.CATALOG_INCOMPLETE, "", "unread_part", what=operation.unread)
            )
        if request.path.strip("/") and request.path.endswith("/") != operation.path.endswith("/"):
            faults.append(
                Fault.of(Reason.CATALOG_INCOMPLETE, "", "last_slash", path=operation.path)
            )
        if _MAY_GIVE_VALUES.search(request.rest):
            faults.append(
                Fault.of(Reason.TYPE_NOT_UNDERSTOOD, "", "rest_unread", rest=request.rest)
            )
        return faults

    def absent(self, request: Request, operation: Operation) -> list[str]:
        """The required parts that the request omits. Testers rarely write headers and cookies."""
        given = {_bare(name) for name, _ in request.query} | {name for name, _ in request.query}
        absent = [
            f"query {each.name}"
            for each in operation.parameters
            if each.place == "query" and each.required and each.name not in given
            if not self._is_object(each) and each.name not in self.key_names
        ]
        lacks_body = operation.body and operation.body.required and request.body is None
        return [*absent, "body"] if lacks_body else absent

    def of_path(self, route: Route) -> list[Fault]:
        schemas = {
            each.name: each.value for each in route.operation.parameters if each.place == "path"
        }
        faults = []
        for name, text in route.values.items():
            own = self.values.of_texts(f"path {name}", schemas.get(name, {}), [text])
            if first_refuting(own) and _stands_for_a_value(text, name):
                own = [Fault.of(Reason.PLACEHOLDER, f"path {name}", "placeholder")]
            faults += own
        return faults

    def _of_query(self, request: Request, operation: Operation) -> Iterator[Fault]:
        listed = {each.name: each for each in operation.parameters if each.place == "query"}
        fields = {
            name: schema
            for each in listed.values()
            for name, schema in self.values.flat(each.value)["properties"].items()
        }
        for name, texts in _grouped(request.query).items():
            subject, own = f"query {name}", listed.get(name) or listed.get(_bare(name))
            if own and own.name != name and self._is_object(own):
                field = name.partition("[")[2].removesuffix("]")
                schema = self.values.flat(own.value)["properties"].get(field, {})
                yield from self.values.of_texts(subject, schema, texts)
            elif own or name in fields:
                yield from self.values.of_texts(subject, own.value if own else fields[name], texts)
            elif name not in self.key_names:
                known = ", ".join(listed) or "-"
                yield Fault.of(
                    Reason.CATALOG_INCOMPLETE, subject, "parameter_unlisted", known=known
                )

    def _of_headers(self, request: Request, operation: Operation) -> Iterator[Fault]:
        given = _grouped(request.headers)
        for each in operation.parameters:
            if each.place == "header" and (texts := given.get(each.name.lower())):
                yield from self.values.of_texts(f"header {each.name}", each.value, texts)

    def _of_body(self, content: Content | None, operation: Operation) -> Iterator[Fault]:
        body = operation.body
        if content is None:
            return
        if body is None:
            yield Fault.of(Reason.CATALOG_INCOMPLETE, "body", "body_unlisted")
        elif content.kind == "json" and body.json_value is not None:
            yield from self.values.of_json("body", body.json_value, content.value, content.has_gaps)
            if content.has_gaps or _holds_a_placeholder(content.value):
                yield Fault.of(Reason.PLACEHOLDER, "body", "placeholder")
        elif content.kind == "form" and body.form is not None:
            yield from self._of_form(content, body)
        else:
            kinds = ", ".join(body.media_types) or "application/json"
            yield Fault.of(Reason.TYPE_NOT_UNDERSTOOD, "body", "body_unread", kinds=kinds)

    def _of_form(self, content: Content, body: Body) -> Iterator[Fault]:
        flat, given = self.values.flat(body.form or {}), _grouped(content.value)
        for name, texts in given.items():
            if name in flat["properties"] and not texts[0].startswith(("@", "<")):
                yield from self.values.of_texts(f"body.{name}", flat["properties"][name], texts)
        for name in flat["required"]:
            is_the_servers = self.values.flat(flat["properties"].get(name, {})).get("readOnly")
            if name not in (*given, *map(_bare, given)) and not is_the_servers:
                yield Fault.of(Reason.MISSING_ARGUMENT, f"body.{name}", "required")
        if "anyOf" in flat or "oneOf" in flat or not flat["properties"]:
            yield Fault.of(Reason.TYPE_NOT_UNDERSTOOD, "body", "unread", what="form")

    def _is_object(self, parameter: Parameter) -> bool:
        flat = self.values.flat(parameter.value)
        return "object" in types_of(flat) or bool(flat["properties"])


def _of_status(statuses: tuple[str, ...], operation: Operation) -> Iterator[Fault]:
    listed = operation.statuses
    if not statuses or any(is_same_status(own, each) for own in listed for each in statuses):
        return
    values = {"status": "/".join(statuses), "listed": ", ".join(listed).lower() or "-"}
    # Documents list their successes, but seldom every error.
    if all(each[0] == "2" for each in statuses) and any(
        each[0] in "23" for each in filter(None, listed)
    ):
        yield Fault.of(Reason.BAD_VALUE, "->", "success_unlisted", **values)
    else:
        yield Fault.of(Reason.CATALOG_INCOMPLETE, "->", "status_unlisted", **values)


def is_same_status(one: str, other: str) -> bool:
    return one == other or (one[:1] == other[:1] and "XX" in (one[1:], other[1:]))


def _stands_for_a_value(text: str, name: str) -> bool:
    """Whether the text is a placeholder for a number, like `id`, `PET_ID` or `不存在的ID`."""
    letters = re.sub(r"[^a-z]", "", text.lower())
    is_its_name = letters == re.sub(r"[^a-z]", "", name.lower()) or text.lower() in ("x", "n", "id")
    return (
        is_its_name
        or not text.isascii()
        or bool(re.search(r"[_-](id|ID)$|[a-z]I[dD]$|^\[.+\]$", text))
    )


def _holds_a_placeholder(value: Any) -> bool:
    waiting = [value]
    for each in waiting:
        if isinstance(each, dict | list):
            waiting += each.values() if isinstance(each, dict) else each
    return any(map(is_placeholder, waiting))


def _bare(name: str) -> str:
    return name.partition("[")[0]


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for name, value in pairs:
        grouped.setdefault(name, []).append(value)
    return grouped
