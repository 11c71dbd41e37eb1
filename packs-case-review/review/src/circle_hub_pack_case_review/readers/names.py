"""What a header, a key or a label means, judged by its words."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from enum import Enum
from functools import cache, lru_cache
from typing import NamedTuple

from ..cases.spelling import folded
from ..vocabulary import Column


class Aside(Enum):
    """The meanings that are no field of a case."""

    __hash__ = object.__hash__  # An enum's own is written in Python, and slow.

    EXECUTION = "execution"
    """What a test run or a tool recorded: actual result, status, people, dates. It is left out."""
    STEP_NUMBER = "step number"
    ROW_NUMBER = "row number"
    GROUP_ID = "group id"
    PARENT_ID = "parent id"
    SUBGROUP = "subgroup"
    """A further level of the path."""
    REMARK = "remark"
    """Known to be neither steps nor results. Kept in `other`."""
    UNKNOWN = "unknown"
    """Kept in `other`."""


Role = Column | Aside
WEAK, PLAIN, STRONG, CHOSEN = range(4)
"""Of two names with one role, the higher rank wins. A column's content overrides a weak name."""
OTHER = "other"
BODY = (Column.STEPS, Column.EXPECTED)


class Meaning(NamedTuple):
    role: Role
    rank: int = PLAIN
    step: int | None = None
    """The number in `Step 2` or `expected_2`."""


_LONGEST_NAME = 80
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[a-z]+|\d+|#|[^\W\da-z_]+")
_BRACKETS = re.compile(r"(?<=.)[(\[【][^()\[\]【】]*[)\]】]")
_FILLER = re.compile(
    r"\b(?:step by step|v 2|custom field|microsoft vsts \w+|system(?= (?:title|id|tags|area|state))"
    r"|tests?|testing|cases?|testcases?|tc|the|of|to|for|be|a|s|manual|custom|required|optional)\b"
    r"|\b(?:testcase|test|tc)(?=id|name|title|steps?|data|script|no\b)|测试|用例|案例|必填"
)
_RESULT = r"(?:results?|outcomes?|outputs?|behaviou?rs?|responses?|values?|o p|res)"
_TEXT = r"(?:descriptions?|desc|details?|text|content)"
_NUMBER = r"(?:#|no|nr|num|number|index|order|position)"
_ID = r"(?:ids?|keys?|codes?|refs?|#|no|number)"
_GROUP = r"(?:module|section|suite|folder|feature|directory)"

