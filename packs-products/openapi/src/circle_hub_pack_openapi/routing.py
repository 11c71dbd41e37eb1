"""From a request's path to the operations that it may be for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from urllib.parse import unquote

from .api import Api, Operation, flattened, types_of
from .written import is_placeholder

_PARAMETER = re.compile(r"\{([^{}]*)\}")
_MAY_HOLD_SLASHES = re.compile(r"path|file|folder|dir|ref$|branch|key$|ur[il]$|[+*]", re.IGNORECASE)
_NEAREST = 5


class Template:
    def __init__(self, path: str) -> None:
        self.segments = [unquote(each) for each in re.split("[?#]", path)[0].strip("/").split("/")]
        self.names = [_PARAMETER.findall(each) for each in self.segments]
        self._literals = [_PARAMETER.split(each)[::2] for each in self.segments]
        self.shape = tuple("{}".join(each) for each in self._literals)
        self.vagueness = tuple(
            bool(names) + (shape == "{}")
            for names, shape in zip(self.names, self.shape, strict=True)
        )

    def match(self, segments: Sequence[str], *, guessing: bool = False) -> dict[str, str] | None:
        """The parameters' values. With `guessing`, a placeholder may stand for a fixed word too."""
        if len(segments) != len(self.segments):
            return None
        values: dict[str, str] = {}
        for given, names, literals in zip(segments, self.names, self._literals, strict=True):
            found = _between(literals, given) if names else [] if given == literals[0] else None
            if found is None and not (guessing and is_placeholder(given)):
                return None
            values |= zip(names, found or [given] * len(names), strict=True)
        return values


def _between(literals: list[str], text: str) -> list[str] | None:
    """The non-empty texts between the literals. Earlier ones match as much as they can."""
    first, *inner, last = literals
    if not (text.startswith(first) and text.endswith(last)):
        return None
    text, values = text[len(first) : len(text) - len(last)], []
    for literal in reversed(inner):
        at = text.rfind(literal, 1, len(text) - 1)
        if at < 0:
            return None
        values.append(text[at + len(literal) :])
        text = text[:at]
    return [text, *reversed(values)] if text else None


@dataclass(frozen=True, slots=True)
class Route:
    operation: Operation
    template: Template
    values: dict[str, str]


class Router:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._all = [(each, Template(each.path)) for each in api.operations]
        self._by_length: dict[int, list[tuple[Operation, Template]]] = {}
        for pair in sorted(self._all, key=lambda pair: pair[1].vagueness):
            self._by_length.setdefault(len(pair[1].segments), []).append(pair)
        self._bases = {base: Template(base) for each in api.operations for base in each.bases}
        self._unread = [*map(Template, api.unread_paths)]
        self._leading_on = {t.shape[:n] for _, t in self._all for n in range(1, len(t.shape))}

    @property
    def has_bases(self) -> bool:
        return bool(self._bases)

    def readings(self, segments: list[str]) -> list[tuple[str | None, list[str]]]:
        """The path after each base path that it begins with, and then as it is."""
        found: list[tuple[str | None, list[str]]] = [
            (base, segments[len(each.segments) :] or [""])
            for base, each in self._bases.items()
            if each.match(segments[: len(each.segments)]) is not None
        ]
        return [*sorted(found, key=lambda each: len(each[1])), (None, segments)]

    def routes(self, segments: list[str], *, guessing: bool = False) -> list[Route]:
        """The matching routes of any method. Fixed words rank before parameters."""
        return [
            Route(operation, template, values)
            for base, rest in self.readings(segments)
            for operation, template in self._by_length.get(len(rest), ())
            if (values := template.match(rest, guessing=guessing)) is not None
            and (base is None or base in operation.bases)
        ]

    def with_open_end(self, segments: list[str]) -> Iterator[Route]:
        """The routes whose last parameter is free text, and may hold the remaining segments.

        If longer paths continue after a parameter, it is one segment unless its name says
        otherwise.
        """
        for length in range(min(len(segments) - 1, 40), 0, -1):
            for route in self.routes(segments[:length]):
                if route.template.shape[-1] == "{}" and self._is_free_text(route):
                    is_last = route.template.shape not in self._leading_on
                    if is_last or _MAY_HOLD_SLASHES.search(route.template.names[-1][0]):
                        yield route

    def is_unread(self, segments: list[str]) -> bool:
        readings = self.readings(segments)
        return any(each.match(rest) is not None for each in self._unread for _, rest in readings)

    def nearest(self, method: str, segments: list[str]) -> tuple[str, ...]:
        """The paths whose fixed words are most like the request's; with its method, if any."""
        rest = self.readings(segments)[0][1]
        names = {}
        for length in (len(rest) - 1, len(rest) + 1, len(rest)):
            for operation, template in self._by_length.get(length, ()):
                if operation.method == method or template.shape not in names:
                    names[template.shape] = operation.name, template
        scored = []
        for name, template in names.values():
            fixed = [
                (own, at) for at, own in enumerate(template.segments) if not template.names[at]
            ]
            hits = [_likeness(own, rest[at]) if at < len(rest) else 0 for own, at in fixed]
            misses = len(hits) - sum(hits) + abs(len(template.segments) - len(rest))
            if sum(hits) and misses <= 1.5:
                scored.append((misses - sum(hits) / 2, name))
        return tuple(name for _, name in sorted(scored)[:_NEAREST])

    def _is_free_text(self, route: Route) -> bool:
        name = route.template.names[-1][0]
        own = (
            each for each in route.operation.parameters if (each.place, each.name) == ("path", name)
        )
        flat = flattened(next((each.value for each in own), {}), self._api.schemas)
        is_narrow = "enum" in flat or flat.get("format") in ("uuid", "date", "date-time")
        return types_of(flat) in ([], ["string"]) and not is_narrow


@lru_cache(maxsize=10_000)
def _likeness(own: str, given: str) -> float:
    if own == given:
        return 1
    return 0.75 if get_close_matches(given.lower()[:100], [own.lower()], 1, 0.7) else 0
