"""What a terminal would show of a device's output. Nothing here reads or writes."""

import re

_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[@-Z\\-_])|[\0\a]")
_MOVES = re.compile(r"([\r\b]|\x1b\[0?K)")


def shown_lines(text: str) -> list[str]:
    return [_overwritten(line).rstrip() for line in text.split("\n")]


def _overwritten(line: str) -> str:
    """A device rubs out its pager's text with carriage returns or backspaces, and blanks."""
    cells: list[str] = []
    cursor = 0
    for piece in _MOVES.split(line):
        if piece == "\r":
            cursor = 0
        elif piece == "\b":
            cursor = max(cursor - 1, 0)
        elif _MOVES.fullmatch(piece):
            del cells[cursor:]
        else:
            shown = _ESCAPE.sub("", piece)
            cells[cursor : cursor + len(shown)] = shown
            cursor += len(shown)
    return "".join(cells)
