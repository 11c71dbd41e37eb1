"""A parsed document, and a handle that opens one when it is needed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from circle_hub_contracts import Document, cached_property

if TYPE_CHECKING:
    from .flat import Flat


class Content:
    """A document, with what is derived from it."""

    def __init__(self, document: Document) -> None:
        self.document = document

    @cached_property
    def flat(self) -> "Flat":
        from .flat import Flat

        return Flat(self.document)

    @cached_property
    def members(self) -> dict[str, "Content"]:
        return {name: Content(member) for name, member in self.document.members.items()}

    @cached_property
    def member_starts(self) -> list[tuple[int, str]]:
        """The position in the archive at which each member begins, with its name."""
        members, offsets = self.document.members, self.document.offsets
        return [(offsets[name] + member.extent[0], name) for name, member in members.items()]


@dataclass(frozen=True, slots=True)
class DocumentHandle:
    """A document that the caller is known to have access to. It is opened on first use."""

    ref: str
    digest: str
    """The full digest of the original bytes."""
    name: str
    key: str
    """The digest of the parsed document, by which it is stored and indexed."""
    open: Callable[[], Content]