# A pattern matches the whole name, without its filler words. The first match counts.
_PATTERNS: tuple[tuple[Role, int, str], ...] = (
    (Aside.GROUP_ID, PLAIN, rf"{_GROUP} id"),
    (Aside.PARENT_ID, PLAIN, rf"{_GROUP} parent id|parent {_GROUP} id"),
    (Aside.STEP_NUMBER, PLAIN, rf"steps? ?(?:{_NUMBER}|id)|步骤(?:编号|序号|号)"),
    (Column.EXPECTED, STRONG, rf"(?:script )?steps? (?:expected(?: {_RESULT})?|results?)"),
    (Column.EXPECTED, STRONG, r"步骤(?:预期|期望)(?:结果)?|步骤结果"),
    (
        Column.EXPECTED,
        PLAIN,
        rf"(?:\w+ )?(?:expected|expect|exp|desired|anticipated|intended)(?: ?(?:\w+ )?{_RESULT})?"
        r"|expected (?!date|time|dur|eff)\w+(?: \w+)?"
        r"|expects|expectations?|what should happen|(?:pass|success) criteria"
        r"|(?:预期|期望|预测|期待|预计)的?"
        r"(?:结果|输出|效果|值|现象|行为|响应|返回){0,3}(?:描述)?",
    ),
    (
        Column.EXPECTED,
        WEAK,
        rf"{_RESULT}|then|verif(?:y|ications?)(?: points?)?|validations?"
        r"|assert(?:ions?)?"
        r"|check ?points?|checks?|acceptance criteria"
        r"|结果|输出|检查点|验证点|(?:通过|判定|验收)[标准则]+",
    ),
    (
        Aside.EXECUTION,
        PLAIN,
        r"actual.*|(?:\w+ )?observed.*"
        r"|(?:(?:execution|run|last|review|qa|steps?) )?(?:status|state)"
        r"|pass(?:ed)? (?:or )?fail.*|p f|verdict"
        r"|(?:execution|run|last) results?|assign(?:ee|ed).*"
        r"|testers?(?: name)?|owner|(?:created|updated|modified|changed|executed|tested|reviewed"
        r"|resolved|run)(?: (?:by|on|at|date|time))?|last (?:updated?|modified|run|executed).*"
        r"|(?:(?:execution|creation|run|start|end|due|review) )?date"
        r"(?: \w+ed| execution| creation)?"
        r"|(?:execution|run) time|elapsed|(?:bug|defect)s?(?: (?:ids?|links?|#|no))?"
        r"|(?:\w+ )?hash(?:ed)?|internal ?id|node order"
        r"|is open|section depth|suite without"
        r"|(?:实际|实测).*|执行(?:结果|状态|情况|人员?|者|时间|日期)"
        r"|(?:评审)?状态|是否通过|结论|人员?|日期"
        r"|(?:创建|更新|修改|编写|最后修改)(?:人|者|时间|日期)|由谁.*"
        r"|(?:负责|责任|维护)人|指派给"
        r"|(?:缺陷|bug ?)(?:编号|号| id)|结果状态"
        # What a review adds to an annotated workbook.
        r"|hub (?:finding|severity|comment|quotations|发现|严重程度|说明|引文)",
    ),
    (
        Column.PRECONDITION,
        PLAIN,
        r"pre ?(?:cond(?:ition)?s?|req(?:uisite)?s?|steps)"
        r"|(?:initial|entry|starting) (?:conditions?|state|criteria)|set ?up|given|assumptions?"
        r"|(?:前置|前提|预置|预设|先决|初始)(?:条件|步骤)?",
    ),
    (
        Column.POSTCONDITION,
        PLAIN,
        r"post ?(?:cond(?:ition)?s?|steps)|tear ?down|clean ?up|后置(?:条件|步骤|处理|操作)?",
    ),
    (Column.DATA, PLAIN, r"(?:script )?(?:steps? )?(?:input )?data|(?:输入|步骤)?数据"),
    (Column.DATA, WEAK, r"inputs?(?: values?)?|输入(?:参数|值)?"),
    (
        Column.STEPS,
        STRONG,
        rf"(?:script|steps) step|steps? (?:actions?|{_TEXT}|separated|instructions?)"
        rf"|{_TEXT} design steps",
    ),
    (
        Column.STEPS,
        PLAIN,
        r"(?:(?:execution|detailed|repro|reproduction|design|user|action) )?(?:steps?|actions?)"
        r"(?: (?:execute|reproduce|perform|follow|performed|actions|name))?|procedures?"
        r"|instructions?|script(?: plain text| bdd)?|gherkin(?: definition)?|bdd|when|how"
        r"|(?:操作|执行|详细|具体|输入及)?(?:步骤|操作|动作|过程)(?:描述|说明|内容|详情)?|操作流程",
    ),
    (Column.STEPS, WEAK, r"operations?|method|flow|do|方法|流程"),
    (
        Column.REQUIREMENTS,
        PLAIN,
        r"(?:(?:linked|related|covered|jira) )?(?:requirements?|reqs?|(?:user )?stor(?:y|ies))"
        rf"(?: (?:{_ID}|links?|references?))?|references?|refs|coverage(?: issues)?|covers"
        r"|traceability|(?:相关|关联|对应|所属)?(?:研发|软件|用户)?需求(?:编号|号|标识| id)?",
    ),
    (Column.AUTOID, STRONG, r"(?:issue )?key|(?:full ?)?external ?id"),
    (Column.AUTOID, PLAIN, r"(?:issue |work item |auto ?)?id|identifier|code|编号|标识符?|编码"),
    (Aside.ROW_NUMBER, PLAIN, rf"(?:(?:sl|sr|serial|row) )?{_NUMBER}|sn|sno|序号"),
    (Column.TITLE, STRONG, r"title|name|标题|名称|名"),
    (Column.TITLE, PLAIN, r"summary|headline|摘要|概要"),
    (Column.TITLE, WEAK, rf"scenarios?(?: (?:name|title|{_TEXT}))?|场景(?:名称|描述)?|点|项|子项"),
    (
        Column.DESCRIPTION,
        PLAIN,
        rf"{_TEXT}|objectives?|purpose|goals?|mission|overview|描述|说明|目的|目标|内容|简介|概述",
    ),
    (Column.PRIORITY, PLAIN, r"priority|prio|优先级别?|等级"),
    (Column.PRIORITY, WEAK, r"priority .+|importance|级别|重要(?:级别|程度|性)"),
    (Column.TAGS, PLAIN, r"tags?|标签"),
    (Column.TAGS, WEAK, r"labels?|keywords?|关键[词字]"),
    (
        Aside.SUBGROUP,
        PLAIN,
        rf"sub ?{_GROUP}(?: name)?"
        r"|子(?:模块|功能)|[二三四五]级(?:模块|目录|功能)",
    ),
    (
        Column.PATH,
        PLAIN,
        r"(?:module|section|feature|folder|directory)(?: (?:name|hierarchy|path))?"
        r"|(?:repo|repository|area|suite) (?:path|folder)"
        r"|(?:所属|功能|一级)?(?:模块|目录|分组)"
        r"(?:名称|路径)?|(?:一级)?功能",
    ),
    (Column.PATH, WEAK, r"suite(?: name| title)?|components?|area|category|group|subject|功能点"),
    (
        Aside.REMARK,
        PLAIN,
        r"(?:\w+ )?(?:notes?|comments?|remarks?|attachments?|environment|type|additional info)"
        rf"|{_GROUP} description|severity|author|备注|注释|附件|环境|类型",
    ),
)
_ANY = re.compile("|".join(f"({pattern})" for _, _, pattern in _PATTERNS))
_OF_A_STEP = (Column.STEPS, Column.EXPECTED, Column.DATA)
_VERDICT = re.compile(
    r"\W*(?:pass(?:ed)?|fail(?:ed)?|blocked|skip(?:ped)?|untested|pending|retest|ok|ng|n/?a|[pf]"
    r"|not (?:run|executed|tested|started)|no run"
    r"|通过|不通过|未通过|失败|阻塞|跳过|未执行|未测试?)?\W*",
    re.IGNORECASE,
)


