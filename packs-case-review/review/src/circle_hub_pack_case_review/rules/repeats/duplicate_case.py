"""A case that repeats an earlier one."""

from collections.abc import Iterator

from circle_hub_contracts import Fact
from circle_hub_plugins import hookimpl

from ...case_items import CaseItems
from ...vocabulary import PackCode
from ..declaration import rule
from .namesakes import copies_across_folders, repeat_facts

RULE = rule(
    PackCode.DUPLICATE_CASE,
    en="Two cases of one module have the same title, preconditions, data, steps and results. The"
    " second tests nothing new, and the two drift apart when one is edited. White space and "
    "list numbers are ignored. Cases for another platform or role are no duplicates. If only the "
    "description, postcondition or another column differs, it is a lead.",
    zh="同一模块中两条用例的标题、前置条件、数据、步骤和预期都相同。第二条没有测到新内容，修"
    "改其中一条后两者还会不一致。空白和列表编号不计。平台或角色不同的用例不算重复。只有描述、后置条件"
    "或其他列不同时，只作为线索。",
    bad="""\
- tc: Log in
  - exp: The home page opens
- tc: Log in
  - exp: The home page opens
""",
    good="""\
- tc: Log in
  - exp: The home page opens
- tc: Log out
  - exp: The login page opens
""",
)


@hookimpl
def hub_apply_rules(items: CaseItems) -> Iterator[Fact]:
    within = list(repeat_facts(items, "duplicate_case", same_results=True))
    yield from within
    yield from copies_across_folders(items, {fact.item for fact in within})
