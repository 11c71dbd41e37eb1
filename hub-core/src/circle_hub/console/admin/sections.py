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
    """The form handlers. One that has more to say than "Saved." returns a `Notice`."""
    answering: tuple[str, ...] = ()
    """The actions whose result, such as a new token, is shown once and never stored."""
    states: Mapping[str, Callable[[Visit, str], State]] = field(default_factory=dict)
    """By action, gets the state that its form depends on. The form is refused if that changed."""
