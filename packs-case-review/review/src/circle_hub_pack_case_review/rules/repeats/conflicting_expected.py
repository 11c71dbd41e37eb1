"""A case that repeats an earlier one, but expects other results."""

from collections.abc import Iterator

from circle_hub_contracts import Fact
from circle_hub_plugins import hookimpl

from ...case_items import CaseItems
from ...vocabulary import PackCode
from ..declaration import rule
from .namesakes import repeat_facts

RULE = rule(
    PackCode.CONFLICTING_EXPECTED,
    en="Two cases of one module do the same and expect different results. One of them is wrong, "
    "or a condition that tells them apart is missing.",
    zh="同一模块中两条用例的操作相同，预期却不同。要么其中一条有误，要么漏写了区分两者的条件。",
    bad="""\
- tc: Log in
  - exp: The home page opens
- tc: Log in
  - exp: An error is shown
""",
    good="""\
- tc: Log in
  - exp: The home page opens
- tc: Log in with a wrong password
  - exp: An error is shown
""",
)


@hookimpl
def hub_apply_rules(items: CaseItems) -> Iterator[Fact]:
    return repeat_facts(items, "conflicting_expected", same_results=False)
