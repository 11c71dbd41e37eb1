"""Rendering a device's output as a terminal would show it, with no I/O."""

import re
from contextlib import suppress

import pyte

COLUMNS = 511
"""The width of the terminal, as the device is told it."""

_COLOUR = re.compile(r"\x1b\[[0-9;:]*m")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class _Line(pyte.Screen):
    """A screen for one line of output. It grows where a terminal would scroll text away."""

    def index(self) -> None:
        self.lines, self.margins = max(self.lines, self.cursor.y + 2), None
        self.cursor_down()

    def reverse_index(self) -> None:
        self.cursor_up()

    def tab(self) -> None:
        # A tab stays a tab, as it does in a line that needs no terminal.
        self.draw(" ")
        self.buffer[self.cursor.y][self.cursor.x - 1] = self.cursor.attrs._replace(data="\t")

    def text(self) -> str:
        rows = (self.buffer[y] for y in sorted(self.buffer))
        return "".join(row[x].data for row in rows for x in range(max(row, default=-1) + 1))


def shown_lines(text: str) -> list[str]:
    lines = (line.rstrip("\r") for line in _COLOUR.sub("", text).split("\n"))
    return [(_emulated(line) if _CONTROL.search(line) else line).rstrip() for line in lines]


def _emulated(line: str) -> str:
    screen = _Line(COLUMNS, 1)
    stream = pyte.Stream(screen)
    # Fed one by one: pyte drops the rest of its input at an unprintable character, and raises
    # at a sequence with parameters that it does not expect. A terminal ignores both.
    for character in line:
        with suppress(TypeError, ValueError, UnboundLocalError):
            stream.feed(character)
    return screen.text()
