"""The enumerations that the Hub and every pack share."""

from .text import Term


class PackKind(Term):
    PRODUCT = "product", "产品", "product"
    WORKFLOW = "workflow", "工作流", "workflow"
    SYSTEM = "system", "业务系统", "system"
    EXTENSION = "extension", "扩展", "extension"


class Role(Term):
    SUBJECT = "subject", "被评对象", "subject"
    EXPECTED = "expected", "预期依据", "expected"
    HINT = "hint", "线索", "hint"


class Origin(Term):
    KNOWLEDGE = "knowledge", "知识库", "knowledge"
    RESOURCE = "resource", "业务系统", "resource"
    UPLOAD = "upload", "由调用方提供", "supplied by the caller"


class RequirementKind(Term):
    FACT = "fact", "事实", "fact"
    JUDGMENT = "judgment", "判断", "judgment"


class Scope(Term):
    ITEM = "item", "逐条", "per item"
    TARGET = "target", "跨条目", "across items"


class Tier(Term):
    BLOCKING = "blocking", "阻断", "blocking"
    ADVISORY = "advisory", "提示", "advisory"


class State(Term):
    SATISFIED = "satisfied", "满足", "satisfied"
    VIOLATED = "violated", "违反", "violated"
    UNKNOWN = "unknown", "未知", "unknown"
    NOT_APPLICABLE = "not_applicable", "不适用", "not applicable"


class Attribution(Term):
    SUBMISSION = "submission", "提交", "submission"
    SUBJECT = "subject", "被评对象", "subject"


class Partition(Term):
    DELIVERED = "delivered", "已交付", "delivered"
    REPAIR = "repair", "待修复", "repair"
    FAILED = "failed", "失败", "failed"
    UNDETERMINED = "undetermined", "未确定", "undetermined"


class RunState(Term):
    OPEN = "open", "进行中", "open"
    COMPLETED = "completed", "已完成", "completed"
    FAILED = "failed", "失败", "failed"
    HANDED_OFF = "handed_off", "已移交", "handed off"
    CANCELLED = "cancelled", "已取消", "cancelled"


class Mode(Term):
    FINAL = "final", "正式提交", "final"
    CHECK = "check", "试检", "check"
    CHECKPOINT = "checkpoint", "检查点", "checkpoint"
    HANDOFF = "handoff", "移交", "handoff"
    CANCEL = "cancel", "取消", "cancel"


class TargetKind(Term):
    DOCUMENT = "document", "文档", "document"
    RESULT = "result", "先前的结果", "earlier result"
    NONE = "none", "无", "none"


class Severity(Term):
    """How serious a finding is. A pack maps its own severities to these."""

    CRITICAL = "critical", "严重", "critical"
    MAJOR = "major", "主要", "major"
    MINOR = "minor", "次要", "minor"
    INFO = "info", "提示", "info"


class Assertion(Term):
    """What a claim says of a command (`exists`, `absent`) or of a whole line."""

    EXISTS = "exists", "命令存在", "the command exists"
    ABSENT = "absent", "命令不存在", "the command is absent"
    VALID = "valid", "命令行合法", "the line is valid"
    INVALID = "invalid", "命令行不合法", "the line is invalid"


class CommandStatus(Term):
    VALID = "valid", "合法", "valid"
    INVALID = "invalid", "不合法", "invalid"
    UNKNOWN = "unknown", "未知", "unknown"


class CommandReason(Term):
    NO_SUCH_COMMAND = "no_such_command", "没有这条命令", "no such command"
    MISSING_ARGUMENT = "missing_argument", "缺少参数", "an argument is missing"
    EXTRA_ARGUMENT = "extra_argument", "多余的参数", "an argument too many"
    BAD_VALUE = "bad_value", "取值不合法", "a bad value"
    OUT_OF_RANGE = "out_of_range", "取值超出范围", "a value out of range"
    PLACEHOLDER = "placeholder", "含有占位符", "a placeholder"
    TYPE_NOT_UNDERSTOOD = "type_not_understood", "参数类型无法理解", "a type is not understood"
    CATALOG_INCOMPLETE = "catalog_incomplete", "命令目录不完整", "the catalog is incomplete"
    ABBREVIATION = "abbreviation", "可能是缩写", "it may be an abbreviation"
    NO_CATALOG = "no_catalog", "没有命令目录", "there is no catalog"