def is_verdict(text: str) -> bool:
    """Whether the text is a test run's verdict, such as `Passed`, `未执行` or a lone tick."""
    return len(text) < 20 and _VERDICT.fullmatch(text) is not None


@lru_cache(maxsize=4096)
def _meaning(name: str) -> Meaning:
    if len(name) > _LONGEST_NAME:
        return Meaning(Aside.UNKNOWN)
    name = unicodedata.normalize("NFKC", name)
    spellings = [name, _BRACKETS.sub(" ", name)]
    # A header in two languages, such as `步骤 Steps`, or with a hint on its second line.
    spellings += [name.partition("\n")[0], *name.split("/")[:2]]
    if not name.isascii():
        spellings += [re.sub("[ -~]", "", name)]
    for spelling in dict.fromkeys(spellings):
        if found := _by_words(spelling):
            return found
    return Meaning(Aside.UNKNOWN)


def _by_words(name: str) -> Meaning | None:
    said = " ".join(_WORD.findall(_CAMEL.sub(" ", name).lower()))
    said = re.sub(r"(?<=[^ -~]) (?=[^ -~])", "", said).replace("项目模块", "模块")
    words = _FILLER.sub("", said).split()
    if not words:
        is_case = re.fullmatch(r"test|tests|(?:test ?)?cases?|tc|(?:测试)?[用案]例", said)
        return Meaning(Column.TITLE) if is_case else None
    numbers = [word for word in words if word.isdecimal()]
    step = int(numbers[0]) if len(numbers) == 1 else None
    if step is not None:
        words = [word for word in words if word not in (numbers[0], "#")]
    if (known := _role_and_rank(" ".join(words))) is None:
        return None
    role, rank = known
    if role is Aside.ROW_NUMBER and (said == "number" or said.startswith(("test", "tc", "case"))):
        role = Column.AUTOID
    if step is not None and role not in _OF_A_STEP:
        return Meaning(Aside.SUBGROUP) if role is Column.PATH else None
    return Meaning(role, rank, step)


@lru_cache(maxsize=4096)
def _role_and_rank(text: str) -> tuple[Role, int] | None:
    match = _ANY.fullmatch(text) or _ANY.fullmatch(text.replace(" ", ""))
    return _PATTERNS[match.lastindex - 1][:2] if match and match.lastindex else None


Names = Callable[[str], Meaning]
"""Looks up what a name means."""


def names_with(chosen: Mapping[Column, str]) -> Names:
    """The user's own choices take precedence."""
    return _preferring(tuple(chosen.items())) if chosen else _meaning


@lru_cache(maxsize=16)  # One object for the same choices, since layouts are cached by it.
def _preferring(chosen: tuple[tuple[Column, str], ...]) -> Names:
    by_name = {folded(name): Meaning(column, CHOSEN) for column, name in chosen}
    return lambda name: by_name.get(folded(name)) or _meaning(name)


@cache
def served(role: Role) -> str | None:
    """The field that a name with this role becomes, as `projection.columns` says it."""
    if isinstance(role, Column):
        return role.value
    if role in (Aside.GROUP_ID, Aside.PARENT_ID, Aside.SUBGROUP):
        return Column.PATH.value
    return OTHER if role in (Aside.REMARK, Aside.UNKNOWN) else None
