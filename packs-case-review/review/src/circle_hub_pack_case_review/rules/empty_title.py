"""A case, or a row that looks like one, with no title."""

from collections.abc import Iterator

from circle_hub_contracts import Fact, State
from circle_hub_plugins import hookimpl

from ..case_items import CaseItems
from ..facts import shortened
from ..vocabulary import PackCode
from ..wording import MESSAGES
from .declaration import rule

RULE = rule(
    PackCode.EMPTY_TITLE,
    en="A case with no title can't be found in a list or a report. A table's row that has an id "
    "and steps but no title is not read as a case, so nobody would review it.",
    zh="没有标题的用例在列表和报告中无从查找。表格中有编号和步骤却没有标题的行不会被读作用例"
    "，也就无人评审。",
    name="cases.csv",
    bad="""\
ID,Title,Steps,Expected
1,Log in,Send the form,The home page opens
2,,Click Log out,The login page opens
""",
    good="""\
ID,Title,Steps,Expected
1,Log in,Send the form,The home page opens
2,Log out,Click Log out,The login page opens
""",
)


@hookimpl
def hub_apply_rules(items: CaseItems) -> Iterator[Fact]:
    reading, target = items.reading, items.target
    yield from (target.fault("empty_title", case) for case in reading.cases if not case.title)
    for place in reading.untitled:
        problem = MESSAGES.problem("untitled_row", text=shortened(place.text))
        yield Fact(
            code=problem.code,
            requirement="literal",
            state=State.VIOLATED,
            ref=target.ref(place.selector),
            message=problem.message,
            fix=problem.fix,
        )
