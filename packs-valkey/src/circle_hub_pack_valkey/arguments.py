"""From documented arguments to the grammar: as they are written, and as the server reads them."""

from collections.abc import Iterator, Sequence
from itertools import groupby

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

from .differences import COUNTS, Differences
from .dumps import Argument

_TYPES = {
    "string": ValueType.TEXT,
    "key": ValueType.TEXT,
    "pattern": ValueType.TEXT,
    "integer": ValueType.INTEGER,
    "unix-time": ValueType.INTEGER,
    "double": ValueType.NUMBER,
}
_STREAM_ID = r"[\s\d+*-]+"


class Literal:
    """Builds the grammar exactly as the documentation gives it."""

    def series(self, arguments: Sequence[Argument]) -> list[Part]:
        return [self.part(argument) for argument in arguments]

    def part(self, argument: Argument) -> Part:
        part = self.once(argument)
        part = Repeat(repeated=part) if "multiple_token" in argument.flags else part
        return Maybe(optional=part) if "optional" in argument.flags else part

    def once(self, argument: Argument) -> Part:
        if argument.type == "pure-token":
            return Keyword(word=argument.token or "")
        if argument.type == "oneof" and argument.arguments:
            body: Part = OneOf(options=tuple(map(self.part, argument.arguments)))
        elif argument.type == "block":
            body = joined(self.series(argument.arguments))
        else:
            body = self.value(argument)
        if "multiple" in argument.flags and "multiple_token" not in argument.flags:
            body = Repeat(repeated=body, counted="counted" in argument.flags)
        return joined([self.token(argument), body]) if argument.token else body

    def token(self, argument: Argument) -> Part:
        return Keyword(word=argument.token or "")

    def value(self, argument: Argument) -> Part:
        return Value(name=argument.display_text or argument.name)


class Lenient(Literal):
    """Builds the grammar that the server really accepts."""

    def __init__(self, differences: Differences) -> None:
        self._differences = differences

    def quirks(self, arguments: Sequence[Argument]) -> Iterator[list[Part]]:
        """Lines with undocumented options, or with a junk value that a later one overrides."""
        if also := self._differences.also:
            yield self.series([*arguments, *(each.flagged("optional") for each in also)])
        for choice in (each for each in arguments if each.name == self._differences.overridden):
            others = [each for each in arguments if each is not choice]
            options = [each for each in others if self._is_option(each)]
            for option in (each for each in choice.arguments if each.type != "pure-token"):
                earlier = option.model_copy(update={"type": "string"})
                yield [*self.series([*others, earlier]), self.once(option), *self.series(options)]

    def series(self, arguments: Sequence[Argument]) -> list[Part]:
        parts: list[Part] = []
        for is_option, run in groupby(self._prepared(arguments), key=self._is_option):
            members = list(run)
            if is_option and (len(members) > 1 or "optional" in members[0].flags):
                parts.append(AnyOrder(members=tuple(map(self._member, members))))
            else:
                parts += map(self.part, members)
        return parts

    def token(self, argument: Argument) -> Part:
        if argument.name in self._differences.any_word:
            return Value(name=argument.token or argument.name)
        return super().token(argument)

    def value(self, argument: Argument) -> Part:
        typed = self._typed(argument)
        if argument.name in self._differences.unsure:
            return OneOf(options=(typed, Value(name=typed.name, type=ValueType.NOT_UNDERSTOOD)))
        return typed

    def _typed(self, argument: Argument) -> Value:
        name = argument.display_text or argument.name
        kind = _TYPES.get(argument.type, ValueType.NOT_UNDERSTOOD)
        if argument.name in self._differences.any_word:
            kind = ValueType.TEXT
        elif argument.name in self._differences.numbers:
            kind = ValueType.NUMBER
        if kind is not ValueType.INTEGER:
            is_id = argument.name in self._differences.stream_ids
            return Value(name=name, type=kind, pattern=_STREAM_ID if is_id else None)
        lowest = 1 if argument.name in self._differences.positive else -(2**63)
        is_count = argument.name in COUNTS
        return Value(name=name, type=kind, lowest=lowest, highest=2**63 - 1, is_count=is_count)

    def _prepared(self, arguments: Sequence[Argument]) -> Iterator[Argument]:
        is_counted = False
        apart = tuple(each for each in arguments if each.name in self._differences.apart)
        for argument in arguments:
            if argument in apart[1:]:
                continue
            if argument in apart:
                argument = Argument(
                    name="apart", type="oneof", flags=("optional",), arguments=apart
                )
            if argument.name in self._differences.optional:
                argument = argument.flagged("optional")
            if argument.name in self._differences.several:
                argument = argument.flagged("multiple")
            if argument.name in self._differences.loose and len(argument.arguments) > 1:
                *head, last = argument.arguments
                yield from (argument.model_copy(update={"arguments": tuple(head)}), last)
            elif "multiple" in argument.flags and (is_counted or argument.token == "WEIGHTS"):
                # A count of zero already omits it, so it needn't be optional as well.
                kept = argument.flags if argument.token else ("multiple",)
                yield argument.model_copy(update={"flags": (*kept, "counted")})
            else:
                yield argument
            is_counted = argument.name in COUNTS

    def _member(self, argument: Argument) -> Part:
        is_bare_choice = argument.type == "oneof" and not argument.token
        if self._differences.once:
            member = self.once(argument)
        elif is_bare_choice and not self._may_mix(argument):
            again = (Repeat(repeated=self.once(option)) for option in argument.arguments)
            member = OneOf(options=tuple(again))
        else:
            member = Repeat(repeated=self.once(argument))
        return Maybe(optional=member) if "optional" in argument.flags else member

    def _is_option(self, argument: Argument) -> bool:
        return argument.name in self._differences.movable or _is_option(argument)

    def _may_mix(self, choice: Argument) -> bool:
        return choice.name in self._differences.together or "multiple" in choice.flags


def joined(parts: Sequence[Part]) -> Part:
    return parts[0] if len(parts) == 1 else Series(parts=tuple(parts))


def _is_option(argument: Argument) -> bool:
    """Whether it starts with a token, has no fixed place, and doesn't take all remaining words."""
    takes_the_rest = argument.token in ("FIELDS", "STREAMS", "KEYS")
    is_bare_choice = not argument.token and all(
        each.type == "pure-token" for each in argument.arguments
    )
    has_a_fixed_place = is_bare_choice and "optional" not in argument.flags
    return _begins_with_a_token(argument) and not takes_the_rest and not has_a_fixed_place


def _begins_with_a_token(argument: Argument) -> bool:
    if argument.token or not argument.arguments:
        return bool(argument.token)
    if argument.type == "oneof":
        return all(map(_begins_with_a_token, argument.arguments))
    first = argument.arguments[0]
    return _begins_with_a_token(first) and "optional" not in first.flags
