"""A file of a folder whose cases could not be read."""

from collections.abc import Iterator

from circle_hub_contracts import Fact, Rule, RuleExample, Severity, State, Text, selector
from circle_hub_plugins import hookimpl

from ..case_items import CaseItems
from ..vocabulary import PackCode
from ..wording import MESSAGES

RULE = Rule(
    code=PackCode.UNREADABLE_FILE.value,
    title=PackCode.UNREADABLE_FILE.label,
    severity=Severity.MAJOR,
    explanation=Text(
        en="A file of the folder is damaged, or its layout was not understood. The other files "
        "are read, but nobody reviews this one's cases.",
        zh="文件夹中的某个文件已损坏，或其布局未被识别。其余文件照常读取，但它的用例无人评审。",
    ),
    examples=(
        RuleExample(
            name="pay.csv",
            bad='Title,Steps,Expected\nPay by card,"Click Pay,The order is paid\n',
            good="Title,Steps,Expected\nPay by card,Click Pay,The order is paid\n",
            beside={"cart.csv": "Title,Steps,Expected\nAdd an item,Click Add,The cart shows 1\n"},
        ),
    ),
)


@hookimpl
def hub_apply_rules(items: CaseItems) -> Iterator[Fact]:
    for name, cause in items.reading.unreadable.items():
        problem = MESSAGES.problem("unreadable_file", file=name, cause=cause.message, fix=cause.fix)
        yield Fact(
            code=problem.code,
            requirement="literal",
            state=State.VIOLATED,
            severity=RULE.severity,
            ref=items.target.ref(selector("entry", name)),
            message=problem.message,
            fix=problem.fix,
            data={"file": name, "cause": cause.code},
        )
