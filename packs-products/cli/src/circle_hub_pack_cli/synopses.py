"""Synopses as appliance manuals write them: `set timeout <1-3600> [force]`, `mode {a|b}`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from circle_hub_contracts import (
    AnyOrder,
    Keyword,
    Maybe,
    OneOf,
    Part,
    Repeat,
    Series,
    Value,
    ValueType,
)

_TOKEN = re.compile(
    r"<[^<>]*>|\(\d+-\d+\)|\.{3}|…|&<\d+-\d+>|[][{}()|*]|(?:(?!\.{3})[^][{}()|<>\s…])+|\S"
)
_FULL_WIDTH = str.maketrans("＜＞［］｛｝｜（）　", "<>[]{}|() ")
_CLOSING = {"[": "]", "{": "}", "(": ")"}
_RANGE = re.compile(r"(?:([^\W\d][\w -]*?)\s*[: ]\s*)?(-?\d{1,19})\s*(?:-|\.\.|~|–)\s*(-?\d{1,19})")
_ADDRESSES = {"A.B.C.D": ValueType.IPV4_ADDRESS, "X:X::X:X": ValueType.IP_ADDRESS}
_WORD_FOR_A_VALUE = ("WORD", "NAME", "STRING", "A.B.C.D/M", "X:X::X:X/M", "HH:MM:SS")
# A match begins only where white space does. Trying each blank of a run takes quadratic time.
_COMMENT = re.compile(r"^\s*+(?:#|!|//).*|(?<!\s)\s++(?:#|//|—) .*")
_DESCRIPTION = re.compile(r"(?<!\s)(?:\t|\s{2,}+|\s-\s)(?:- )?((?:[A-Z][a-z]|[^\x00-\x7f]).*)")
_SENTENCE = re.compile(r"[a-z][.!?:,;](\s|$)|[。，；：！？]")
_DEEPEST = 20
_MOST_NAMES = 32


class UnreadableError(ValueError):
    pass


@dataclass(frozen=True, slots=True)
class Synopsis:
    path: tuple[str, ...]
    parts: tuple[Part, ...]
    text: str


def lines_of(text: str) -> list[tuple[int, str]]:
    """The numbered lines, without comments, bullets and backticks."""
    lines = (_COMMENT.sub("", each).strip() for each in text.translate(_FULL_WIDTH).split("\n"))
    bare = (re.sub(r"^[-*•]\s+", "", each).replace("`", "") for each in lines)
    return [(number, line) for number, line in enumerate(bare, 1) if line.strip("-=")]


def is_a_list_of_synopses(text: str) -> bool:
    """Most lines begin with a command's word and are no sentence, and some use the notation."""
    lines = [_DESCRIPTION.sub("", line) for _, line in lines_of(text)]
    fitting = [
        line
        for line in lines
        if re.match(r"(\[ ?\w+ ?\] )?([a-z][\w-]*|[A-Z][A-Z_-]+)(\s|$)", line, re.ASCII)
        and not _SENTENCE.search(line)
    ]
    is_terse = all(len(each.split()) <= 5 for each in fitting) and len(fitting) == len(lines)
    has_notation = any(re.search(r"[<\[{]", each) for each in fitting)
    return bool(fitting) and len(fitting) >= 0.6 * len(lines) and (has_notation or is_terse)


def synopses_in(line: str) -> list[Synopsis]:
    """One for each name: `[no] shutdown` is `shutdown` and `no shutdown`."""
    described = _DESCRIPTION.search(line)
    text = line[: described.start()] if described else line
    if _SENTENCE.search(re.sub(r"<[^<>]*>", "", text)):
        raise UnreadableError
    tokens = _TOKEN.findall(text)[::-1]
    # In a list that writes its keywords in capitals, a word in capitals is no value.
    whole = _Parser(tokens, capitals_are_values=not text.split()[0].isupper()).options(0)
    if tokens:
        raise UnreadableError
    found = list(_named((), (whole,)))
    if len(found) > _MOST_NAMES or not all(path for path, _ in found):
        raise UnreadableError
    return [Synopsis(path, parts, described[1] if described else "") for path, parts in found]


def _named(
    path: tuple[str, ...], parts: tuple[Part, ...]
) -> Iterator[tuple[tuple[str, ...], tuple[Part, ...]]]:
    """The leading keywords are the name. A choice before any keyword gives several names."""
    match parts:
        case [Series(parts=inner), *rest]:
            yield from _named(path, (*inner, *rest))
        case [Keyword(word=word), *rest] if len(path) < _DEEPEST and not word.startswith("-"):
            yield from _named((*path, word), tuple(rest))
        case [Maybe(optional=inner), *rest] if not path:
            yield from _named(path, (inner, *rest))
            yield from _named(path, tuple(rest))
        case [OneOf(options=options), *rest] if not path:
            for option in options:
                yield from _named(path, (option, *rest))
        case _:
            yield path, parts


