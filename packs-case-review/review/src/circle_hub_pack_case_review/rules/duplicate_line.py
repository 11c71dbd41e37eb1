"""A result that one case expects twice."""

from collections.abc import Iterator

from circle_hub_contracts import Fact
from circle_hub_plugins import hookimpl

from ..case_items import CaseItems
from ..facts import shortened
from ..vocabulary import PackCode
from .declaration import rule

RULE = rule(
    PackCode.DUPLICATE_LINE,
    en="A case has the same result twice. Usually a line was copied and then not edited, so the "
    "result that was meant is missing.",
    zh="一条用例中同一预期出现了两次。通常是复制后忘了修改，本想写的预期因此缺失。",
    bad="""\
- tc: Log in
  - exp: The home page opens
  - exp: The home page opens
""",
    good="""\
- tc: Log in
  - exp: The home page opens
  - exp: The user's name is shown
""",
)


@hookimpl
def hub_apply_rules(items: CaseItems) -> Iterator[Fact]:
    target = items.target
    for case in items.reading.cases:
        for place in case.repeated_results:
            yield target.fault("duplicate_line", case, place.selector, text=shortened(place.text))
