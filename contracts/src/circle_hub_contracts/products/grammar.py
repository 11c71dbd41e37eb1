"""The grammar in which product packs describe commands. `str()` of a part gives its notation."""

from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator
from pydantic_core import SchemaError, SchemaValidator, core_schema

from ..shape import Shape
from ..text import Term

Word = Annotated[str, StringConstraints(pattern=r"^[^\s\x00-\x1f]+$")]


class ValueType(Term):
    TEXT = "text", "文本", "text"
    INTEGER = "integer", "整数", "integer"
    NUMBER = "number", "数值", "number"
    IP_ADDRESS = "ip", "IP 地址", "IPv4 or IPv6 address"
    IPV4_ADDRESS = "ipv4", "IPv4 地址", "IPv4 address"
    NETMASK = "netmask", "掩码或前缀长度", "mask or prefix length"
    NOT_UNDERSTOOD = "?", "无法理解的类型", "a type that is not understood"


class Keyword(Shape):
    word: str

    def __str__(self) -> str:
        return self.word or '""'


class Value(Shape):
    """An argument: one word that the user chooses."""

    name: str
    type: ValueType = ValueType.TEXT
    lowest: int | None = None
    highest: int | None = None
    longest: int | None = None
    """The maximum length, in characters."""
    choices: tuple[str, ...] = ()
    """If not empty, the word must be one of these."""
    pattern: str | None = None
    """A pattern that the whole word must match, in the syntax of Rust's linear-time `regex`."""
    is_count: bool = False
    """Whether this value says how often each later `Repeat` with `counted` occurs."""
    default: str | None = None

    @model_validator(mode="after")
    def _has_a_sound_pattern(self) -> Self:
        try:
            self.pattern_validator()
        except SchemaError as error:
            raise ValueError(str(error)) from None
        return self

    def pattern_validator(self) -> SchemaValidator | None:
        if self.pattern is None:
            return None
        return SchemaValidator(core_schema.str_schema(pattern=f"^(?:{self.pattern})$"))

    def __str__(self) -> str:
        facts = [] if self.type is ValueType.TEXT else [self.type.value]
        if self.choices:
            facts = ["|".join(self.choices)]
        elif self.lowest is not None or self.highest is not None:
            bounds = ("" if each is None else str(each) for each in (self.lowest, self.highest))
            facts = ["..".join(bounds)]
        if self.longest is not None:
            facts.append(f"length<={self.longest}")
        if self.default is not None:
            facts.append(f"default={self.default}")
        return f"<{self.name}:{','.join(facts)}>" if facts else f"<{self.name}>"


class Series(Shape):
    parts: "tuple[Part, ...]"

    def __str__(self) -> str:
        return " ".join(map(str, self.parts))


class OneOf(Shape):
    options: "tuple[Part, ...]" = Field(min_length=1)

    def __str__(self) -> str:
        return f"({' | '.join(map(str, self.options))})"


class Maybe(Shape):
    optional: "Part"

    def __str__(self) -> str:
        inner = str(self.optional)
        return f"[{inner[1:-1] if isinstance(self.optional, OneOf) else inner}]"


class Repeat(Shape):
    """A part that occurs once or more. If `counted`, the latest `is_count` value says how often."""

    repeated: "Part"
    counted: bool = False

    def __str__(self) -> str:
        is_several = isinstance(self.repeated, Series)
        return f"({self.repeated})..." if is_several else f"{self.repeated}..."


class AnyOrder(Shape):
    """A group whose members each occur once, in any order. A `Maybe` member may be left out.

    A `Repeat` member may occur again anywhere in the group. Only one option of a `OneOf` member may
    be used, and it may occur again only if it is a `Repeat`.
    """

    members: "tuple[Part, ...]"

    def __str__(self) -> str:
        return f"{{{', '.join(map(str, self.members))}}}"


Part = Annotated[
    Value | Keyword | Maybe | Series | OneOf | Repeat | AnyOrder, Field(union_mode="left_to_right")
]


class Signature(Shape):
    parts: tuple[Part, ...] = ()
    shown: str | None = None
    """The arguments as the product's documents write them, where `parts` is more lenient."""
    tolerated: bool = False
    """Marks a quirk that the product accepts.

    A line that matches this signature is valid, but the signature is never shown in an error.
    """
    subject: str | None = None
    """The field or option that this signature describes. A diff matches old and new by it."""

    def __str__(self) -> str:
        return " ".join(map(str, self.parts)) if self.shown is None else self.shown


class Command(Shape):
    path: tuple[Word, ...] = Field(min_length=1, max_length=32)
    signatures: tuple[Signature, ...] = ()
    """Empty for a command that is only a prefix of longer commands."""
    fewest_arguments: int = 0
    """The minimum number of arguments, for a product that counts them before it parses them."""
    complete: bool = True
    """Set it to False if the product accepts more than the signatures. No line is then invalid."""

    @property
    def name(self) -> str:
        return " ".join(self.path)

    @property
    def usages(self) -> tuple[str, ...]:
        meant = (each for each in self.signatures if not each.tolerated)
        return tuple(dict.fromkeys(f"{self.name} {each}".rstrip() for each in meant))


class LineSyntax(Shape):
    """How a product splits a line into words, and compares them."""

    separators: str = Field(default=" \t", min_length=1)
    quotes: str = '"'
    """The quote characters. Separators between a pair of them do not split words."""
    escape: str = Field(default="", max_length=1)
    """The character that escapes the next one inside quotes."""
    case_counts: bool = True
    """Whether a command's path, keywords and choices are case-sensitive."""
    abbreviations: bool = False
    """Whether the product may accept a prefix of a word in place of the whole word."""
    prompt_endings: str = ""
    """The characters that end a prompt, so that a line that was copied with its prompt is read."""
