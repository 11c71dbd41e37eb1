"""An id that two cases have."""

from collections import Counter
from collections.abc import Iterator

from circle_hub_contracts import Fact
from circle_hub_plugins import hookimpl

from ...case_items import CaseItems
from ...cases import Case
from ...facts import shortened
from ...vocabulary import PackCode
from ..declaration import rule

RULE = rule(
    PackCode.DUPLICATE_AUTOID,
    en="Results, scripts and defects name a case by its id. If two cases share one, they are "
    "taken for each other.",
    zh="执行结果、脚本和缺陷都靠编号指代用例。两条用例共用一个编号就会被混淆。",
    name="cases.csv",
    bad="""\
ID,Title,Steps,Expected
1,Log in,Send the form,The home page opens
1,Log out,Click Log out,The login page opens
""",
    good="""\
ID,Title,Steps,Expected
1,Log in,Send the form,The home page opens
2,Log out,Click Log out,The login page opens
""",
)


@hookimpl
def hub_apply_rules(items: CaseItems) -> Iterator[Fact]:
    cases, target = items.reading.cases, items.target
    first: dict[tuple[str, str], Case] = {}
    counts = Counter(case.file for case in cases)
    for case in cases:
        # Each table of a folder may number its own rows from 1.
        scope = case.file if case.autoid.isdecimal() and counts[case.file] > 1 else ""
        if case.autoid and (earlier := first.setdefault((scope, case.autoid), case)) is not case:
            yield target.repeat("duplicate_autoid", case, earlier, autoid=shortened(case.autoid))
