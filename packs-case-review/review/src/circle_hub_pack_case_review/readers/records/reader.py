"""The rule `records`: a case is an object or an element that has a title, and steps or results."""

import re
from collections.abc import Iterator

from circle_hub_contracts import Document, Outline

from ...cases import Branch, Case, Reading, Step
from ...parameters import CaseParameters
from ...vocabulary import CaseRule, Column
from ...wording import MESSAGES
from ..absence import no_cases
from ..doubt import guessed, is_prose, unrecognised
from ..filling import Filler, branch_after, path_of
from ..names import PLAIN, Aside, Names, Role, names_with, served
from ..numbering import Entry, split_list
from .members import Member, from_elements, from_values

_FORMATS = {
    "application/json": from_values,
    "application/yaml": from_values,
    "application/xml": from_elements,
}
_BODY = (Column.STEPS, Column.EXPECTED)
_WRAPPER = re.compile(r"<<|fields|custom|custom_?fields|test_?script|meta(?:data)?", re.IGNORECASE)
_LIST_OF_CASES = re.compile(r"(?:test[ _-]?)?cases?|(?:测试)?用例(?:列表)?", re.IGNORECASE)
_ONLY_HOLDS = re.compile(
    r"(?:test[ _-]?)?(?:cases?|suites?)|tests?|scenarios?|sections?|modules?|folders?|groups?|items"
    r"|children|data|values?|results?|entities|issues|records|root|(?:测试)?用例(?:列表)?",
    re.IGNORECASE,
)
_NAMES_A_VALUE = ("doc_id", "key", "issuekey", "name", "title", "value", "id")


def read_records(document: Document, parameters: CaseParameters) -> Reading | None:
    outline, members_of = document.outline, _FORMATS.get(document.media_type)
    if outline is None or members_of is None:
        return None
    # A mind map may be saved as JSON too.
    if members_of is from_values and outline.id_selector != "ptr":
        return None
    if parameters.case_rule not in (CaseRule.AUTO, CaseRule.RECORDS) or parameters.prefixes:
        return None
    reader = _Reader(outline, names_with(parameters.columns))
    reader.visit(members_of(outline), ())
    reading = reader.reading
    cases = reading.cases
    is_asked_for = parameters.case_rule is CaseRule.RECORDS or parameters.columns
    # Not all such records are cases: CI jobs have names and steps, and reports list test cases.
    if not cases or not (is_asked_for or reader.says_cases or any(c.has_result for c in cases)):
        raise no_cases("no_records")
    if parameters.case_rule is CaseRule.AUTO:
        _refuse_in_doubt(cases, parameters)
    return reading


def _refuse_in_doubt(cases: list[Case], parameters: CaseParameters) -> None:
    has = (any(case.steps for case in cases), any(case.has_result for case in cases))
    missing = [column for column, found in zip(_BODY, has, strict=True) if not found]
    names = names_with(parameters.columns)
    others: dict[str, list[str]] = {}
    for case in cases[:200] if missing else ():
        for name, text in case.other.items():
            if names(name).role is Aside.UNKNOWN:
                others.setdefault(name, []).append(text)
    prose = {name: texts for name, texts in others.items() if is_prose(texts)}
    if guess := guessed(missing, prose):
        raise unrecognised(guess, parameters.columns, CaseRule.RECORDS.value)


def _unwrapped(record: Member) -> Iterator[Member]:
    """The record's members, with wrappers such as `fields` replaced by their own members."""
    for member in record.members:
        if not member.members or not _WRAPPER.fullmatch(member.name):
            yield member
            continue
        for inner in _unwrapped(member):
            pair = {each.name: each for each in inner.members}
            if "name" in pair and "value" in pair:
                yield Member(inner.node, pair["name"].text, pair["value"].written())
            else:
                yield inner


def _short(member: Member) -> str:
    """A tag, a priority or a requirement may be an object with an id and a name."""
    named = {each.name.lower(): each.text for each in member.members if each.text}
    if not member.text and len(named) == sum(bool(each.text) for each in member.members):
        for name in _NAMES_A_VALUE:
            if name in named:
                return named[name]
    return member.text or "\n".join(filter(None, map(_short, member.members)))


