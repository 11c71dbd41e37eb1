"""A request, and the parts of its URL."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote

from .bodies import Content

ORIGIN = (
    r"(?:https?://[^/\s?`'\"]+|\{\{[^{}]+\}\}|\$?\{[^{}/]+\}|\$\w+|<[^<>/]+>"
    r"|localhost(?::\d+)?|[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){1,9}(?::\d+)?)(?::\$?\{+\w+\}+)?"
)
_URL = re.compile(rf"(?P<origin>{ORIGIN})?(?P<path>[^?#]*)(?:\?(?P<query>[^#]*))?", re.I | re.S)


@dataclass(frozen=True, slots=True)
class Request:
    text: str
    """The request's text, without the surrounding words and without its status."""
    method: str
    url: str
    body: Content | None = None
    headers: tuple[tuple[str, str], ...] = ()
    statuses: tuple[str, ...] = ()
    """The expected statuses, such as `201` or `4XX`. Any one of them will do."""
    rest: str = ""
    """The words after the request, which may describe more of it."""
    outcome: str = ""
    """What the text says should then happen."""
    is_clear: bool = True
    """False where it may be prose, such as "delete /tmp/a"."""

    @property
    def origin(self) -> str:
        return self._part("origin")

    @property
    def path(self) -> str:
        return self._part("path")

    @property
    def segments(self) -> list[str]:
        return [unquote(each) for each in self.path.strip("/").split("/")]

    @property
    def query(self) -> list[tuple[str, str]]:
        return parse_qsl(self._part("query"), keep_blank_values=True)

    def _part(self, name: str) -> str:
        parts = _URL.match(self.url)
        return (parts[name] if parts else "") or ""
