"""Refusing a reading that would blame the author for a column that was not recognised."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence

from circle_hub_contracts import HubError

from ..vocabulary import Column
from ..wording import MESSAGES

_WORD = re.compile(r"[一-鿿]{1,2}|\S+")
_STATES_A_RESULT = re.compile(
    r"\b(?:should|must|is|are|shown|shows|displayed|displays|appears?)\b|显示|提示|成功|失败|返回|应",
    re.IGNORECASE,
)


def is_prose(texts: Sequence[str]) -> bool:
    """Whether these are phrases that vary by row, rather than fixed values like `Smoke test`."""
    words = sum(len(_WORD.findall(text[:200])) for text in texts)
    if not texts or words < 2 * len(texts):
        return False
    return words >= 5 * len(texts) or 2 * len(set(texts)) > len(texts)


def guessed(missing: Sequence[Column], prose: Mapping[str, Sequence[str]]) -> dict[Column, str]:
    """The likeliest of the unrecognised columns for each missing field."""
    names, found = list(prose), {}
    if Column.TITLE in missing and names:
        found[Column.TITLE] = names.pop(0)

    def result_share(name: str) -> float:
        return sum(bool(_STATES_A_RESULT.search(text)) for text in prose[name]) / len(prose[name])

    wants_steps = Column.STEPS in missing
    if Column.EXPECTED in missing and names:
        later = names[1:] if wants_steps and len(names) > 1 else names
        likeliest = max(reversed(later), key=result_share)
        if len(names) > 1 or not wants_steps or result_share(likeliest) > 0.5:
            found[Column.EXPECTED] = likeliest
            names = names[: names.index(likeliest)]
    if wants_steps and names:
        found[Column.STEPS] = max(names, key=lambda name: sum(map(len, prose[name])))
    return {column: found[column] for column in Column if column in found}


def setting(columns: Mapping[Column, str]) -> str:
    """The `columns` setting, quoted for a shell."""
    names = {column.value: name for column, name in columns.items()}
    return "--set " + shlex.quote(f"columns={json.dumps(names, ensure_ascii=False)}")


def unrecognised(guess: Mapping[Column, str], chosen: Mapping[Column, str], rule: str) -> HubError:
    """The error for unrecognised columns. `rule` is one that can read the file as it is, if any."""
    return MESSAGES.error(
        "columns_in_doubt" if rule else "header_in_doubt",
        fields=", ".join(column.value for column in guess),
        names=" | ".join(guess.values()),
        setting=setting({**chosen, **guess}),
        rule=rule,
    )
