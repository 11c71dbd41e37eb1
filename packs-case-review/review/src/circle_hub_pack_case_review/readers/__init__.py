"""From a document to test cases: one reader for each layout, tried in a fixed order."""

from collections.abc import Callable

from circle_hub_contracts import Document
from circle_hub_plugins.parsers.markdown_text import with_outline

from ..cases import Reading
from ..parameters import CaseParameters
from .absence import no_cases
from .folders import fitted, read_folder
from .forms import read_forms
from .gherkin import read_gherkin
from .maps import read_map
from .records import read_records
from .tables import read_table
from .texts import read_text

Reader = Callable[[Document, CaseParameters], Reading | None]
"""Returns None for a document of another layout. Raises `PROJECTION_FAILED` for one of its own
layout whose cases it cannot read."""

READERS: tuple[Reader, ...] = (
    read_forms,
    read_table,
    read_gherkin,
    read_records,
    read_text,
    read_map,
)

__all__ = ["READERS", "Reader", "read_cases", "read_member"]


def read_cases(document: Document, parameters: CaseParameters) -> Reading:
    """The document's cases. With none, it raises `PROJECTION_FAILED`."""
    if document.members:
        return read_folder(document, lambda name, each: read_member(name, each, parameters))
    for reader in READERS:
        if reading := reader(document, parameters):
            return reading
    raise no_cases("no_structure", media_type=document.media_type)


def read_member(name: str, document: Document, parameters: CaseParameters) -> Reading | None:
    """The cases of one file of a folder; None if it holds none."""
    return fitted(name, document, parameters, _read_with_or_without_outline)


def _read_with_or_without_outline(document: Document, parameters: CaseParameters) -> Reading:
    """Only the rules for maps need the outline of a Markdown file, which is slow to make."""
    lacks_one = document.media_type == "text/markdown" and document.outline is None
    if lacks_one and (reading := read_text(document, parameters)):
        return reading
    return read_cases(with_outline(document), parameters)
