"""The team's template: the cases that it asks for on each command, and the words that show one."""

from circle_hub_contracts import Term


class Category(Term):
    ADD = "add", "添加", "add"
    DELETE = "delete", "删除", "delete"
    MODIFY = "modify", "修改", "modify"
    QUERY = "query", "查询", "query"
    SHOW_AT_MAXIMUM = "show_at_maximum", "满配置下显示", "show at maximum configuration"
    NO_AND_CLEAR = "no_and_clear", "no 与 clear", "no and clear"
    OPERATION_LOG = "operation_log", "操作日志", "operation log"
    AUDIT_LOG = "audit_log", "审计日志", "audit log"
    CONFIGURATION_SYNC = "configuration_sync", "配置同步", "configuration sync"
    SAVE_AND_RESTORE = (
        "save_and_restore",
        "配置保存、恢复与清除",
        "save, restore and clear configuration",
    )
    UPGRADE = "upgrade", "升级兼容", "upgrade compatibility"
    SECURITY = "security", "安全", "security"
    DATABASE = "database", "数据库", "database"
    CONFIGURATION = "Configuration", "配置类", "type Configuration"
    INTEGRATION = "Integration", "集成类", "type Integration"
    COMPATIBILITY = "Compatibility", "兼容类", "type Compatibility"
    FUNCTIONAL = "Functional", "功能类", "type Functional"
    NEGATIVE = "Negative", "负向类", "type Negative"
    STRESS = "Stress", "压力类", "type Stress"


_WORDS = {
    Category.ADD: "添加,新增,增加,创建,新建,增删改查,add,adds,adding,create,creates",
    Category.DELETE: "删除,移除,增删改查,delete,deletes,deleting,remove,removes",
    Category.MODIFY: "修改,更改,编辑,增删改查,modify,modifies,change,changes,edit,update",
    Category.QUERY: "查询,查看,增删改查,query,queries,show",
    Category.SHOW_AT_MAXIMUM: "满配,最大配置,最大规格,满规格,show at maximum configuration,"
    "maximum configuration,max configuration,max config,full configuration",
    Category.NO_AND_CLEAR: "no 命令,no command,no form,no and clear,no/clear,clear",
    Category.OPERATION_LOG: "操作日志,operation log,operation logs",
    Category.AUDIT_LOG: "审计,audit",
    Category.CONFIGURATION_SYNC: "配置同步,同步配置,configuration sync,config sync,synconfig",
    Category.SAVE_AND_RESTORE: "配置保存,保存配置,配置恢复,恢复配置,配置清除,清除配置,write memory,"
    "save configuration,restore configuration,clear configuration,save config,restore config,"
    "clear config,save and restore",
    Category.UPGRADE: "升级,降级,upgrade,upgrades,downgrade",
    Category.SECURITY: "安全,权限,security,permission,permissions",
    Category.DATABASE: "数据库,database",
    Category.CONFIGURATION: "配置测试,配置类,configuration",
    Category.INTEGRATION: "集成,联动,integration",
    Category.COMPATIBILITY: "兼容,compatibility",
    Category.FUNCTIONAL: "功能测试,功能类,基本功能,functional",
    Category.NEGATIVE: "负向,反向测试,异常测试,negative",
    Category.STRESS: "压力,压测,stress",
}
TEMPLATE = {category.value: words.split(",") for category, words in _WORDS.items()}
LABELS = {category.value: category.label for category in Category}
