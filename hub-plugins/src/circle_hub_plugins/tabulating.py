"""The report of a task whose rows are facts."""

from collections.abc import Mapping, Sequence

from pydantic import JsonValue

from circle_hub_contracts import Fact, Language, Report, ReportTable, Section, Text

from .markup import escaped

_ROWS_IN_TEXT = 200


def tabulated(
    title: Text,
    facts: Sequence[Fact],
    tables: Mapping[str, tuple[Text, Sequence[str]]],
    language: Language,
) -> Report:
    """Build a report with one table for each fact code in `tables`.

    Each code maps to `title|column|column…` and to the field of `data` for each column. The fields
    `ref` and `message` come from the fact itself. Cross-item facts open the report.
    """
    made = []
    for code, (heads, fields) in tables.items():
        name, *columns = heads.to(language).split("|")
        values = (
            {"ref": fact.ref, "message": fact.message.to(language), **fact.data}
            for fact in facts
            if fact.code == code
        )
        if rows := tuple(tuple(_cell(each.get(field)) for field in fields) for each in values):
            made.append(ReportTable(title=name, columns=tuple(columns), rows=rows))
    summary = "\n\n".join(escaped(each.message.to(language)) for each in facts if each.cross_item)
    sections = [Section(title=title.to(language), text=summary)] if summary else []
    sections += (Section(title=table.title, text=markdown_table(table)) for table in made)
    return Report(title=title.to(language), sections=tuple(sections), tables=tuple(made))


def _cell(value: JsonValue) -> JsonValue:
    return ", ".join(map(str, value)) if isinstance(value, list) else value


def markdown_table(table: ReportTable) -> str:
    """The table's first rows as Markdown, with a line that says how many more there are."""
    head, *rows = (
        "| " + " | ".join("" if cell is None else escaped(cell) for cell in row) + " |"
        for row in (table.columns, *table.rows[:_ROWS_IN_TEXT])
    )
    more = ["", f"… {len(rows)} / {len(table.rows)} (xlsx)"] if len(table.rows) > len(rows) else []
    return "\n".join([head, "|---" * len(table.columns) + "|", *rows, *more])
