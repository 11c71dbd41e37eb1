"""The same case in other words."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import chain, starmap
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
    title: frozenset[str]
    actions: tuple[str, ...]
    results: frozenset[str]
    words: frozenset[str]
    """The words of the case's actions and results."""
    negations: tuple[bool, int, int]


@hookimpl
def hub_apply_rules(items: CaseItems) -> Iterator[Fact]:
    by_values: dict[str, list[tuple[Case, str]]] = {}
    firsts: dict[Hashable, Case] = {}
    for case in items.reading.cases:
        first = firsts.setdefault((body_of(case), case.title), case) if case.has_steps else case
        # Another rule reports a copy, and what is like the copy is like its original too.
        if (gist := _gist(case)) and (first is case or setting_of(first) != setting_of(case)):
            values, _, words = gist.partition("\n")
            by_values.setdefault(values, []).append((case, words))
    for cases in by_values.values():
        for case, earlier in _twins(cases) if len(cases) > 1 else ():
            difference = _difference(earlier, case)
            yield lead(items.target.repeat("near_duplicate", case, earlier, difference=difference))


def _twins(cases: list[tuple[Case, str]]) -> Iterator[tuple[Case, Case]]:
    """Compare each case only with the last few that share one of its rarest words: linear time."""
    meanings = [each for each in starmap(_meaning, cases) if len(each.words) >= _FEWEST_WORDS]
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
def _gist(case: Case) -> str:
    """Four lines: the case's values, and the meanings of its title, actions and results."""
    if not (results := case.results):
        return ""
    texts = [_unmarked(*each) for each in ([case.title], _actions(case), results)]
    values = sorted(set(_VALUE.findall("\n".join(texts))))
    return "\n".join(map(" ".join, (values, *map(meanings_of, texts))))


def _text(case: Case) -> str:
    return _unmarked(case.title, *_actions(case), *case.results)


def _actions(case: Case) -> list[str]:
    return [case.precondition, case.data, *([s.text for s in case.steps] or [case.description])]


def _unmarked(*texts: str) -> str:
    text = unnumbered("\n".join(texts))
    return _LIST_MARK.sub("\n", f"\n{text}")[1:] if "\\" in text else text


def _meaning(case: Case, words: str) -> _Meaning:
    title, actions, results = map(str.split, words.split("\n"))
    if not case.has_steps:
        actions += title
    seen = frozenset(results) - _APPEARING
    negations = (not _DENIALS.isdisjoint(title), actions.count(NOT), results.count(NOT))
    return _Meaning(case, frozenset(title), tuple(actions), seen, seen.union(actions), negations)


def _says_the_same(one: _Meaning, other: _Meaning) -> bool:
    if one.negations != other.negations or abs(len(one.words) - len(other.words)) > _MOST_ADDED:
        return False
    allowed = min(_MOST_ADDED, max(2, _ADDED_SHARE * len(one.words)))
    if len(added := one.words ^ other.words) > allowed:
        return False
    retitled = (one.title - other.title - other.words) | (other.title - one.title - one.words)
    retitled -= _DENIALS
    # A word that one case adds to both its title and its steps is what that case is about.
    if added & retitled or (added | retitled) & CONTRASTS or len(retitled) > _MOST_RETITLED:
        return False
    if one.case.branch.path != other.case.branch.path and not (one.case.steps and other.case.steps):
        return False
    return (
        (one.results <= other.results or other.results <= one.results)
        and _only_adds(one.actions, other.actions)
        and _keeps_values(one.case, other.case)
        and _has_same_literals(one.case, other.case)
        and not are_variants(one.case, other.case)
    )


def _keeps_values(one: Case, other: Case) -> bool:
    """Whether no value is replaced or moved. Both have the same ones, which a variant may too."""
    pairs = ((_actions(one), _actions(other)), (one.results, other.results))
    return all(_is_within(*(_VALUE.findall(_unmarked(*each)) for each in pair)) for pair in pairs)


def _has_same_literals(one: Case, other: Case) -> bool:
    """Whether each case contains the texts that the other quotes, with or without the quotes."""
    ours, theirs = _text(one), _text(other)
    pairs = ((ours, theirs), (theirs, ours))
    return _LETTER.findall(ours) == _LETTER.findall(theirs) and all(
        "".join(found) in b for a, b in pairs for found in _QUOTED.findall(a)
    )


def _only_adds(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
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
