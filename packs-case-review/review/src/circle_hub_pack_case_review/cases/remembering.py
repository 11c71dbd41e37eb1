"""What a rule works out from one case alone is kept with its file's reading, which the Hub caches.

So after one file of a folder has changed, that work is not done again for the others.
"""

from collections.abc import Callable

from .case import Case

_OfACase = Callable[[Case], str]
_REMEMBERED: dict[str, _OfACase] = {}


def remembered(work_out: _OfACase) -> _OfACase:
    """For a function of a case's own texts. It must not use the case's file, path or position."""
    name = work_out.__name__
    assert name not in _REMEMBERED, name
    _REMEMBERED[name] = work_out

    def recalled(case: Case) -> str:
        return work_out(case) if case.remembered is None else case.remembered.get(name, "")

    return recalled


def remember(case: Case) -> None:
    case.remembered = {name: text for name, each in _REMEMBERED.items() if (text := each(case))}
