"""References, which name immutable bytes and a place in them."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Self
from urllib.parse import quote, unquote

from .limits import MESSAGES

SHORT_DIGEST = 16
SELECTORS = ("node", "path", "row", "page", "lines", "ptr", "entry")

_REFERENCE = re.compile(r"(src|tree|rec):([0-9a-fA-F]{16,64})(?:#(.*))?", re.DOTALL)
_NEEDS_NO_ESCAPE = re.compile(r"[\w.~/-]*", re.ASCII)


class Scheme(StrEnum):
    SOURCE = "src"
    TREE = "tree"
    RECORD = "rec"


_SCHEMES = frozenset(Scheme)


def selector(name: str, value: str) -> str:
    """One selector, with its value percent-encoded."""
    return f"{name}={value if _NEEDS_NO_ESCAPE.fullmatch(value) else quote(value)}"


@dataclass(frozen=True, slots=True)
class Reference:
    scheme: Scheme
    digest: str
    """The first 16 or more hex digits of a SHA-256."""
    selectors: tuple[tuple[str, str], ...] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _REFERENCE.fullmatch(text.strip())
        parts = [part.partition("=") for part in match[3].split("&")] if match and match[3] else []
        if not match or any(name not in SELECTORS or not sign for name, sign, _ in parts):
            raise MESSAGES.error("reference_malformed", text=text[:200])
        selectors = tuple((name, unquote(value)) for name, _, value in parts)
        return cls(Scheme(match[1]), match[2].lower(), selectors)

    @staticmethod
    def is_meant(text: str) -> bool:
        """Whether the text is meant as a reference, rather than as an external id."""
        return text.strip().partition(":")[0] in _SCHEMES

    def __str__(self) -> str:
        place = "&".join(selector(name, value) for name, value in self.selectors)
        return at_place(f"{self.scheme}:{self.digest}", place)


def short_ref(scheme: Scheme, digest: str) -> str:
    """The short form of a reference. Agents are given this one, to save tokens."""
    return f"{scheme}:{digest[:SHORT_DIGEST]}"


def at_place(ref: str, place: str) -> str:
    """A reference, narrowed by more selectors."""
    return f"{ref}{'&' if '#' in ref else '#'}{place}" if place else ref
