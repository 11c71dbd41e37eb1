"""Which of a case's named texts goes into which field. Most cases of a target have one layout."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from ..vocabulary import Column
from .names import BODY, WEAK, Aside, Names, Role

ONE_VALUE = (Column.TITLE, Column.AUTOID, Column.PRIORITY, Column.PATH)
_NOT_ADDED = (Column.PATH, Aside.SUBGROUP, Aside.EXECUTION)


class Layout(NamedTuple):
    roles: Mapping[str, Role]
    added: list[tuple[int, Role]]
    """The index and the role of each text that the case takes."""
    weak_results: list[int]
    """The indexes of names such as `Result`, whose text may be a test run's verdict."""


@lru_cache(maxsize=1024)
def layout_of(
    names: Names,
    keys: tuple[str, ...],
    has_text: tuple[bool, ...],
    verdicts: frozenset[int] = frozenset(),
) -> Layout:
    meanings = [*map(names, keys)]
    has_results = any(each.role is Column.EXPECTED and each.rank > WEAK for each in meanings)
    best: dict[Role, tuple[int, str]] = {}
    for (role, rank, _), name, is_filled in zip(meanings, keys, has_text, strict=True):
        if is_filled and role in ONE_VALUE and (role not in best or rank > best[role][0]):
            best[role] = (rank, name)
    roles, added, weak_results = {}, [], []
    for at, ((role, rank, _), name) in enumerate(zip(meanings, keys, strict=True)):
        if role in best and best[role][1] != name:
            role = Column.DESCRIPTION if role is Column.TITLE else Aside.UNKNOWN
        elif role is Column.EXPECTED and rank == WEAK:
            weak_results.append(at)
            role = Aside.EXECUTION if at in verdicts else Aside.UNKNOWN if has_results else role
        elif role in (Aside.GROUP_ID, Aside.PARENT_ID):
            role = Aside.EXECUTION
        roles[name] = role
        if role in BODY or (has_text[at] and role not in _NOT_ADDED):
            added.append((at, role))
    return Layout(roles, added, weak_results)
