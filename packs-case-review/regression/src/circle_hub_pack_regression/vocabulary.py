"""The pack's closed sets."""

from circle_hub_contracts import Term


class PackCode(Term):
    SUMMARY = "regression.summary", "统计", "Counts"
    IN_SCOPE = "regression.in_scope", "需要回归的用例", "A case to run"
    UNCOVERED = "regression.uncovered", "没有用例的变更命令", "A changed command with no case"
    STALE = "regression.stale", "失效的用例", "A case that the build breaks"
    UNREADABLE = "regression.unreadable", "无法读取的文档", "A document that can't be read"


class Cause(Term):
    """Worst first."""

    GONE = "command_gone", "命令已删除", "the command is gone"
    INVALID = "line_invalid", "命令行不再合法", "the line is no longer valid"
    CHANGED = (
        "signature_changed",
        "所用的签名或范围已变",
        "a signature or range that it uses changed",
    )