@dataclass(frozen=True)
class _Parser:
    tokens: list[str]
    """The remaining tokens, in reverse order."""
    capitals_are_values: bool

    def options(self, depth: int) -> Part:
        if depth > _DEEPEST:
            raise UnreadableError
        options = [self._series(depth)]
        while self.tokens[-1:] == ["|"]:
            self.tokens.pop()
            options.append(self._series(depth))
        if len(options) == 1:
            return options[0]
        first = options[0]
        if depth == 0 and isinstance(first, Series):
            # `mode a|b` with no brackets: only the last word has alternatives.
            if any(isinstance(each, Series) for each in options[1:]):
                raise UnreadableError
            return Series(parts=(*first.parts[:-1], OneOf(options=(first.parts[-1], *options[1:]))))
        return OneOf(options=tuple(options))

    def _series(self, depth: int) -> Part:
        parts: list[Part] = []
        while self.tokens and self.tokens[-1] not in "|]})":
            token = self.tokens.pop()
            if token in ("...", "…", "*") or token.startswith("&<"):
                if not parts:
                    raise UnreadableError
                parts[-1] = _repeated(parts[-1])
            elif token in _CLOSING:
                is_more = self.tokens[-2:] in ([_CLOSING[token], "..."], [_CLOSING[token], "…"])
                if is_more and parts:
                    del self.tokens[-2:]
                    parts[-1] = _repeated(parts[-1])
                    continue
                inner = self.options(depth + 1)
                if not self.tokens or self.tokens.pop() != _CLOSING[token]:
                    raise UnreadableError
                parts.append(Maybe(optional=inner) if token == "[" else inner)
            else:
                parts.append(self._word(token))
        if not parts:
            raise UnreadableError
        return _joined(parts)

    def _word(self, token: str) -> Part:
        if token in "<>" or not token.isprintable():
            raise UnreadableError
        name = " ".join(token[1:-1].split()) if token[0] in "<(" else token
        if (bounds := _RANGE.fullmatch(name)) and (name != token or not bounds[1]):
            lowest, highest = sorted((int(bounds[2]), int(bounds[3])))
            return Value(
                name=bounds[1] or "number", type=ValueType.INTEGER, lowest=lowest, highest=highest
            )
        if name in _ADDRESSES:
            return Value(name="address", type=_ADDRESSES[name])
        if name == "LINE":
            return Repeat(repeated=Value(name=name))
        if name == token and name not in _WORD_FOR_A_VALUE:
            if self.capitals_are_values and name.isupper():
                # `IFNAME` is a placeholder, but `NX` may be a literal keyword.
                return OneOf(
                    options=(Keyword(word=name), Value(name=name, type=ValueType.NOT_UNDERSTOOD))
                )
            return Keyword(word=token)
        if re.fullmatch(r"[\w-]+(\s*\|\s*[\w-]+)+", name):
            # `<on|off>` lists choices, and `<name|id>` kinds of value.
            words = tuple(Keyword(word=each.strip()) for each in name.split("|"))
            if not any(
                re.search(r"name|id$|addr|ip|file|path|num|\d-\d", each.word) for each in words
            ):
                return OneOf(options=words)
            return Value(name=name, type=ValueType.NOT_UNDERSTOOD)
        value = Value(name=name or "value")
        return Repeat(repeated=value) if name.endswith("...") or name in ("text", "line") else value


def _repeated(part: Part) -> Part:
    if isinstance(part, Maybe):
        return Maybe(optional=_repeated(part.optional))
    return part if isinstance(part, Repeat) else Repeat(repeated=part)


def _joined(parts: list[Part]) -> Part:
    """Group adjacent optional flags, as in `[-a] [-b]`, so that they may come in any order."""
    joined: list[Part] = []
    for part in parts:
        before = joined[-1] if joined else None
        if _is_a_flag(part) and isinstance(before, AnyOrder):
            joined[-1] = AnyOrder(members=(*before.members, part))
        elif _is_a_flag(part) and before and _is_a_flag(before):
            joined[-1] = AnyOrder(members=(before, part))
        else:
            joined.append(part)
    return joined[0] if len(joined) == 1 else Series(parts=tuple(joined))


def _is_a_flag(part: Part) -> bool:
    return isinstance(part, Maybe) and str(part).startswith("[-")
