"""The platform's convention: product, project, `NNN: line`, `NNN: train`, module."""

import re
from dataclasses import dataclass

_NUMBERED = r"\d+\s*[:：]\s*"
_LINE = re.compile(_NUMBERED + r"(\d+(?:\.\d+)+)")
_TRAIN = re.compile(_NUMBERED + r"(\d+(?:\.\d+)+-R\d+-\d{4}/\d\d?)", re.IGNORECASE)
_DEPTH = 5


@dataclass(frozen=True, slots=True)
class Whereabouts:
    """What a path says about a document's place. Parts that it doesn't give are `None`."""

    root: str | None = None
    line: str | None = None
    train: str | None = None
    module: str | None = None


def whereabouts(path: str) -> Whereabouts:
    """`path` has the folders above a document, each followed by ` /`."""
    folders = [each.strip() for each in path.removesuffix(" /").split(" / ")]
    (line_at, line), (train_at, train) = _only(_LINE, folders), _only(_TRAIN, folders)
    below = folders[train_at + 1 :] if train else []
    if not train and (line_at, len(folders)) == (2, _DEPTH):
        below = folders[-1:]
    return Whereabouts(folders[0] or None, line, train, below[0] if below else None)


def _only(pattern: re.Pattern[str], folders: list[str]) -> tuple[int, str | None]:
    found = [
        (at, match[1]) for at, each in enumerate(folders) if (match := pattern.fullmatch(each))
    ]
    return found[0] if len(found) == 1 else (-1, None)
