"""The pack's closed sets."""

from circle_hub_contracts import Term


class PackCode(Term):
    SUMMARY = "traceability.summary", "统计", "Counts"
    LINK = "traceability.link", "缺陷或需求及其用例", "A defect or requirement, with its cases"
    UNTESTED = (
        "traceability.closed_without_cases",
        "已关闭但没有用例的缺陷",
        "A closed defect with no case",
    )
    UNLINKED = "traceability.unlinked", "未关联已知编号的文档", "A document that names no known id"
    MODULE = "traceability.module", "模块的用例质量", "The quality of a module's cases"
    NO_EXPECTED = "traceability.no_expected", "没有预期结果", "No expected result"
    VAGUE = "traceability.vague_expected", "预期结果含糊", "A vague expected result"
    UNREADABLE = "traceability.unreadable", "无法读取的文档", "A document that can't be read"
