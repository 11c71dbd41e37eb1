"""The command that a line names, among the commands of several builds."""

from collections.abc import Iterable, Set
from typing import NoReturn

from circle_hub_contracts import LineSyntax

from .catalog import Catalog


class Naming:
    """The longest command of the builds in question that the line begins with; failing that, of
    any other build."""

    def __init__(self, own: Set[str], others: Iterable[str], syntax: LineSyntax) -> None:
        self._own = own
        self._catalog = Catalog({*own, *others}, _never_loaded, syntax)
        self._firsts = tuple({first[:1].lower() for first in self._catalog.paths.root.children})
        self._odd = frozenset(syntax.prompt_endings + syntax.quotes)
        self._known: dict[str, str | None] = {}

    def of(self, line: str) -> str | None:
        """A line that begins with a backtick is known to be code."""
        if line not in self._known:
            self._known[line] = self._find(line.removeprefix("`").strip(), line.startswith("`"))
        return self._known[line]

    def _find(self, text: str, is_code: bool) -> str | None:
        if not text[:1].lower().startswith(self._firsts) and self._odd.isdisjoint(text):
            return None
        line, walked = self._catalog.locate(text)
        names = [name for branch in reversed(walked) for name in branch.names]
        name = next((each for each in names if each in self._own), names[0] if names else None)
        # Outside code, a name of one word may just open a sentence: "Set the value to 1".
        is_prose = name and not is_code and " " not in name and line.words[0].istitle()
        return None if is_prose else name


def _never_loaded(name: str) -> NoReturn:
    raise LookupError(name)
