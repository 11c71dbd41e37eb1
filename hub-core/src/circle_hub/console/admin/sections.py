"""What a section of the admin's pages is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ..visit import Visit
from .forms import State


@dataclass(frozen=True, slots=True)
class AdminPage:
    shown: Callable[[Visit], Mapping[str, object]]
    """The values of its template."""
    actions: Mapping[str, Callable[[Visit], object]] = field(default_factory=dict)
    """One that has more to say than "Saved." returns a `Notice`."""
    answering: tuple[str, ...] = ()
    """The actions whose result is shown at once and kept nowhere, as a new token must be."""
    states: Mapping[str, Callable[[Visit, str], State]] = field(default_factory=dict)
    """By action, what its form rests on, given the thing's name. If that changed, it is refused."""
