"""Build names and manuals, for the packs that serve products added with `product add`."""

import re
from pathlib import PurePosixPath

from circle_hub_contracts import BuildFile, BuildName, Filing, Produced

from .sections import section_entries

MANUAL = "manual"
LINE = "latest"

_MANUALS = (".md", ".markdown", ".txt", ".html", ".htm", ".docx", ".pdf")
_TABLES = (".xlsx", ".xlsm", ".xls", ".ods", ".csv", ".tsv")
_VERSION = re.compile(
    r"(?:[a-z]+[-_ ]|v)?v?(?P<numbers>\d{4}-\d\d-\d\d|\d{1,12}(?:[._]\d{1,12}){1,5}|(?<=v)\d{1,12})"
    r"(?:[-.]?(?P<stage>dev|alpha|beta|rc)[-.]?(?P<count>\d{0,9}))?",
    re.ASCII,
)
_STAGES = ("dev", "alpha", "beta", "rc", None)
_MOST_NUMBERS = 6


def free_build_name(name: str) -> BuildName | None:
    """Accepts any name, on the single line `latest`. Versions and dates sort by their numbers."""
    if not name:
        return None
    order: tuple[int, ...] = ()
    if version := _VERSION.fullmatch(name.lower()):
        numbers = [int(each) for each in re.findall(r"\d+", version["numbers"])]
        numbers += [0] * (_MOST_NUMBERS - len(numbers))
        # The Hub increments the final 0 to place a later build whose name gives no order.
        order = (1, *numbers, _STAGES.index(version["stage"]), int(version["count"] or 0), 0)
    return BuildName(key=name, line=LINE, order=order)


def manual_filing(name: str) -> Filing | None:
    """The `Filing` for a manual, or None if the suffix is not that of a text or a table."""
    is_manual = name.lower().endswith(_MANUALS + _TABLES)
    return Filing(producer=MANUAL, part=name, is_document=True) if is_manual else None


def manual_layer(file: BuildFile) -> Produced:
    assert file.document is not None
    return Produced(entries=section_entries(file.document, PurePosixPath(file.name).stem))
