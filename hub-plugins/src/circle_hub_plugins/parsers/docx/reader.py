"""docx as text with sections: what the page shows once its tracked changes are accepted.

mammoth gives neither list numbers nor equations, and keeps hidden text, so the XML is read here.
"""

from collections.abc import Iterator

from circle_hub_contracts import Document

from ..elements import Element, load_xml, local_name
from ..original import Original
from ..packages import Package
from ..sections import Heading, text_document
from .numbering import Numbering
from .runs import TextRuns
from .styles import Styles, number_of, value_of

_REMOVED = {"del", "moveFrom", "Fallback"}
_MOST_COLUMNS = 63
"""Word's own limit."""


def read(original: Original) -> Document:
    package = Package(original)
    main = package.main_part("word/document.xml")
    body = load_xml(package.part(main))

    def part(kind: str) -> Element | None:
        name = package.part_of_kind(main, kind, f"word/{kind}.xml")
        return load_xml(package.part(name)) if name else None

    styles = Styles(part("styles"))
    notes = {
        (kind, value_of(note, "id")): note
        for kind in ("footnote", "endnote")
        if (root := part(f"{kind}s")) is not None
        for note in root
    }
    reader = _Reader(original, styles, Numbering(part("numbering"), styles), notes)
    reader.take(body)
    if not reader.lines:
        raise original.failed("parse_no_text")
    return text_document(original, "\n".join(reader.lines).rstrip() + "\n", reader.headings)


def _within(element: Element, *names: str) -> Iterator[Element]:
    """The nearest descendants with these names, which content controls and the like may wrap."""
    for child in element:
        name = local_name(child)
        if name in names:
            yield child
        elif name not in _REMOVED:
            yield from _within(child, *names)


class _Reader:
    def __init__(
        self,
        original: Original,
        styles: Styles,
        numbering: Numbering,
        notes: dict[tuple[str, str], Element],
    ) -> None:
        self.lines: list[str] = []
        self.headings: list[Heading] = []
        self._original = original
        self._styles = styles
        self._numbering = numbering
        self._notes = notes
        self._note_numbers: dict[tuple[str, str], int] = {}
        self._notes_due: list[tuple[str, str]] = []
        self._runs = TextRuns(styles, self._note_mark, self._text_of)
        self._characters = 0

    def take(self, container: Element) -> None:
        for block, text in self._blocks(container):
            if local_name(block) == "tbl":
                self._take_table(block)
            elif (level := self._styles.heading_level(block)) and text.strip():
                self.lines.append(" ".join(text.split()))
                self.headings.append(Heading(len(self.lines), level, self.lines[-1]))
            else:
                self.lines += [line.rstrip() for line in text.splitlines() if line.strip()]
            self._take_notes()

    def _blocks(self, container: Element) -> Iterator[tuple[Element, str]]:
        """Each table, and each paragraph with its text."""
        blocks, carried = list(_within(container, "p", "tbl")), ""
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            if local_name(block) == "tbl":
                yield block, ""
                continue
            text, carried = carried + self._runs.text(block), ""
            is_removed = self._runs.is_end_removed(block)
            if is_removed and following is not None and local_name(following) == "p":
                carried = text
            elif text or not is_removed:
                label = self._numbering.next_label(block)
                yield block, self._counted(label + text if text.strip() else "")

    def _counted(self, text: str) -> str:
        """Count text towards the limit: list numbers and empty columns can outgrow the file."""
        self._characters += len(text)
        self._original.limits.hold("unpacked", self._characters)
        return text

    def _take_table(self, table: Element) -> None:
        """Add a table in Markdown syntax, so that the readers of Markdown tables can read it."""
        cells = list(_within(table, "tc"))
        if len(cells) == 1 or all(map(_is_frame, cells)):
            for cell in cells:
                self.take(cell)
            return
        rows = self._rows(table)
        width = max(map(len, rows), default=0)
        for at, row in enumerate(rows):
            texts = [cell.replace("|", "\\|").replace("\n", "<br>") for cell in row]
            self.lines.append(self._counted(_row_line(texts + [""] * (width - len(row)))))
            if at == 0:
                self.lines.append(_row_line(["---"] * width))
        self.lines += [""] if rows else []

    def _rows(self, table: Element) -> list[list[str]]:
        """A merged cell's text is in its first row and column, and the others are empty."""
        rows = []
        for row in _within(table, "tr"):
            if row.find("{*}trPr/{*}del") is not None:
                continue
            cells = [""] * _columns(row.find("{*}trPr/{*}gridBefore"))
            for cell in _within(row, "tc"):
                merge = cell.find("{*}tcPr/{*}vMerge")
                continues = merge is not None and value_of(merge) != "restart"
                cells.append("" if continues else self._text_of(cell))
                cells += [""] * (_columns(cell.find("{*}tcPr/{*}gridSpan")) - 1)
            if any(cells):
                rows.append(cells)
        return rows

    def _text_of(self, container: Element) -> str:
        """The text of a cell, a note or a text box."""
        lines: list[str] = []
        for block, text in self._blocks(container):
            if local_name(block) == "tbl":
                lines += (" | ".join(row).replace("\n", " ") for row in self._rows(block))
            lines += text.splitlines()
        return "\n".join(line for each in lines if (line := " ".join(each.split())))

    def _note_mark(self, kind: str, note_id: str) -> str:
        key = kind, note_id
        if key not in self._notes:
            return ""
        if key not in self._note_numbers:
            self._note_numbers[key] = len(self._note_numbers) + 1
            self._notes_due.append(key)
        return f"[^{self._note_numbers[key]}]"

    def _take_notes(self) -> None:
        """Add the notes right after the block that cites them, so that they are in its section."""
        for key in self._notes_due:
            text = self._text_of(self._notes[key])
            self.lines += f"[^{self._note_numbers[key]}]: {text}".split("\n")
        self._notes_due.clear()


def _is_frame(cell: Element) -> bool:
    """Whether the cell is only a layout wrapper around another table."""
    return cell.find("{*}tbl") is not None


def _columns(span: Element | None) -> int:
    return min(number_of(span) or 0, _MOST_COLUMNS)


def _row_line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
