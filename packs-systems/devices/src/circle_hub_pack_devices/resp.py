"""RESP 2. Each word goes with its length, so nothing in an argument can begin another command."""

import re

from circle_hub_contracts import Output

from .wording import MESSAGES

LOGIN = (
    "*3\r\n$4\r\nAUTH\r\n${username_length}\r\n{username}\r\n${password_length}\r\n{password}\r\n"
)

_DOUBLE, _SINGLE = rb'"((?:\\.|[^"\\])*+)"', rb"'((?:\\'|[^'])*+)'"
_WORD = re.compile(rb" *+([^ \"']*+)(?:%s|%s)?(?: ++|\Z)" % (_DOUBLE, _SINGLE), re.DOTALL)
_ESCAPE = re.compile(rb"\\(?:x([0-9a-fA-F]{2})|(.))", re.DOTALL)
_ESCAPED = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"b": b"\b", b"a": b"\a"}
_LENGTH = re.compile(rb"-1|\d{1,10}")


def words_of(line: str) -> list[bytes]:
    """Quotes and escapes are those of the servers' own command-line client."""
    data, at, words = line.strip(" ").encode(), 0, []
    while at < len(data):
        if not (found := _WORD.match(data, at)):
            raise MESSAGES.error("quotes_unbalanced", line=line[:200])
        bare, double, single = found.groups(b"")
        words.append(bare + _ESCAPE.sub(_unescaped, double) + single.replace(b"\\'", b"'"))
        at = found.end()
    return words


def encode(line: str) -> bytes:
    words = words_of(line)
    return b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%s\r\n" % (len(w), w) for w in words)


def decode(data: bytes) -> Output | None:
    """Nested arrays are flattened, a value a line. `None` while the reply is not whole."""
    values, due, at = [], 1, 0
    while due:
        if data[at : at + 1] not in b"+-:$*":
            raise MESSAGES.error("not_one_reply", start=ascii(data[at : at + 40]))
        if (end := data.find(b"\r\n", at)) < 0:
            return None
        kind, head, at, due = data[at : at + 1], data[at + 1 : end], end + 2, due - 1
        if kind in b"+-:":
            values.append(head)
        elif not _LENGTH.fullmatch(head):
            raise MESSAGES.error("not_one_reply", start=ascii(kind + head[:40]))
        elif (length := int(head)) < 0:
            values.append(b"(nil)")
        elif kind == b"*":
            due += length
            values += [] if length else [b"(empty array)"]
        elif len(data) < at + length + 2:
            return None
        else:
            values.append(data[at : at + length])
            at += length + 2
    if at < len(data):
        raise MESSAGES.error("not_one_reply", start=ascii(data[at : at + 40]))
    text = b"\n".join(values).decode(errors="backslashreplace")
    return Output(text=text, is_error=data.startswith(b"-"))


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return bytes.fromhex(escape[1].decode()) if escape[1] else _ESCAPED.get(escape[2], escape[2])
