"""A listed requirement that no case names."""

from collections.abc import Iterator

from circle_hub_contracts import Fact, Severity, State

from ..case_items import CaseItems
from ..requirements import Matrix
from ..vocabulary import PackCode
from ..wording import MESSAGES
from .declaration import rule

RULE = rule(
    PackCode.REQUIREMENT_UNCOVERED,
    en="No case names a requirement of the file that --requirements gives, so nothing shows that "
    "it is tested. One that is withdrawn needs no case, and one with parts is judged by them.",
    zh="--requirements 给出的某条需求没有任何用例关联，因此无法说明它已被测试。"
    "已废弃的需求不需要用例；有子需求的按其子需求判断。",
    severity=Severity.MAJOR,
    requirements="- REQ-1 A buyer can pay by card\n- REQ-2 A buyer can cancel an order\n",
    name="cases.csv",
    bad="""\
Title,Steps,Expected,Requirement
Pay by card,Click Pay,The order is paid,REQ-1
""",
    good="""\
Title,Steps,Expected,Requirement
Pay by card,Click Pay,The order is paid,REQ-1
Cancel an order,Click Cancel,The order is gone from the list,REQ-2
""",
)


def facts(items: CaseItems, matrix: Matrix) -> Iterator[Fact]:
    is_any_named = any(case.requirements for case in items.reading.cases)
    for row in matrix.rows:
        listed = row.requirement
        if row.cases or row.has_parts or listed.is_withdrawn:
            continue
        problem = MESSAGES.problem("requirement_uncovered", name=listed.name, place=listed.place)
        yield Fact(
            code=problem.code,
            requirement="literal",
            state=State.VIOLATED,
            message=problem.message,
            fix=problem.fix if is_any_named else MESSAGES.text("requirements_unnamed_fix"),
            data={"requirement": listed.id, "title": listed.title, "source_ref": listed.ref},
        )
