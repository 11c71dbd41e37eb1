"""How a hook asks for data.

The Hub looks it up with the caller's rights and calls the hook again.
"""

from pydantic import Field, JsonValue

from .shape import JsonObject, Shape
from .text import Term


class QueryKind(Term):
    DOCUMENT = "document", "文档", "`{ref}`: the `Document` of one of the run's sources"
    COMMANDS = "commands", "命令", "`{lines}`: a `CommandAnswer` for each line, in the locked build"
    FITTING = (
        "fitting",
        "命令与所用签名",
        "`{lines, build}`: as `commands`, in any build, with only the signatures that a line fits",
    )
    NAMED = (
        "named",
        "命令名",
        "`{lines}`, as in an `IndexLayer`: the command that each names, or null",
    )
    FINDABLE = (
        "findable",
        "可在步骤中识别的命令",
        "`{}`: the locked build's commands, or null if its pack has no `hub_find_commands`",
    )
    FOUND = (
        "found",
        "步骤中的命令",
        "`{steps}`, each a `StepText`: each `FoundCommand` with its `CommandAnswer`, as a pair",
    )
    DIFFERENCE = (
        "difference",
        "版本差异",
        "`{build}`: the `BuildDifference` from it, or from the build before, to the locked one",
    )
    TEMPLATE = "template", "用例模板", "`{}`: the `CaseTemplate` of the run's product"
    BUILDS = "builds", "版本", "`{}`: each `KnownBuild`, oldest first"
    INDEXED = "indexed", "已索引的文档", "`{kind}`: each `IndexedDocument` of the locked index"
    FILED = (
        "filed",
        "命令下的条目",
        "`{kind, commands, build}`: what is `Filed` under these commands of it or the locked build",
    )
    SAME = "same", "相同的条目", "`{kind, digests}`: each `IndexedEntry` with one of the digests"
    LISTED = (
        "listed",
        "业务系统的文档",
        "`{}`: each document that a system has `Listed`, by its full id",
    )
    REFUSALS = (
        "refusals",
        "试验台的拒绝",
        "`{lines}`: for each, the `Problem` for which the run's bed would refuse it, or null",
    )
    LINKED = "linked", "关联文档", "`{ids}`: a `Linked` for each, which may lack resource and kind"


class Query(Shape):
    kind: QueryKind
    arguments: JsonObject = Field(default_factory=dict)


class Needs(Shape):
    queries: dict[str, Query]
    """The next call's `answers` has each answer under the same key."""


Answers = dict[str, JsonValue]
