"""What a section of the admin's pages is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ..visit import Visit


@dataclass(frozen=True, slots=True)
class Section:
    shown: Callable[[Visit], Mapping[str, object]]
    """The values of its template."""
    actions: Mapping[str, Callable[[Visit], object]] = field(default_factory=dict)
    answering: tuple[str, ...] = ()
    """The actions whose result is shown at once and kept nowhere, as a new token must be."""
    notices: Mapping[str, str] = field(default_factory=dict)
    """By action, what to say afterwards where that is not "saved"."""
