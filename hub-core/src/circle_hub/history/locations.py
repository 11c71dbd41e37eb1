"""Where a reference leads, as a person would look for it on their own disk."""

from pathlib import PurePath

from circle_hub_contracts import Document, Language, Reference, cached_property
from circle_hub_plugins.local import printable

from ..runs import Run
from ..wiring import wired
from ..wording import MESSAGES


@wired
class Locations:
    run: Run
    path: PurePath
    """The target, as the user named it."""
    language: Language

    def of(self, ref: str | None) -> str:
        """`file:line`, a workbook's row, a page, or just the file (for a mind map)."""
        found = dict(Reference.parse(ref).selectors) if ref and "#" in ref else {}
        entry = found.get("entry", "")
        file = printable(str(self.path / entry))
        if "page" in found:
            return MESSAGES.say(self.language, "location_page", file=file, page=found["page"])
        if "lines" in found:
            return f"{file}:{found['lines'].partition('-')[0]}"
        document = self._document if "row" in found else None
        table = (document.members.get(entry, document)).table if document else None
        if table is None:
            return file
        number, row = map(int, found["row"].partition("-")[0].split("."))
        sheet = table.sheets[number - 1]
        if row <= len(sheet.lines):
            return f"{file}:{sheet.lines[row - 1]}"
        key = "location_sheet_row" if len(table.sheets) > 1 else "location_row"
        return MESSAGES.say(self.language, key, file=file, sheet=sheet.name, row=row)

    @cached_property
    def _document(self) -> Document | None:
        return self.run.evidence[0][1].open().document if self.run.inputs.target else None