class _Reader:
    def __init__(self, outline: Outline, names: Names) -> None:
        self._outline, self._names = outline, names
        self._branch = Branch()
        self.reading = Reading(CaseRule.RECORDS, [])
        self.says_cases = False
        """Whether the file's words show that these are test cases, though none has a result."""

    def visit(self, holder: Member, path: tuple[str, ...], *, listed: bool = False) -> None:
        """Look for cases below `holder`. `listed` means that its name says that it holds cases."""
        entries = [(each, self._roles(each)) for each in holder.members if each.members]
        beside_a_case = {each.name for each, roles in entries if self._is_case(each, roles)}
        for member, roles in entries:
            is_named_so = bool(_LIST_OF_CASES.fullmatch(member.name))
            has_title = Column.TITLE in roles and not self._holds_cases(member)
            is_listed = listed or is_named_so or member.name in beside_a_case
            if (
                self._is_case(member, roles)
                or (has_title and is_listed)
                or (has_title and self._is_bare_list(holder) and self._has_title_key(member))
            ):
                self._add(member, path)
            else:
                titles = (each.text for each in member.members if self._is_group_name(each))
                name = next(titles, "" if _ONLY_HOLDS.fullmatch(member.name) else member.name)
                if member.node == 0 and name == member.name:
                    name = ""
                self.visit(member, (*path, name) if name else path, listed=is_named_so)

    def _roles(self, member: Member) -> set[Role]:
        return {self._names(each.name).role for each in _unwrapped(member) if self._may_name(each)}

    def _may_name(self, member: Member) -> bool:
        """Whether a member can be a case's field.

        A list under `tests` or `results` may hold cases.
        """
        role, rank, _ = self._names(member.name)
        if role is Column.TITLE or role is Column.DESCRIPTION:
            return bool(member.text)
        return rank >= PLAIN or not any(each.members for each in member.members)

    def _is_case(self, member: Member, roles: set[Role]) -> bool:
        if roles.isdisjoint(_BODY) or self._holds_cases(member):
            return False
        if not roles.isdisjoint((Column.TITLE, Column.AUTOID, Column.DESCRIPTION)):
            return True
        return Column.STEPS in roles and self._names(member.name).role is not Column.STEPS

    def _holds_cases(self, member: Member) -> bool:
        return any(
            each.members
            and self._names(each.name).role is Column.TITLE
            and self._names(each.name).rank <= PLAIN
            for each in member.members
        )

    def _is_bare_list(self, holder: Member) -> bool:
        return holder.node == 0 and not any(each.name for each in holder.members[:1])

    def _has_title_key(self, member: Member) -> bool:
        return any(each.name.lower() in ("title", "标题") for each in member.members)

    def _is_group_name(self, member: Member) -> bool:
        return bool(member.text) and self._names(member.name).role in (Column.TITLE, Column.PATH)

    def _add(self, record: Member, path: tuple[str, ...]) -> None:
        outline, cases = self._outline, self.reading.cases
        first, last = outline.span(record.node)
        if cases and first <= cases[-1].last:
            raise MESSAGES.error("cases_share_a_line", line=first)
        key, selector = f"@{outline.path(record.node)}", outline.selector(record.node)
        filler = Filler(case := Case(key, selector, first, last, 1, self._branch, ""))
        named: list[tuple[str, str]] = []
        results: list[Entry] = []
        steps: list[Step] = []
        members = list(_unwrapped(record))
        for member in members:
            role = self._names(member.name).role
            if role is Column.STEPS and member.members and not member.text:
                for each in member.members if self._is_list(member) else [member]:
                    steps += self._steps(each, filler)
            elif role is Column.EXPECTED and member.members and not member.text:
                results += (Entry(None, each.written()) for each in member.members)
            elif role in (Column.TAGS, Column.REQUIREMENTS, Column.PRIORITY):
                named.append((member.name, _short(member)))
                continue
            elif role is Column.PATH:
                named.append((member.name, _short(member).replace("\n", " > ")))
                continue
            else:
                named.append((member.name, member.text or member.written()))
                continue
            self.reading.columns[member.name] = served(role)
        self._add_listed(filler, steps, named)
        roles = filler.add_named(named, self._names)
        if results:
            self._add_results(filler, results)
        for name, text in named:
            if roles[name] in (Column.PATH, Aside.SUBGROUP) and path[-1:] != (text,):
                path = (*path, *path_of(text, name))
            self.reading.columns.setdefault(name, served(roles[name]))
        if not case.title:
            is_keyed = record.name and not _ONLY_HOLDS.fullmatch(record.name)
            case.title = record.name if is_keyed else ""
        filler.finish()
        if not case.title and Column.TITLE not in roles.values():
            case.title, case.description = case.description or case.autoid, ""
        self._branch = case.branch = branch_after(self._branch, path, first, first + 1)
        self.says_cases = self.says_cases or bool(
            case.precondition
            or any(self._is_written_step(member) for member in members)
            or (
                not case.steps
                and sum(is_prose([text]) for text in case.other.values()) > 1
                and self._has_title_key(record)
            )
        )
        cases.append(case)

    def _is_written_step(self, member: Member) -> bool:
        texts = [each.text for each in (member, *member.members) if each.text]
        return self._names(member.name).role is Column.STEPS and is_prose(texts)

    def _is_list(self, member: Member) -> bool:
        return len({each.name for each in member.members}) == 1

    def _add_listed(self, filler: Filler, steps: list[Step], named: list[tuple[str, str]]) -> None:
        """Add a list of steps, and pair them with the results in a text field beside it."""
        if not steps:
            return
        for number, step in enumerate(steps, 1):
            step.number = number
        texts = [each for each in named if self._names(each[0])[:2] == (Column.EXPECTED, PLAIN)]
        for name, text in texts:
            named.remove((name, text))
            self.reading.columns[name] = Column.EXPECTED.value
        filler.pair(steps, [entry for _, text in texts for entry in split_list(text)])

    def _add_results(self, filler: Filler, results: list[Entry]) -> None:
        """A list of results as long as the list of steps pairs with it."""
        case = filler.case
        pairs = len(results) == len(case.steps) and not case.has_result
        for at, (_, text) in enumerate(results):
            step = case.steps[at if pairs else 0] if pairs or len(case.steps) == 1 else None
            filler.add_result(step.expected if step else case.expected, text)

    def _steps(self, member: Member, filler: Filler) -> list[Step]:
        if not member.members:
            return [Step(member.text, [])] if member.text else []
        parts = list(_unwrapped(member))
        if len(parts) == 1 and parts[0].members:
            return self._steps(parts[0], filler)
        step, nested = Step(member.text, []), []
        actions: list[str] = []
        weaker: list[tuple[str, str]] = []
        for part in parts:
            role, text = self._names(part.name).role, part.written()
            if role is Column.EXPECTED:
                filler.selector = self._outline.selector(part.node)
                for each in part.members or [part]:
                    filler.add_result(step.expected, each.written())
                filler.selector = filler.case.selector
            elif role is Column.STEPS and any(each.members for each in part.members):
                nested += [each for inner in part.members for each in self._steps(inner, filler)]
            elif role is Column.STEPS:
                actions += [] if text.isdecimal() else [text]
            elif role is Column.DATA:
                filler.add(role, part.name, text)
            elif text and served(role) and role is not Column.AUTOID:
                weaker.append((part.name, text))
        if not any(actions) and weaker:
            says = (Column.DESCRIPTION, Column.TITLE)
            name, text = min(weaker, key=lambda each: self._names(each[0]).role not in says)
            weaker.remove((name, text))
            actions = [text if self._names(name).role in says or not name else f"{name}: {text}"]
        for name, text in weaker:
            filler.add(Aside.REMARK, name, text)
        step.text = "\n".join(filter(None, (step.text, *actions)))
        return [step, *nested]
