"""A request's body, from JSON that may be sketched or typed loosely."""

import json
import re
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import parse_qsl

_VARIABLE = r"\{\{[^{}]*\}\}|\$\{[^{}]*\}|\$\([^()]*\)|\$[A-Za-z_]\w*"
_ELLIPSIS = r"\.{3}|…+"
_PLACEHOLDER = re.compile(
    rf"{_VARIABLE}|{_ELLIPSIS}|^[<＜《][^<>]+[>＞》]$|\{{[^\W\d][\w .-]*\}}|^:[A-Za-z_]\w*$"
    r"|^(?i:x{3,})$|^\*$|^%[sd]$"
)
_STRING = r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|[“”][^“”]*+[“”]|[‘’][^‘’]*+[‘’]"""
_BRACKETS = re.compile(rf"{_STRING}|[][{{}}]", re.DOTALL)
_TOKEN = re.compile(
    rf"(?P<string>{_STRING})|(?P<gap>{_ELLIPSIS})"
    rf"|(?P<variable>{_VARIABLE}|<[^<>]*>|\{{[^\W\d][\w.-]*\}})"
    r"|(?P<mark>[][{}:,：，])|(?P<word>[^][{}:,：，\s]+)",
    re.DOTALL,
)
_LITERALS = {"True": "true", "False": "false", "None": "null"}
_JSON_WORD = re.compile(r"true|false|null|-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?")
_FORM = re.compile(r"[\w.\[\]%-]+=.*", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Content:
    kind: Literal["json", "form", "unread"]
    value: Any = None
    """The parsed body. For a form, its name-value pairs."""
    has_gaps: bool = False
    """Whether an ellipsis shows that members were left out."""


def is_placeholder(value: object) -> bool:
    return isinstance(value, str) and _PLACEHOLDER.search(value) is not None


def end_of_json(text: str, start: int) -> int:
    """Where the bracket at `start` is closed, or else the end of the text."""
    depth = 0
    for token in _BRACKETS.finditer(text, start):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth == 0:
            return token.end()
    return len(text)


def content_of(text: str) -> Content:
    text = text.strip()
    if _FORM.fullmatch(text):
        return Content("form", parse_qsl(text, keep_blank_values=True))
    try:
        try:
            return Content("json", json.loads(text, strict=False, parse_constant=str))
        except ValueError:
            return _loosely(text) if text.startswith(("{", "[")) else Content("unread")
    except (ValueError, RecursionError):
        return Content("unread")


def _loosely(text: str) -> Content:
    """Parse loose JSON: other quotes, bare keys, a trailing comma, ellipses and variables."""
    tokens = list(_TOKEN.finditer(text))
    pieces: list[str] = []
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        piece = _as_json(token, is_key=following is not None and following[0] in ":：")
        if token.lastgroup == "gap" and pieces[-1:] != [":"]:
            continue
        if piece in ",]}" and pieces[-1:] == [","]:
            pieces.pop()
        if piece != "," or pieces[-1] not in "[{":
            pieces.append(piece)
    has_gaps = any(token.lastgroup == "gap" for token in tokens)
    return Content("json", json.loads(" ".join(pieces), strict=False), has_gaps)


def _as_json(token: re.Match[str], is_key: bool) -> str:
    text = token[0]
    if token.lastgroup == "string":
        return text if text[0] == '"' else json.dumps(text[1:-1].replace("\\'", "'"))
    if token.lastgroup == "mark":
        return {"：": ":", "，": ","}.get(text, text)
    if is_key:
        return json.dumps(text)
    word = _LITERALS.get(text, text)
    # A bare word may be a value, or the name of one.
    return word if _JSON_WORD.fullmatch(word) else json.dumps(f"<{text.strip('<>')}>")
