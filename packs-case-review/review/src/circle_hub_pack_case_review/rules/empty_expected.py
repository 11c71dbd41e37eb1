"""A case with no expected result, or with a blank one."""

from collections.abc import Iterator

from circle_hub_contracts import Fact
from circle_hub_plugins import hookimpl

from ..case_items import CaseItems
from ..vocabulary import PackCode
from .declaration import rule

RULE = rule(
    PackCode.EMPTY_EXPECTED,
    en="A case that does not say what should be seen can't fail. A picture counts as a result; a"
    " blank result node does not.",
    zh="不写明应当看到什么的用例永远不会失败。图片算作预期，空白的预期节点不算。",
    name="cases.csv",
    bad="""\
ID,Title,Steps,Expected
1,Log in,Send the form,The home page opens
2,Log out,Click Log out,
""",
    good="""\
ID,Title,Steps,Expected
1,Log in,Send the form,The home page opens
2,Log out,Click Log out,The login page opens
""",
)


@hookimpl
def hub_apply_rules(items: CaseItems) -> Iterator[Fact]:
    target = items.target
    for case in items.reading.cases:
        if not case.blank_results and not case.has_result:
            yield target.fault("no_result", case)
        for place in case.blank_results:
            yield target.fault("blank_result", case, place.selector)
