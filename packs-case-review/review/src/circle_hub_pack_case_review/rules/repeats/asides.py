"""What two cases with the same steps may still differ in: description, postcondition, columns."""

import re
from functools import lru_cache

from ...cases import Case
from ...cases.spelling import folded

_SETTING = re.compile(
    r"\b(?:platforms?|browsers?|os|devices?|env|environments?|roles?|locales?|languages?|versions?"
    r"|config(?:uration)?s?|editions?|regions?)\b|平台|浏览器|操作系统|设备|机型|终端|环境|角色|语言|版本|配置"
)
_FILING = re.compile(r"\b(?:id|key|no|folder|author|owner|ownership|priority)\b|编号|序号|作者")


@lru_cache(maxsize=1024)
def _words(name: str) -> str:
    return name.lower().replace("_", " ")


@lru_cache(maxsize=1024)
def _settings_among(names: tuple[str, ...]) -> list[str]:
    return sorted(name for name in names if _SETTING.search(_words(name)))


def setting_of(case: Case) -> tuple[tuple[str, str], ...]:
    """The columns that say where, or as whom, it is run. Cases that differ in one are variants."""
    names = _settings_among(tuple(case.other))
    return tuple([(name, folded(case.other[name])) for name in names]) if names else ()


def are_variants(case: Case, other: Case) -> bool:
    """Whether the cases differ in such a column. A blank one matches any value."""
    ours = dict(setting_of(case))
    return any(ours.get(name, text) != text for name, text in setting_of(other))


def differing_asides(case: Case, other: Case) -> list[str]:
    """The names of the fields that may tell two cases apart, though code can't know."""
    ours, theirs = _asides(case), _asides(other)
    return [
        name for name in ours | theirs if folded(ours.get(name, "")) != folded(theirs.get(name, ""))
    ]


def _asides(case: Case) -> dict[str, str]:
    columns = {name: text for name, text in case.other.items() if not _FILING.search(_words(name))}
    return {"description": case.description, "postcondition": case.postcondition} | columns
