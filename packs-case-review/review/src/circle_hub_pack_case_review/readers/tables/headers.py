"""Where a sheet's header is, and which column holds what."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

from circle_hub_plugins import without_html

from ...cases.spelling import folded
from ...vocabulary import Column
from ..names import CHOSEN, PLAIN, WEAK, Aside, Meaning, Names, Role, is_verdict, served
from ..numbering import split_list
from ..scripts import script_lines

HEADER_ROWS = 20
Rows = Sequence[Sequence[str]]

_SAMPLE = 200
_BODY = (Column.STEPS, Column.EXPECTED)
_NAME_A_CASE = {Column.TITLE, Column.AUTOID}
_STEP_NUMBER = re.compile(r"(?:step|步骤)? ?#?\d{1,3}(?:\.\d{0,2})?", re.IGNORECASE)
_ID = re.compile(r"[A-Za-z][A-Za-z_.-]{0,30}[-_ ]?\d+(?:[-_.]\w{1,12}){0,3}|\d+")
_CODE = re.compile(r"[A-Z][A-Z_-]*[-_]\d+|(?:TC|C)\d+")
_REQUIREMENT = re.compile(r"(?:(?:REQ|US|STORY|FR|SRS)[-_]?[\d.]+[,; ]*)+")
_PRIORITY = re.compile(r"P[0-4]")


@dataclass(slots=True)
class Header:
    row: int
    names: list[str]
    """Each column's name. A blank or repeated name gets its column's number."""
    roles: list[Role]
    columns: dict[Role, list[int]] = field(default_factory=dict)
    """The columns of each role, the best first."""
    numbered: list[dict[Role, int]] = field(default_factory=list)
    """If each step has its own columns, those columns for each step, in order."""
    written: Sequence[str] = ()

    def first(self, role: Role) -> int | None:
        return self.columns[role][0] if role in self.columns else None

    def has(self, role: Role) -> bool:
        return role in self.roles

    def served(self) -> dict[str, str | None]:
        return dict(zip(self.names, map(served, self.roles), strict=True))

    def is_repeated_by(self, cells: Sequence[str]) -> bool:
        return all(
            at < len(cells) and folded(cells[at]) == folded(name)
            for at, name in enumerate(self.written)
            if isinstance(self.roles[at], Column)
        )


def find_header(rows: Rows, names: Names) -> Header | None:
    """Of the top rows, the first that names the most fields. It must name a case."""
    best, most = None, 0
    for row, cells in enumerate(rows[:HEADER_ROWS]):
        meanings = [names(cell.strip()) for cell in cells if cell]
        fields = {role for role, _, _ in meanings if isinstance(role, Column)}
        score = len(fields) + sum(role in fields for role in _BODY)
        score += 10 * sum(rank == CHOSEN for _, rank, _ in meanings)
        if len(fields) >= 2 and score > most:
            best, most = row, score
    if best is None:
        return None
    lacks_a_title = not _NAME_A_CASE & {names(c.strip()).role for c in rows[best]}
    for top in (best, best - 1) if best and lacks_a_title else (best,):
        if joined := with_second_row(rows, top, names):
            return header_at([*rows[: top + 1], joined, *rows[top + 2 :]], top + 1, names)
    return header_at(rows, best, names)


def with_second_row(rows: Rows, row: int, names: Names) -> list[str] | None:
    """The names of a header of two rows, such as `Test Step` over `No` and `Action`.

    The second row has only known names. One of them is below a blank, and none below the case's
    title or id.
    """
    below = rows[row + 1] if row + 1 < len(rows) else ()
    pairs = [(a.strip(), b.strip()) for a, b in zip_longest(rows[row], below, fillvalue="")]
    roles = [names(lower).role for _, lower in pairs if lower]
    if (
        len(roles) > 1
        and Aside.UNKNOWN not in roles
        and any(role in _BODY for role in roles)
        and any(lower and not upper for upper, lower in pairs)
        and any(names(upper).role in _NAME_A_CASE and not lower for upper, lower in pairs)
    ):
        return [lower or upper for upper, lower in pairs]
    return None


def header_at(rows: Rows, row: int, names: Names) -> Header:
    return _Columns(rows, row, names).header()


def filled_columns(rows: Rows, row: int) -> set[int]:
    """The columns with any text below a row. Sampling each empty one would take quadratic time."""
    return {at for cells in islice(rows, row + 1, None) for at, text in enumerate(cells) if text}


def sample(rows: Rows, row: int, at: int) -> list[str]:
    """The first texts of a column below its header."""
    name = rows[row][at].strip() if at < len(rows[row]) else ""
    below = (cells[at].strip() for cells in islice(rows, row + 1, None) if at < len(cells))
    return list(islice((text for text in below if text and text != name), _SAMPLE))


def _mostly(test: Callable[[str], object], texts: Sequence[str], share: float = 0.8) -> bool:
    return bool(texts) and sum(map(bool, map(test, texts))) >= share * len(texts)


def _is_numbered(text: str) -> bool:
    return any(number for number, _ in split_list(without_html(text)))


class _Columns:
    """Gives each column a role by its name, then corrects that by its content."""

    def __init__(self, rows: Rows, row: int, names: Names) -> None:
        self._rows, self._row = rows, row
        self._written = [cell.strip() for cell in rows[row]]
        width = max(map(len, islice(rows, row, None)))
        self._names = self._written + [""] * (width - len(self._written))
        self._meanings = [names(name) for name in self._names]
        filled = filled_columns(rows, row)
        self._texts = [sample(rows, row, at) if at in filled else [] for at in range(width)]

    def header(self) -> Header:
        for at, meaning in enumerate(self._meanings):
            if meaning.rank != CHOSEN:
                self._meanings[at] = self._by_content(at, meaning)
        self._settle_results()
        self._find_steps()
        self._settle_title()
        self._settle_row_numbers()
        numbered = self._numbered()
        for role in (Column.AUTOID, Column.PRIORITY, Column.PATH):
            for at in self._ranked(role)[1:]:
                self._become(at, Aside.REMARK)
        if not self._ranked(Aside.PARENT_ID):
            for at in self._ranked(Aside.GROUP_ID):
                self._become(at, Aside.EXECUTION)
        roles = [meaning.role for meaning in self._meanings]
        own = {at for step in numbered for at in step.values()}
        ranked = {role: [at for at in self._ranked(role) if at not in own] for role in set(roles)}
        ranked[Aside.SUBGROUP] = sorted(ranked.get(Aside.SUBGROUP, ()))
        columns = {role: found for role, found in ranked.items() if found}
        return Header(self._row, self._unique_names(), roles, columns, numbered, self._written)

    def _unique_names(self) -> list[str]:
        names: dict[str, None] = {}
        for at, name in enumerate(self._names):
            name = " ".join(name.split())
            while not name or name in names:
                name = f"{name} ({at + 1})".strip()
            names[name] = None
        return list(names)

    def _become(self, at: int, role: Role, rank: int = PLAIN) -> None:
        self._meanings[at] = Meaning(role, rank)

    def _ranked(self, role: Role) -> list[int]:
        """A role's columns, best first: the user's choice, then non-empty ones by rank and size."""

        def merit(at: int) -> tuple[bool, bool, int, int, int]:
            rank, texts = self._meanings[at].rank, self._texts[at]
            return rank == CHOSEN, bool(texts), rank, len(texts), sum(map(len, texts))

        found = [at for at, meaning in enumerate(self._meanings) if meaning.role is role]
        return sorted(found, key=merit, reverse=True)

    def _filled(self, role: Role) -> list[int]:
        return [at for at in self._ranked(role) if self._texts[at]]

    def _by_content(self, at: int, meaning: Meaning) -> Meaning:
        role, texts = meaning.role, self._texts[at]
        if role is Column.STEPS and _mostly(_STEP_NUMBER.fullmatch, texts):
            return Meaning(Aside.STEP_NUMBER)
        if role is Column.TITLE and meaning.rank <= PLAIN and _mostly(_ID.fullmatch, texts):
            return Meaning(Column.AUTOID, WEAK)
        is_open = role is Aside.UNKNOWN or (role is Column.EXPECTED and meaning.rank == WEAK)
        if is_open and _mostly(is_verdict, texts) and any(map(str.isalpha, texts)):
            return Meaning(Aside.EXECUTION)
        if role is Aside.UNKNOWN:
            if _mostly(_REQUIREMENT.fullmatch, texts):
                return Meaning(Column.REQUIREMENTS)
            if _mostly(_PRIORITY.fullmatch, texts):
                return Meaning(Column.PRIORITY, WEAK - 1)
            if at == 0 and _mostly(_CODE.fullmatch, texts):
                return Meaning(Column.AUTOID, WEAK - 1)
        return meaning

    def _settle_results(self) -> None:
        """If there is a column `Expected`, treat a column `Result` as the actual result."""
        for role in _BODY:
            ranks = {at: self._meanings[at].rank for at in self._ranked(role)}
            best = max(ranks.values(), default=WEAK)
            for at, rank in ranks.items():
                if (
                    self._meanings[at].step is None
                    and rank < best
                    and (rank == WEAK or best == CHOSEN)
                ):
                    happened = re.search("result|outcome|结果", self._names[at], re.IGNORECASE)
                    self._become(at, Aside.EXECUTION if happened and rank == WEAK else Aside.REMARK)

    def _find_steps(self) -> None:
        """Treat an unknown column of numbered lists as steps, and a later one as results."""
        unknown = sorted(self._filled(Aside.UNKNOWN))
        lists = [at for at in unknown if _mostly(_is_numbered, self._texts[at], 0.6)]
        if not self._filled(Column.STEPS):
            has_title = bool(self._filled(Column.TITLE))
            described = sorted(self._filled(Column.DESCRIPTION))[0 if has_title else 1 :]
            scripts = [
                at
                for at in (*unknown, *described)
                if _mostly(lambda text: script_lines(without_html(text)), self._texts[at], 0.6)
            ]
            listed = [at for at in described if _mostly(_is_numbered, self._texts[at], 0.6)]
            by_row = described[-1:] if self._filled(Aside.STEP_NUMBER) else []
            # With three such columns, the first could be preconditions, so don't guess.
            wanted = 1 if self._ranked(Column.EXPECTED) else 2
            if found := scripts or (lists if len(lists) <= wanted else []) or listed or by_row:
                self._become(found[0], Column.STEPS)
        steps = self._filled(Column.STEPS)
        after = [at for at in lists if steps and at > steps[0]]
        if len(after) == 1 and not self._ranked(Column.EXPECTED):
            self._become(after[0], Column.EXPECTED)

    def _settle_title(self) -> None:
        titles, described = self._filled(Column.TITLE), self._filled(Column.DESCRIPTION)
        # If rows share a scenario but have their own descriptions, the scenario is their group.
        if (
            titles
            and described
            and self._meanings[titles[0]].rank == WEAK
            and len(set(self._texts[titles[0]])) < len(set(self._texts[described[0]]))
        ):
            by_step = self._filled(Aside.STEP_NUMBER)
            titles = titles if by_step else []
        if not titles and described:
            self._become(described[0], Column.TITLE, CHOSEN)
        for at in self._ranked(Column.TITLE)[1:]:
            is_summary = self._meanings[at].rank == PLAIN
            self._become(at, Column.DESCRIPTION if is_summary else Aside.REMARK)

    def _settle_row_numbers(self) -> None:
        """Decide what `No.` numbers: the steps if it restarts, and otherwise the cases or rows."""
        title = next(iter(self._filled(Column.TITLE)), None)
        for at in self._filled(Aside.ROW_NUMBER):
            texts = self._texts[at]
            if len(set(texts)) < len(texts):
                if not self._filled(Aside.STEP_NUMBER):
                    self._become(at, Aside.STEP_NUMBER)
            elif (
                title is not None
                and not self._ranked(Column.AUTOID)
                and len(set(self._texts[title])) >= len(texts)
            ):
                self._become(at, Column.AUTOID)

    def _numbered(self) -> list[dict[Role, int]]:
        steps: dict[int, dict[Role, int]] = {}
        for at, (role, _, number) in enumerate(self._meanings):
            if number is not None:
                steps.setdefault(number, {}).setdefault(role, at)
        actions, results = (sorted(self._ranked(role)) for role in _BODY)
        pairs = list(zip(actions, results, strict=False))
        in_order = [at for pair in pairs for at in pair]
        alternate = len(actions) == len(results) > 1 and in_order == sorted(in_order)
        if (
            alternate
            and len(steps) < len(pairs)
            and (steps or len({self._names[at] for at in actions}) == 1)
        ):
            return [{Column.STEPS: action, Column.EXPECTED: result} for action, result in pairs]
        if not any(Column.STEPS in step for step in steps.values()):
            return []
        return [steps[number] for number in sorted(steps)]
