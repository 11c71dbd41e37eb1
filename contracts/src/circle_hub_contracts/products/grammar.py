"""The one grammar of commands, which product packs fill. `str()` of a part is its notation."""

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
    """One word of the user's choice."""

    name: str
    type: ValueType = ValueType.TEXT
    lowest: int | None = None
    highest: int | None = None
    longest: int | None = None
    """In characters."""
    choices: tuple[str, ...] = ()
    """With any, the word is one of them."""
    pattern: str | None = None
    """What the whole word matches, in the syntax of Rust's `regex`, which takes linear time."""
    is_count: bool = False
    """The counted repeats after it occur this many times."""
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
    """Once or more; if `counted`, as often as the latest value with `is_count` said."""

    repeated: "Part"
    counted: bool = False

    def __str__(self) -> str:
        is_several = isinstance(self.repeated, Series)
        return f"({self.repeated})..." if is_several else f"{self.repeated}..."


class AnyOrder(Shape):
    """Each member once, in any order. One in `Maybe` may be left out.

    A member that is a `Repeat` may come again anywhere in the group. Of a member that is a
    `OneOf` only one option may be used, and again only if that option is a `Repeat`.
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
    """A quirk of the product: a line that fits it is valid, but no fault is explained by it."""
    subject: str | None = None
    """The one field or option that it describes. A diff pairs old and new by it."""

    def __str__(self) -> str:
        return " ".join(map(str, self.parts)) if self.shown is None else self.shown


class Command(Shape):
    path: tuple[Word, ...] = Field(min_length=1, max_length=32)
    signatures: tuple[Signature, ...] = ()
    """None for a command that only leads to longer ones."""
    fewest_arguments: int = 0
    """Where the product counts a line's words before it reads them."""
    complete: bool = True
    """False where the product takes more than the signatures say: no line is then invalid."""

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
    """Each of these characters opens and closes a stretch in which separators don't count."""
    escape: str = Field(default="", max_length=1)
    """Inside quotes, it takes the next character's meaning away."""
    case_counts: bool = True
    """For a command's path, keywords and choices."""
    abbreviations: bool = False
    """The product may take the start of a word for the word."""
    prompt_endings: str = ""
    """A line may be copied with its prompt, which ends in one of these characters."""
