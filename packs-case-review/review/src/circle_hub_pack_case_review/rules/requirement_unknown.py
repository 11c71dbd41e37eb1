"""A case's requirement that the list lacks."""

from collections.abc import Iterator

from circle_hub_contracts import Fact

from ..case_items import CaseItems
from ..facts import lead
from ..requirements import Matrix
from ..vocabulary import PackCode
from .declaration import rule

RULE = rule(
    PackCode.REQUIREMENT_UNKNOWN,
    en="A case names a requirement that the file of --requirements lacks: the id is mistyped, or "
    "the requirement is gone. An id of another kind, such as BUG-7 beside REQ-1, is a lead.",
    zh="用例关联的需求不在 --requirements 给出的文件中：编号写错了，或该需求已被删除。"
    "另一类编号（如 REQ-1 之外的 BUG-7）只作为线索。",
    requirements="- REQ-1 A buyer can pay by card\n",
    name="cases.csv",
    bad="Title,Steps,Expected,Requirement\nPay by card,Click Pay,The order is paid,REQ-11\n",
    good="Title,Steps,Expected,Requirement\nPay by card,Click Pay,The order is paid,REQ-1\n",
)


def facts(items: CaseItems, matrix: Matrix) -> Iterator[Fact]:
    for case, text, is_sure in matrix.unknown:
        fact = items.target.fault("requirement_unknown", case, requirement=text)
        yield fact if is_sure else lead(fact)
