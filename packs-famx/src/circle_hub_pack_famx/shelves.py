"""Which manuals and design documents of a store belong to which builds."""

import re
from collections.abc import Collection, Sequence

from circle_hub_contracts import Listings, PlannedFile

Numbers = tuple[int, ...]
DOCUMENTS = (".md", ".markdown", ".txt", ".docx", ".pdf", ".html", ".htm")
MANUALS = {"cli": "cli_cn.md", "app": "app_cn.md"}

_MANUAL_FOLDER = re.compile(r"rel_fam[xy]_(\d{1,9}(?:[_.]\d{1,9})*)", re.IGNORECASE | re.ASCII)
_LINE = re.compile(r"(?<!\d)(?<!\d[._])(\d{1,3})[._](\d{1,3})(?!\d)", re.ASCII)
_DEEPEST = 12


class Store:
    """One resource's files, as far as they have been listed."""

    def __init__(self, resource: str, design: Sequence[str], listings: Listings) -> None:
        self.folders = [f"{resource}:/"]
        self._files: list[tuple[str, PlannedFile]] = []
        self._design = tuple(f"{each.strip('/')}/".lower() for each in design)
        wanted = (*self._design, *(f"{kind}/" for kind in MANUALS))
        for folder in self.folders:
            for member in listings.get(folder, ()):
                path, whole = member.id.lower(), f"{resource}:{member.id}"
                if not path.endswith("/"):
                    file = PlannedFile(id=whole, name=member.id, version=member.version)
                    self._files.append((path, file))
                elif (
                    path.count("/") <= _DEEPEST
                    and whole not in self.folders
                    and any(path.startswith(each) or each.startswith(path) for each in wanted)
                ):
                    self.folders.append(whole)

    def manuals(self) -> list[tuple[str, Numbers, PlannedFile]]:
        """Each manual, with its kind and the leading version numbers of its builds."""
        found = []
        for path, file in self._files:
            kind, _, rest = path.partition("/")
            folder = _MANUAL_FOLDER.fullmatch(rest.partition("/")[0])
            if folder and path.endswith(f"/{MANUALS.get(kind)}"):
                numbers = tuple(map(int, re.split("[_.]", folder[1])))
                found.append((kind, numbers, file.model_copy(update={"name": MANUALS[kind]})))
        return found

    def designs(self, lines: Collection[Numbers]) -> list[tuple[set[tuple[int, int]], PlannedFile]]:
        """Each design document, with the lines that its path names.

        With none, it is for all lines.
        """
        return [
            ({(int(a), int(b)) for a, b in _LINE.findall(path)}.intersection(lines), file)
            for path, file in self._files
            if path.startswith(self._design)
            and path.endswith(DOCUMENTS)
            and path.rpartition("/")[2] not in MANUALS.values()
        ]
