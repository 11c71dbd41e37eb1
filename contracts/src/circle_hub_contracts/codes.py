"""The registry of the Hub's own codes. A pack declares its codes in its manifest."""

from .text import Term


class Code(Term):
    INVALID_ARGUMENT = "INVALID_ARGUMENT", "参数有误", "An argument is wrong"
    LIMIT_EXCEEDED = "LIMIT_EXCEEDED", "超出限制", "Over a stated limit"
    SOURCE_UNAVAILABLE = "SOURCE_UNAVAILABLE", "对你不可用", "It does not exist, or is not yours"
    PACK_NOT_ASSIGNED = "PACK_NOT_ASSIGNED", "插件包未分配", "The team pack is not assigned to you"
    TARGET_REQUIRED = "TARGET_REQUIRED", "缺少目标", "The task needs a target"
    PARSE_FAILED = "PARSE_FAILED", "文件无法解析", "The file can't be read"
    PROJECTION_FAILED = "PROJECTION_FAILED", "未找到条目", "The file holds no items"
    BUILD_UNKNOWN = "BUILD_UNKNOWN", "版本未知", "Nothing is known of that build"
    CLIENT_KEY_CONFLICT = "CLIENT_KEY_CONFLICT", "客户端键冲突", "The key had other arguments"
    RUN_CLOSED = "RUN_CLOSED", "运行已结束", "The run takes no more submissions"
    RESULT_NOT_READY = "RESULT_NOT_READY", "结果未就绪", "The result's run is not completed"
    LEASE_HELD = "LEASE_HELD", "租约被占用", "Another lineage holds the lease"
    BED_BLOCKED = "BED_BLOCKED", "试验台已封锁", "An admin must free the bed first"
    AUTHORIZATION_REQUIRED = (
        "AUTHORIZATION_REQUIRED",
        "缺少授权",
        "No admin has authorized you for this bed and class",
    )
    COMMAND_NOT_ALLOWED = "COMMAND_NOT_ALLOWED", "命令不被允许", "The line may not be sent"
    PACK_FAILED = "PACK_FAILED", "插件包出错", "A pack crashed, hung or gave a wrong shape"
    PACK_REFUSED = (
        "PACK_REFUSED",
        "插件包被拒绝",
        "The change to the packs is refused",
    )
    SANDBOX_UNAVAILABLE = "SANDBOX_UNAVAILABLE", "沙箱不可用", "Packs can't be confined here"
    SCHEMA_INVALID = "SCHEMA_INVALID", "结果不符合结构", "The result does not fit its schema"
    REFERENCE_UNRESOLVED = "REFERENCE_UNRESOLVED", "引用无法解析", "The reference leads nowhere"
    REFERENCE_AMBIGUOUS = "REFERENCE_AMBIGUOUS", "引用不唯一", "Several items hold the quotation"
    QUOTE_MISMATCH = "QUOTE_MISMATCH", "引文不符", "The quotation is not verbatim"
    COMMAND_CLAIM_REFUTED = "COMMAND_CLAIM_REFUTED", "命令断言被否定", "The catalog says otherwise"
    HINT_ONLY_EVIDENCE = "HINT_ONLY_EVIDENCE", "证据不足", "A product claim lacks expected evidence"
    CATALOG_REFUSED = "CATALOG_REFUSED", "命令目录被拒绝", "The catalog is cut off or foreign"
    RESOURCE_UNREACHABLE = "RESOURCE_UNREACHABLE", "业务系统无法连接", "The system gives no answer"
    LOGIN_REFUSED = "LOGIN_REFUSED", "登录被拒绝", "The system refused the login"
    RESOURCE_STOPPED = "RESOURCE_STOPPED", "资源已停用", "After a failed login nothing is sent"
    REPLY_UNEXPECTED = "REPLY_UNEXPECTED", "应答结构不符", "The reply has an unexpected shape"
    READ_REFUSED = "READ_REFUSED", "读取被拒绝", "The system lacks the document, or withholds it"
    ROUTE_REFUSED = "ROUTE_REFUSED", "路由不被允许", "The request fits no route, and was not sent"
    NOT_PERMITTED = "NOT_PERMITTED", "无权操作", "Only an admin or the owner may do that"
    UNAUTHORIZED = "UNAUTHORIZED", "未通过认证", "The token is missing, revoked or disabled"
    SETTINGS_INVALID = "SETTINGS_INVALID", "配置有误", "A setting or the data directory is wrong"
    STORAGE_FAILED = "STORAGE_FAILED", "存储出错", "The database or the disk refused"
    PROOF_FAILED = "PROOF_FAILED", "核验失败", "A record, seal or bundle was changed"
    NOT_FINISHED = "NOT_FINISHED", "未完成", "The review stopped early; the same command resumes it"
    INTERNAL_ERROR = "INTERNAL_ERROR", "内部错误", "A fault of the Hub; its log has the cause"


class Reason(Term):
    """Why a state is unknown."""

    NOT_SUBMITTED = "not_submitted", "尚未提交", "No submission has been accepted yet"
    NOT_READ = "not_read", "未读取", "The item was not served whole"
    NOT_INDEPENDENT = "not_independent", "不独立", "The session or model is an author's"
    NO_CATALOG = "no_catalog", "没有命令目录", "The run has no catalog"
    CATALOG_UNDECIDED = "catalog_undecided", "命令目录无法判定", "The catalog can't tell"
    SHAPE_NOT_RULED = "shape_not_ruled", "判定形状未裁定", "Nobody has ruled on this value"
    LEAD = "lead", "待确认的线索", "Code suspects a fault, and can't be sure"
    EXTENSION_FAILED = "extension_failed", "扩展出错", "The extension failed"
    UNSTABLE = "unstable", "不稳定", "The attempts disagree"
    NOT_SENT = "not_sent", "未发送", "It was not sent, or not often enough"
    NO_REPLY = "no_reply", "没有应答", "It was sent, and no whole reply is on record"
    NOT_JUDGED = (
        "not_judged",
        "无法判定",
        "The pack failed on the reply, or it held the password",
    )
    BED_UNREACHABLE = "bed_unreachable", "试验台无法连接", "The bed could not be reached"
    LOGIN_REFUSED = "login_refused", "登录被拒绝", "The bed refused the login"
    WRONG_DEVICE = "wrong_device", "设备不符", "The host key, identity or build is not the bed's"
    NOT_ALLOWED = "not_allowed", "不被允许", "The bed or the authorization no longer allows a line"
    SETUP_FAILED = "setup_failed", "准备失败", "A line of the setup failed"
    CLEANUP_FAILED = "cleanup_failed", "清理失败", "A cleanup failed, which blocks the bed"
    INTERRUPTED = "interrupted", "被中断", "The Hub stopped, or lost the lease"
    CANCELLED = "cancelled", "已取消", "The run was cancelled"
