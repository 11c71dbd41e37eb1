"""The same case in other words."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import chain, filterfalse
from typing import NamedTuple

from circle_hub_contracts import Fact
from circle_hub_plugins import hookimpl

from ...case_items import CaseItems
from ...cases import Case, remembered
from ...cases.spelling import plain, unnumbered
from ...facts import lead, shortened
from ...vocabulary import PackCode
from ..declaration import rule
from .asides import are_variants, setting_of
from .meaning import CONTRASTS, NOT, meanings_of
from .same_body import body_of

RULE = rule(
    PackCode.NEAR_DUPLICATE,
    gives_leads=True,
    en="Two cases say the same, apart from synonyms, word endings and a few added words. Cases "
    "that differ in a value, a platform, a role or a negation are variants, and are left alone.",
    zh="两条用例除同义词、词形和个别多出的词之外，说的是同一件事。"
    "取值、平台、角色或肯定否定不同的用例是变体，不会报告。",
    name="cases.csv",
    bad="""\
ID,Title,Steps,Expected
1,Log in with a wrong password,Enter a wrong password and click Log in,An error is shown
2,Sign in with an incorrect password,Type an incorrect password and press Sign in,An error appears
""",
    good="""\
ID,Title,Steps,Expected
1,Log in with a wrong password,Enter a wrong password and click Log in,An error is shown
2,Log in with an empty password,Enter an empty password and click Log in,An error is shown
""",
)
# A number with its sign, or a symbol. It begins with one class, so the search skips all else.
_VALUE = re.compile(
    r"[-+\d<>=≤≥%$€£¥@#](?:(?:(?<=\d)\d*|(?<=[-+])\d+)(?:[.:/]\d+)*(?:\+(?!\d))?|(?<![-+]))"
)
_LETTER = re.compile(r"(?<=[a-z] )[A-Z]\b")
_QUOTED = re.compile(r"\"([^\"\n]{1,80})\"|“([^”\n]{1,80})”|`([^`\n]{1,80})`")
_LIST_MARK = re.compile(r"\n\s*\d{1,3}\\\.")
_SHOWN_WORD = re.compile(r"([A-Za-z\d'’]+|[^\W_])([\W_]*)")
_APPEARING = frozenset({"show", "open", "redirect"})
_DENIALS = frozenset({NOT, "fail", "refuse"})
_FEWEST_WORDS = 4
_ADDED_SHARE = 0.12
_MOST_ADDED = 4
_MOST_RETITLED = 4
_KEYS = 3
_RIVALS = 4
_LONGEST_SHOWN = 2_000


class _Meaning(NamedTuple):
    case: Case
    title: list[str]
    actions: list[str]
    results: list[str]
    words: frozenset[str]
    """The words of the case's actions and results."""


@hookimpl
def hub_apply_rules(items: CaseItems) -> Iterator[Fact]:
    by_values: dict[str, list[Case]] = {}
    for case in items.reading.cases:
        if values := _values(case):
            by_values.setdefault(values, []).append(case)
    for cases in by_values.values():
        for case, earlier in _twins(_without_copies(cases)) if len(cases) > 1 else ():
            difference = _difference(earlier, case)
            yield lead(items.target.repeat("near_duplicate", case, earlier, difference=difference))


def _without_copies(cases: list[Case]) -> Iterator[Case]:
    """Another rule reports a copy, and what is like the copy is like its original too."""
    by_title: dict[str, Case] = {}
    for case in cases:
        first = by_title.setdefault(case.title, case)
        is_copy = first is not case and case.has_steps and body_of(first) == body_of(case)
        if not is_copy or setting_of(first) != setting_of(case):
            yield case


def _twins(cases: Iterable[Case]) -> Iterator[tuple[Case, Case]]:
    """Compare each case only with the last few that share one of its rarest words: linear time."""
    meanings = [each for each in map(_meaning, cases) if len(each.words) >= _FEWEST_WORDS]
    counts = Counter(chain.from_iterable(each.words for each in meanings))
    shared = sorted(sorted(word for word, n in counts.items() if n > 1), key=counts.__getitem__)
    rarity = {word: rank for rank, word in enumerate(shared, 1)}
    met: dict[Hashable, list[_Meaning]] = defaultdict(list)
    for meaning in meanings:
        rarest = sorted(filter(None, map(rarity.get, meaning.words)))[:_KEYS]
        lists = [met[key] for key in (meaning.words, *rarest)]
        rivals = (rival for each in lists if each for rival in reversed(each[-_RIVALS:]))
        twin = next((rival.case for rival in rivals if _says_the_same(meaning, rival)), None)
        if twin is None:
            for each in lists:
                each.append(meaning)
        elif not _is_copy(meaning.case, twin):
            yield meaning.case, twin


