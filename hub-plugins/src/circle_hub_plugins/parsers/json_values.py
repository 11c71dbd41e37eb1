"""JSON text to values that can be stored."""

import json
import re
from collections.abc import Callable
from typing import Any

from .original import Original

_SUSPECT_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")
_ESCAPE = re.compile(
    r"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(?P<nul>u0000)|(?P<lone>ud[89a-f]\w\w))", re.IGNORECASE
)


def load_json(
    text: str, original: Original, convert: Callable[[dict[str, Any]], object] | None = None
) -> Any:
    """Parse JSON, keeping numbers as written.

    NULs are removed, and lone surrogates become U+FFFD.
    Each object is replaced by what `convert` makes of it, as soon as it has been read.
    """
    original.check_piece_count(text.count("{") + text.count("["))
    original.check_piece_count(text.count(","), 40)
    if _SUSPECT_ESCAPE.search(text):
        text = _ESCAPE.sub(_storable, text)
    try:
        return json.loads(
            text,
            strict=False,
            object_hook=convert,
            parse_int=str,
            parse_float=str,
            parse_constant=str,
        )
    except json.JSONDecodeError as error:
        raise original.failed(
            "parse_syntax", kind="JSON", line=error.lineno, column=error.colno, cause=error.msg
        ) from None


def _storable(escape: re.Match[str]) -> str:
    if escape["nul"]:
        return ""
    return "\\ufffd" if escape["lone"] else escape[0]


def scalar_text(value: object) -> str:
    """A scalar as text; null and containers have none."""
    if isinstance(value, bool):
        return "true" if value else "false"
    return value if isinstance(value, str) else ""
