"""The closed sets of the review. The codes, severities and levels are the team's own method."""

from circle_hub_contracts import Term


class CaseRule(Term):
    AUTO = "auto", "自动识别", "the first rule that finds a mark"
    TABLE = "table", "表格的行", "rows of a table"
    RECORDS = "records", "JSON、YAML 或 XML 的记录", "records of JSON, YAML or XML"
    GHERKIN = "gherkin", "Gherkin 场景", "Gherkin scenarios"
    SECTIONS = "sections", "文档的章节", "sections of a text"
    LABELLED = "labelled", "用例标签或前缀", "case labels or prefixes"
    TEAM = "team", "标签或团队标记", "tags or team marks"
    TAGS = "tags", "标签", "tags"
    PRIORITY = "priority", "优先级", "priorities"
    DEPTH = "depth", "固定层级", "a fixed depth"
    LEAVES = "leaves", "叶子的父节点", "parents of leaves"


class Part(Term):
    CASE = "case", "用例", "case"
    PRECONDITION = "precondition", "前置条件", "precondition"
    STEP = "step", "步骤", "step"
    EXPECTED = "expected", "预期结果", "expected result"
    DATA = "data", "测试数据", "test data"
    REMARK = "remark", "备注", "remark"
    ID = "id", "编号", "id"
    TAG = "tag", "标签", "tag"


class Column(Term):
    TITLE = "title", "标题", "title"
    STEPS = "steps", "步骤", "steps"
    EXPECTED = "expected", "预期结果", "expected result"
    PRECONDITION = "precondition", "前置条件", "precondition"
    PATH = "path", "模块", "module"
    AUTOID = "autoid", "用例编号", "case id"
    PRIORITY = "priority", "优先级", "priority"
    DATA = "data", "测试数据", "test data"
    TAGS = "tags", "标签", "tags"
    REQUIREMENTS = "requirements", "需求", "requirements"
    DESCRIPTION = "description", "描述", "description"
    POSTCONDITION = "postcondition", "后置条件", "postcondition"


class FindingCode(Term):
    LITERAL_ISSUE = "literal_issue", "字面问题", "literal issue"
    COVERAGE_GAP = "coverage_gap", "覆盖缺口", "coverage gap"
    DIFFERENTIATION_GAP = "differentiation_gap", "差异对比缺口", "differentiation gap"
    EDGE_CASE_GAP = "edge_case_gap", "边界缺口", "edge case gap"
    NEGATIVE_GAP = "negative_gap", "负向缺口", "negative gap"
    BLOCK_STRUCTURE_MISMATCH = "block_structure_mismatch", "标题与内容不符", "structure mismatch"
    SELF_CONTRADICTION = "self_contradiction", "自相矛盾", "self-contradiction"


class FindingSeverity(Term):
    CRITICAL = "critical", "严重", "critical"
    MAJOR = "major", "主要", "major"
    MINOR = "minor", "次要", "minor"


class Level(Term):
    P0 = (
        "P0",
        "覆盖全部细节；兼容、负向、压力用例非常丰富，含边角与极端场景",
        "every detail; very rich compatibility, negative and stress cases, with corner cases "
        "and extreme scenarios",
    )
    P1 = (
        "P1",
        "覆盖全部细节；兼容、负向、压力用例丰富",
        "every detail; rich compatibility, negative and stress cases",
    )
    P2 = (
        "P2",
        "覆盖全部细节；兼容、负向、压力用例较丰富",
        "every detail; fairly rich compatibility, negative and stress cases",
    )
    P3 = (
        "P3",
        "覆盖全部细节；兼容、负向、压力用例各有一些",
        "every detail; some compatibility, some negative and some stress cases",
    )
    P4 = (
        "P4",
        "覆盖全部细节；有一些负向和压力用例，兼容用例不足",
        "every detail; some negative and stress cases, too little compatibility",
    )
    P5 = (
        "P5",
        "覆盖全部功能但不深入；有一些负向和压力用例",
        "every function, without depth; some negative and stress cases",
    )
    P6 = (
        "P6",
        "覆盖基本功能，细节不全；有负向和压力用例",
        "the basic functions, details incomplete; negative and stress cases are present",
    )
    P7 = (
        "P7",
        "基本功能未覆盖；没有负向和压力用例",
        "not even the basic functions; no negative and no stress cases",
    )


class DispositionValue(Term):
    VERIFIED = "verified", "已证实", "verified"
    PARTIALLY_CORRECT = "partially_correct", "部分正确", "partly correct"
    REFUTED = "refuted", "已否定", "refuted"


