"""Putting named texts into a case: the cells of a row, or the members of a record."""

import re
from collections.abc import Iterable, Mapping, Sequence

from circle_hub_contracts import Limits

from ..cases import Branch, Case, Place, Step, joined
from ..cases.spelling import listed_tags, narrow, spaceless
from ..vocabulary import Column
from ..wording import MESSAGES
from .layouts import ONE_VALUE, layout_of
from .names import OTHER, Aside, Names, Role, is_verdict, served
from .numbering import Entry, split_list
from .scripts import Line, script_lines

_DEEPEST = Limits().depth
_ARROW = re.compile(r"\s>\s")
_NAMES_A_PATH = re.compile("path|folder|directory|路径", re.IGNORECASE)
_SPACED_KEYS = re.compile(r"[A-Za-z]+[-_]\d+(?: [A-Za-z]+[-_]\d+)+")


def path_of(module: str, header: str = "") -> list[str]:
    """Split a module into its path, without splitting a name such as `TCP/IP`.

    A slash separates levels only if the text starts with one, or the header says path or folder.
    """
    if module.startswith("/"):
        names = module.split("/")
    elif " > " not in module and _NAMES_A_PATH.search(header):
        names = re.split(r"[/\\]", module)
    else:
        names = _ARROW.split(module)
    return [name for each in names if (name := each.strip())]


def branch_after(above: Branch, path: Sequence[str], position: int, row: int) -> Branch:
    """The branch of a case at `position`, where the case before it had the branch `above`."""
    path = tuple(path)
    if path == above.path:
        return above
    if len(path) > _DEEPEST:
        raise MESSAGES.error("path_too_deep", row=row, depth=_DEEPEST)
    starts = tuple(
        above.starts[level] if above.path[: level + 1] == path[: level + 1] else (position, name)
        for level, name in enumerate(path)
    )
    return Branch(path, starts)


