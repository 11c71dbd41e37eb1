"""What may be a requirement: a row of a table, or a line that begins or ends with an id."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .ids import ID, NUMBER, key_of, says_nothing, typed


class Entry(NamedTuple):
    id: str
    title: str
    position: int
    is_labelled: bool = False
    """Whether a header or label says that this is an id."""
    is_heading: bool = False
    is_withdrawn: bool = False


_OF = r"(?:(?:requirements?|req|(?:user )?story|issue|work item|feature|spec) )"
_ID_HEADERS = (
    rf"{_OF}?key|(?:requirements?|req) ?(?:id|no|number|code|ref)"
    r"|\w{0,4}需求 ?(?:编号|编码|号|标识|id)",
    rf"{_OF}?(?:id|identifier|code|ref|reference)|编号|编码|标识符?",
    rf"{_OF}?(?:no|number)|requirements?|req|需求|序号",
)
_TITLE_HEADERS = (
    rf"{_OF}?(?:title|name|summary)|\w{{0,4}}(?:标题|名称)",
    rf"{_OF}?(?:description|text|statement)|requirements?|(?:user )?story"
    r"|\w{0,4}(?:需求|描述|内容)",
)
_ANOTHER_THING = re.compile(
    r"parent|epic|test|case|related|link|depend|version|release|sprint|priority|用例|父|关联|版本|优先级"
)
_STEPS = re.compile(r"(?:test )?steps?|expected(?: results?)?|\w{0,2}步骤|预期结果")
_GONE = (
    r"deprecated|obsolete|withdrawn|removed|deleted|rejected|cancell?ed|out of scope|won.?t do"
    r"|已?(?:废弃|作废|删除|取消|拒绝)"
)
_GONE_CELL = re.compile(_GONE, re.IGNORECASE)
_GONE_NOTE = re.compile(rf"[(\[【](?:{_GONE})[)\]】]|^[\W\d]{{0,12}}~~", re.IGNORECASE)
_STATUS = re.compile(r"status|state|resolution|状态")
_HEADER_ROWS = 20

_MARKS = r"(?:[\s*+-]{0,16}\[[xX]\])?[\W_]{0,24}?"
_COUNTER = r"\d{1,3}(?:\.\d{1,3}){0,6}|[a-z一二三四五六七八九十]{1,2}(?=[.)、])"
_LIST_NUMBER = rf"(?:(?:{_COUNTER})[.)、 \t][\W_]{{0,8}}?)?"
_LABEL = r"(?i:(?:requirement |req )?id|key|需求编号|需求 ?id|编号)[*_ ]{0,3}:[\W_]{0,6}?"
_LABELLED = re.compile(rf"{_MARKS}{_LABEL}(?P<id>{ID}|{NUMBER})(?P<title>.*)")
_LEADING = re.compile(
    rf"{_MARKS}{_LIST_NUMBER}(?i:(?:requirement|(?:user )?story|需求):? ?)?"
    rf"(?P<id>{ID})(?P<title>.*)"
)
_TRAILING = re.compile(rf"[(\[{{【]#?(?P<id>{ID})[)\]}}】][\W_]{{0,4}}$")
_NUMBERED = re.compile(rf"{_MARKS}(?P<id>{NUMBER})[.)、]?(?P<title>(?:\s|[^\x00-\x7f]).*)")
_LIST_ITEM = re.compile(r"\s*(?:[-*+•·]|\d{1,3}[.)、])")
_DECORATION = " \t*_`~#:|-.、)]】"
_LONGEST = 400


def line_entry(line: str, position: int, *, is_heading: bool = False) -> Entry | None:
    text = typed(line[:_LONGEST])
    labelled = _LABELLED.match(text)
    if found := labelled or _LEADING.match(text):
        title = found["title"] if found["title"].strip("\"', ") else ""
    elif (is_heading or _LIST_ITEM.match(text)) and (found := _TRAILING.search(text)):
        title = text[: found.start()].lstrip("+•· ")
    # Plain lists keep restarting at 1, so their numbers are not ids.
    elif (found := _NUMBERED.match(text)) and (is_heading or "." in found["id"]):
        title = found["title"]
    else:
        return None
    is_withdrawn = _GONE_NOTE.search(text) is not None
    return Entry(
        found["id"], title.strip(_DECORATION), position, bool(labelled), is_heading, is_withdrawn
    )


def row_entries(rows: Sequence[Sequence[str]], first: int) -> Iterator[Entry]:
    """`first` is the position of the first row. A sheet of cases gives none."""
    top = [[key_of(cell[:80].replace("#", " no")) for cell in row] for row in rows[:_HEADER_ROWS]]
    start, header = _header(top)
    if sum(bool(_STEPS.fullmatch(name)) for name in header) > 1:
        return
    columns: dict[int, list[Entry]] = {}
    filled: dict[int, int] = {}
    for position, row in enumerate(rows[start:], first + start):
        for column, cell in enumerate(row):
            filled[column] = filled.get(column, 0) + bool(cell)
            if found := cell and _LEADING.match(typed(cell[:_LONGEST].partition("\n")[0])):
                entry = Entry(found["id"], found["title"].strip(_DECORATION), position)
                columns.setdefault(column, []).append(entry)
    ranks = {column: _rank(name, _ID_HEADERS) for column, name in enumerate(header)}
    others = {c for c, name in enumerate(header) if not ranks[c] and _ANOTHER_THING.search(name)}
    likely = [c for c in columns if c not in others and 2 * len(columns[c]) >= filled[c]]
    named = max(ranks, key=lambda c: ranks[c], default=0)
    by_values = max(
        likely, key=lambda c: (ranks.get(c, 0), len({e.id for e in columns[c]}), -c), default=None
    )
    if by_values is not None and (ranks.get(by_values) or ranks.get(named, 0) < 2):
        column, entries = by_values, columns[by_values]
    elif ranks.get(named):
        column, entries = named, _plain_ids(rows[start:], named, first + start)
    else:
        return
    titles = {c: _rank(name, _TITLE_HEADERS) for c, name in enumerate(header) if c != column}
    title = max((c for c in titles if titles[c]), key=lambda c: titles[c], default=column + 1)
    states = [c for c, name in enumerate(header) if _STATUS.search(name)]
    for entry in entries:
        row = rows[entry.position - first]
        yield entry._replace(
            title=entry.title or " ".join(_cell(row, title)[:_LONGEST].split()),
            is_labelled=ranks.get(column, 0) > 1,
            is_withdrawn="~~" in row[column]
            or any(_GONE_CELL.fullmatch(_cell(row, c)) for c in states),
        )


def _header(top: list[list[str]]) -> tuple[int, list[str]]:
    """The index of the first data row, and the column names. A title or form may be above them."""

    def score(row: list[str]) -> int:
        named = (
            _rank(n, _ID_HEADERS) or _rank(n, _TITLE_HEADERS) or _STEPS.fullmatch(n) for n in row
        )
        return sum(map(bool, named))

    best = max(range(len(top)), key=lambda at: score(top[at]), default=None)
    return (best + 1, top[best]) if best is not None and score(top[best]) else (0, [])


def _plain_ids(rows: Sequence[Sequence[str]], column: int, first: int) -> list[Entry]:
    """Numbers, or words such as `AUTH_LOGIN`. Among numbers, a word is a group's name."""
    cells = (typed(_cell(row, column)).strip(_DECORATION) for row in rows)
    found = [
        Entry(text, "", position)
        for position, text in enumerate(cells, first)
        if len(text) <= 80 and len(text.split()) == 1 and not says_nothing(text)
    ]
    numbered = [each for each in found if any(map(str.isdecimal, each.id))]
    return numbered if 2 * len(numbered) >= len(found) else [e for e in found if e.id.isascii()]


def _rank(name: str, best_first: tuple[str, ...]) -> int:
    fitting = (at for at, pattern in enumerate(best_first) if name and re.fullmatch(pattern, name))
    return len(best_first) - next(fitting, len(best_first))


def _cell(row: Sequence[str], column: int) -> str:
    return row[column].strip() if column < len(row) else ""
