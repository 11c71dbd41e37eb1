"""How a hook asks for more. The core answers with the caller's rights, and calls it again."""

from pydantic import Field, JsonValue

from .shape import JsonObject, Shape
from .text import Term


class QueryKind(Term):
    DOCUMENT = "document", "文档", "`{ref}`: the `Document` of one of the run's sources"
    COMMANDS = "commands", "命令", "`{lines}`: a `CommandAnswer` for each line, in the locked build"


class Query(Shape):
    kind: QueryKind
    arguments: JsonObject = Field(default_factory=dict)


class Needs(Shape):
    queries: dict[str, Query]
    """The next call's `answers` has each answer under the same key."""


Answers = dict[str, JsonValue]
