"""A defect or a requirement as text that can be quoted."""

import re

from lxml import etree

from circle_hub_contracts import JsonObject
from circle_hub_plugins.parsers.web_page import plain_text_of

_WRITTEN_IN_HTML = ("steps", "spec", "verify")
_DATE = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[T ](\d\d:\d\d(?::\d\d)?)(?:\.\d+)?(.*))?")
_OPENS_A_SECTION = re.compile(r"^(?=\s*(?:#{1,6}(?:\s|$)|```|~~~|[-=]+\s*$))", re.MULTILINE)


def tidied(row: JsonObject) -> JsonObject:
    """One spelling for ids and dates, so that the same ticket always gives the same bytes."""
    tidy = dict(row)
    for name, value in row.items():
        if name == "id":
            tidy[name] = str(value).strip().lstrip("0") or "0"
        elif isinstance(value, str) and "date" in name.lower() and (date := _DATE.fullmatch(value)):
            day = f"{date[1]}-{date[2]:0>2}-{date[3]:0>2}"
            tidy[name] = (
                "" if int(date[1]) == 0 else f"{day} {date[4] or ''}{date[5] or ''}".strip()
            )
    return tidy


def as_markdown(row: JsonObject) -> str:
    lines = [f"# {row['id']} {_one_line(row.get('title') or '')}", ""]
    for name, value in sorted(row.items()):
        if name not in ("id", "title", *_WRITTEN_IN_HTML) and value not in (None, "", [], {}):
            lines.append(f"- {_one_line(name)}: {_one_line(value)}")
    for name in _WRITTEN_IN_HTML:
        if text := _text_of(str(row.get(name) or "")):
            lines += ["", f"## {name}", "", _OPENS_A_SECTION.sub(r"\\", text)]
    return "\n".join(lines) + "\n"


def _text_of(html: str) -> str:
    parser = etree.HTMLParser(encoding="utf-8")
    page = etree.fromstring(f"<body>{html}".encode(errors="replace"), parser)
    return plain_text_of(page)


def _one_line(value: object) -> str:
    return " ".join(str(value).split())
