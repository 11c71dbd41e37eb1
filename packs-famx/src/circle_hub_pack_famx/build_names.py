"""Names such as `Rel_FAMX_10_6_0_179`. FAMX and FAMY are one product, whose numbers may differ."""

import re

from circle_hub_contracts import BuildName, PackSettings

_NAME = re.compile(
    r"(?P<channel>[a-z]+)_(?P<name>fam[xy])(?P<platform>-[a-z0-9][\w.-]{0,99}?)?_(?P<numbers>\d{1,9}(?:_\d{1,9}){1,19})",
    re.ASCII,
)


def read_build_name(name: str, settings: PackSettings) -> BuildName | None:
    match = _NAME.fullmatch(name.strip().lower())
    if match is None:
        return None
    order = tuple(map(int, match["numbers"].split("_")))
    rest = f"{match['platform'] or ''}_{'_'.join(map(str, order))}"
    other = "famy" if match["name"] == "famx" else "famx"
    key, twin = (f"{match['channel']}_{each}{rest}" for each in (match["name"], other))
    return BuildName(key=key, twin=twin, line=_line(order, settings), order=order)


def _line(numbers: tuple[int, ...], settings: PackSettings) -> str:
    """The setting `line.10.6.2` names the line of all builds whose numbers begin so."""
    prefixes = [".".join(map(str, numbers[:length])) for length in range(len(numbers), 0, -1)]
    named = (settings.get(f"line.{prefix}") for prefix in prefixes)
    return next((line for line in named if line), prefixes[-2])