class Filler:
    """Fills one case. A text that a later row or key only repeats is taken once."""

    __slots__ = ("_long", "_seen", "_taken", "case", "selector")

    def __init__(self, case: Case) -> None:
        self.case = case
        self.selector = case.selector
        """The place of the texts that are being added."""
        self._long: dict[Column | str, list[str]] = {}
        self._taken: dict[Column, dict[str, None]] = {}
        self._seen: dict[int, tuple[list[str], set[str]]] = {}
        """For each list of results, by its `id()`, the normalised texts that it already has."""

    def add(self, role: Role, name: str, text: str) -> None:
        """Add a text to any field except the steps, the results and the path."""
        if not text or served(role) is None:
            return
        case = self.case
        if isinstance(role, Aside):
            self._add_long(f" {name}", text)
        elif role is Column.TITLE and not case.title:
            case.title = text
        elif role is Column.AUTOID and not case.autoid:
            case.autoid = narrow(text)
        elif role is Column.PRIORITY and not case.priority:
            case.priority = text
        elif role is Column.TAGS or role is Column.REQUIREMENTS:
            spaced = role is Column.REQUIREMENTS and _SPACED_KEYS.fullmatch(text)
            listed = text.split() if spaced else listed_tags(text)
            if text[0] == "[" and text[-1] == "]" and text[1] in '"]':
                listed = [tag for each in listed if (tag := each.strip('[]" '))]
            self._taken.setdefault(role, {}).update(dict.fromkeys(listed))
        else:
            self._add_long(f" {name}" if role in ONE_VALUE else role, text)

    def _add_long(self, key: Column | str, text: str) -> None:
        """A name has a space before it, which keeps a column named `data` apart from the field."""
        if (texts := self._long.get(key)) is None:
            self._long[key] = [text]
        elif texts != [text]:
            texts.append(text)

    def add_named(self, named: Sequence[tuple[str, str]], names: Names) -> Mapping[str, Role]:
        """Add named texts, preferring the best name for each field. The caller handles the path."""
        keys, texts = zip(*named, strict=True) if named else ((), ())
        layout = layout_of(names, keys, tuple(map(bool, texts)))
        if layout.weak_results:
            verdicts = frozenset(at for at in layout.weak_results if is_verdict(texts[at]))
            layout = layout_of(names, keys, tuple(map(bool, texts)), verdicts)
        steps, results = [], []
        for at, role in layout.added:
            if role is Column.STEPS:
                steps.append(texts[at])
            elif role is Column.EXPECTED:
                results.append(texts[at])
            else:
                self.add(role, keys[at], texts[at])
        if steps or results:
            self.add_steps("\n".join(steps).strip(), "\n".join(results).strip())
        return layout.roles

    def add_steps(self, steps: str, results: str, data: str = "") -> None:
        """Numbered steps are split, and numbered results pair with them."""
        if steps and not results and (lines := script_lines(steps)):
            self.add_script(lines)
            self.add(Column.DATA, "", data)
            return
        entries, outcomes = split_list(steps) if steps else [], split_list(results)
        # Qase puts each numbered step, result and datum in quotation marks.
        if steps.endswith('"') and all(n and _is_quoted(text) for n, text in entries):
            entries, outcomes = _unquoted(entries), _unquoted(outcomes)
            data = "\n".join(f"{n}. {text}" for n, text in _unquoted(split_list(data)) if text)
        elif data and not any(text for _, text in split_list(data)):
            data = ""
        self.add(Column.DATA, "", data)
        self.pair([Step(text, [], number) for number, text in entries], outcomes)

    def pair(self, steps: list[Step], results: Iterable[Entry]) -> None:
        case = self.case
        numbered = {step.number: step for step in steps if step.number is not None}
        nearest = steps or case.steps[-1:]
        unpaired = nearest[0].expected if len(nearest) == 1 else case.expected
        for number, text in results:
            owner = numbered[number].expected if number in numbered else unpaired
            # Separately numbered results may be equal without being repeats: `1. OK`, `2. OK`.
            may_repeat = owner is case.expected and number is not None and bool(steps)
            self.add_result(owner, text, may_repeat=may_repeat)
        case.steps += [step for step in steps if step.text or step.expected]
        case.size += len(steps)

    def add_result(self, owner: list[str], text: str, *, may_repeat: bool = False) -> None:
        if not text:
            return
        if owner:
            if id(owner) not in self._seen:
                self._seen[id(owner)] = (owner, set(map(spaceless, owner)))
            seen, key = self._seen[id(owner)][1], spaceless(text)
            if key in seen and not may_repeat:
                self.case.repeated_results += (Place(self.selector, text),)
            seen.add(key)
        owner.append(text)
        self.case.size += 1

    def add_script(self, lines: Sequence[Line]) -> None:
        """A result belongs to the step before it, and a precondition after a step is a step."""
        case = self.case
        if [role for role, _ in lines].count(Column.EXPECTED) == 1 and len(lines) > 2:
            last = split_list(lines[-1][1]) if lines[-1][0] is Column.EXPECTED else []
            if last and last[0].number and all(role is Column.STEPS for role, _ in lines[:-1]):
                self.pair([Step(text, [], n) for n, (_, text) in enumerate(lines[:-1], 1)], last)
                return
        for role, text in lines:
            if role is Column.EXPECTED:
                self.add_result(case.steps[-1].expected if case.steps else case.expected, text)
            elif role is Column.STEPS or (role is Column.PRECONDITION and case.steps):
                case.steps.append(Step(text, []))
                case.size += 1
            else:
                self.add(role, "", text)

    def finish(self) -> Case:
        case = self.case
        for key, texts in self._long.items():
            if key is Column.PRECONDITION:
                case.precondition = joined(*texts)
            elif key is Column.DATA:
                case.data = joined(*texts)
            elif key is Column.DESCRIPTION:
                case.description = joined(*texts)
            elif key is Column.POSTCONDITION:
                case.postcondition = joined(*texts)
            else:
                case.other[key.strip() or OTHER] = "\n".join(texts)
        if self._taken:
            case.tags = tuple(self._taken.get(Column.TAGS, ()))
            case.requirements = tuple(self._taken.get(Column.REQUIREMENTS, ()))
        if case.steps and not all(step.text for step in case.steps):
            case.steps = [step for step in case.steps if step.text or step.expected]
        return case


def _is_quoted(text: str) -> bool:
    return len(text) > 1 and text[0] == text[-1] == '"'


def _unquoted(entries: list[Entry]) -> list[Entry]:
    return [Entry(n, text[1:-1].strip() if _is_quoted(text) else text) for n, text in entries]