class RecheckValue(Term):
    FIXED = "fixed", "已修复", "fixed"
    OPEN = "open", "仍然存在", "still open"


class Verdict(Term):
    PASS = "PASS", "初评基本正确", "the draft is essentially right"
    PARTIAL = (
        "PARTIAL",
        "初评正确，但有遗漏或定级不准",
        "the draft is right, but missed something or its level is off",
    )
    FAIL = "FAIL", "初评有重大事实错误", "the draft has major errors of fact"


class EvidenceGroup(Term):
    DEFECT = "defect", "缺陷或需求", "the defect or requirement"
    DESIGN = "design", "产品设计文档", "product design documents"
    MANUAL = "manual", "命令行手册与命令目录", "the CLI manual and the catalog"
    STRATEGY = "strategy", "测试策略文档", "test strategy documents"
    HISTORY = "history", "相似功能的历史用例", "earlier test lists of like features"
    TARGET = "target", "被评用例全文", "the target, in full"
    REQUIREMENTS = (
        "requirements",
        "需求清单",
        "ids to cover",
    )
    FOOTPRINT = "footprint", "已验证的命令执行结果", "verified results of running the commands"


class PackCode(Term):
    DUPLICATE_CASE = "case-review.duplicate_case", "重复用例", "Duplicate case"
    CONFLICTING_EXPECTED = "case-review.conflicting_expected", "预期冲突", "Conflicting results"
    DUPLICATE_LINE = "case-review.duplicate_line", "重复的预期", "Repeated result"
    EMPTY_TITLE = "case-review.empty_title", "标题为空", "Blank title"
    EMPTY_EXPECTED = "case-review.empty_expected", "预期为空", "Missing result"
    DUPLICATE_AUTOID = "case-review.duplicate_autoid", "编号重复", "Repeated id"
    INCONSISTENT_FORMAT = "case-review.inconsistent_format", "格式不一致", "Uneven format"
    UNREADABLE_FILE = "case-review.unreadable_file", "文件无法读取", "Unreadable file"
    PLACEHOLDER = "case-review.placeholder", "占位内容", "Placeholder"
    VAGUE_EXPECTED = "case-review.vague_expected", "预期含糊", "Vague result"
    SAME_BODY = "case-review.same_body", "步骤和预期雷同", "Same steps and results"
    NEAR_DUPLICATE = "case-review.near_duplicate", "近似重复", "Same case in other words"
    TITLE_CONTRADICTS_RESULT = (
        "case-review.title_contradicts_result",
        "标题与预期矛盾",
        "Title and result disagree",
    )
    DANGLING_REFERENCE = "case-review.dangling_reference", "引用落空", "Reference to nothing"
    REQUIREMENT_UNCOVERED = (
        "case-review.requirement_uncovered",
        "需求没有用例",
        "Requirement with no case",
    )
    REQUIREMENT_UNKNOWN = "case-review.requirement_unknown", "需求不存在", "Unknown requirement"
    REQUIREMENT_CASES = "case-review.requirement_cases", "需求及其用例", "A requirement's cases"
    SUMMARY = "case-review.summary", "用例统计", "Counts of the cases"
    COVERAGE = "case-review.coverage", "模板缺口", "Template gaps"
    COMMAND_COVERAGE = (
        "case-review.command_coverage",
        "各命令的模板缺口",
        "Template gaps by command",
    )
    COMMAND_REFUTED = "case-review.command_refuted", "命令不合法", "Refuted command"
    REFUTED_AS_EXPECTED = (
        "case-review.refuted_as_expected",
        "负向用例中的非法命令",
        "Refuted command in a negative case",
    )
    COMMAND_UNKNOWN = "case-review.command_unknown", "命令无法判定", "Undecided command"
    COMMANDS_VALID = "case-review.commands_valid", "命令合法", "Valid commands"
    UNTOUCHED = (
        "case-review.untouched",
        "没有用例涉及的操作和命令",
        "Untouched operations and commands",
    )
    DISPOSITION_MISSING = (
        "case-review.disposition_missing",
        "复核意见与发现不对应",
        "Findings and dispositions don't pair",
    )
    VERDICT_INCONSISTENT = (
        "case-review.verdict_inconsistent",
        "结论与复核意见矛盾",
        "PASS with a refuted or new finding",
    )
    PASS_WITHOUT_CHECK = (
        "case-review.pass_without_check",
        "未经独立检查即通过",
        "PASS with no check of the target",
    )


CODE_LABELS = {code.value: code.label for code in PackCode}
