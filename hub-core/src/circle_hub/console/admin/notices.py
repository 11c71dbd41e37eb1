"""What the page says after a form."""

from collections.abc import Iterable

from circle_hub_contracts import Text

from ...admin import Notice
from ..visit import Visit


def done(visit: Visit, key: str, but: Iterable[Text | str] = (), /, **values: object) -> Notice:
    """`but` is what else happened, or what is still wrong."""
    more = tuple(map(visit.worded, but))
    lines = (visit.say(f"ui_done_{key}", **values), *more)
    return Notice(lines=lines, tone="caution" if more else "good")