@remembered
def _values(case: Case) -> str:
    """The values that the case names. Empty if it has no result, and so is not compared."""
    return str(sorted(set(_VALUE.findall(_text(case))))) if case.results else ""


@remembered
def _words(case: Case) -> str:
    """The meanings of the title's, the actions' and the results' words, a line for each."""
    parts = ([case.title], _actions(case), results) if (results := case.results) else ()
    return "\n".join([" ".join(meanings_of(_unmarked(*texts))) for texts in parts])


def _text(case: Case) -> str:
    return _unmarked(case.title, *_actions(case), *case.results)


def _actions(case: Case) -> list[str]:
    return [case.precondition, case.data, *([s.text for s in case.steps] or [case.description])]


def _unmarked(*texts: str) -> str:
    text = unnumbered("\n".join(texts))
    return _LIST_MARK.sub("\n", f"\n{text}")[1:] if "\\" in text else text


def _meaning(case: Case) -> _Meaning:
    title, actions, results = map(str.split, _words(case).split("\n"))
    if not case.has_steps:
        actions += title
    return _Meaning(case, title, actions, results, _seen(results).union(actions))


def _seen(results: list[str]) -> frozenset[str]:
    return frozenset(filterfalse(_APPEARING.__contains__, results))


def _negations(of: _Meaning) -> tuple[bool, int, int]:
    return not _DENIALS.isdisjoint(of.title), of.actions.count(NOT), of.results.count(NOT)


def _says_the_same(one: _Meaning, other: _Meaning) -> bool:
    if abs(len(one.words) - len(other.words)) > _MOST_ADDED:
        return False
    allowed = min(_MOST_ADDED, max(2, _ADDED_SHARE * len(one.words)))
    if len(added := one.words ^ other.words) > allowed or _negations(one) != _negations(other):
        return False
    ours, theirs = set(one.title), set(other.title)
    retitled = ((ours - theirs - other.words) | (theirs - ours - one.words)) - _DENIALS
    # A word that one case adds to both its title and its steps is what that case is about.
    if added & retitled or (added | retitled) & CONTRASTS or len(retitled) > _MOST_RETITLED:
        return False
    have_steps = one.case.has_steps and other.case.has_steps
    if one.case.branch.path != other.case.branch.path and not have_steps:
        return False
    return (
        (_seen(one.results) <= _seen(other.results) or _seen(other.results) <= _seen(one.results))
        and _only_adds(one.actions, other.actions)
        # Both name the same numbers, but one may have another of them in its result.
        and _is_within(*([*filter(str.isdecimal, each.results)] for each in (one, other)))
        and _has_same_literals(one.case, other.case)
        and not are_variants(one.case, other.case)
    )


def _has_same_literals(one: Case, other: Case) -> bool:
    """Whether each case contains the texts that the other quotes, with or without the quotes."""
    ours, theirs = _text(one), _text(other)
    pairs = ((ours, theirs), (theirs, ours))
    return _LETTER.findall(ours) == _LETTER.findall(theirs) and all(
        "".join(found) in b for a, b in pairs for found in _QUOTED.findall(a)
    )


def _only_adds(one: list[str], other: list[str]) -> bool:
    """Whether one text only adds a few words. Replaced or reordered words make another test."""
    is_little = abs(len(one) - len(other)) <= max(1, _ADDED_SHARE * max(len(one), len(other)))
    return is_little and _is_within(one, other)


def _is_within(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether the longer has all of the shorter, in its order."""
    short, long = sorted((one, other), key=len)
    rest = iter(long)
    return all(each in rest for each in short)


def _is_copy(one: Case, other: Case) -> bool:
    """Whether the cases are exact copies, which another rule reports."""
    return body_of(one) == body_of(other) and (
        bool(one.steps) or plain(one.title) == plain(other.title)
    )


def _difference(earlier: Case, case: Case) -> str:
    old, new = (_SHOWN_WORD.findall(_text(each)[:_LONGEST_SHOWN]) for each in (earlier, case))
    matcher = SequenceMatcher(None, [w.lower() for w, _ in old], [w.lower() for w, _ in new], False)
    changes = dict.fromkeys(
        f"“{_joined(old[a:b])}” → “{_joined(new[c:d])}”"
        for kind, a, b, c, d in matcher.get_opcodes()
        if kind != "equal"
    )
    return shortened("; ".join(changes), 200) or "-"


def _joined(words: list[tuple[str, str]]) -> str:
    text = "".join(word + gap for word, gap in words[:-1]) + (words[-1][0] if words else "")
    return shortened(" ".join(text.split()), 40)
