"""A command's arguments against its signatures.

Each set of threads that a line reaches is kept with the steps that lead on from it, so a command
that is asked about often costs a few dictionary look-ups a word.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from circle_hub_contracts import (
    Command,
    CommandReason,
    CommandStatus,
    Keyword,
    LineSyntax,
    Value,
    ValueType,
)

from .threads import Node, Thread, TooManyThreadsError, settle, start
from .values import DOUBTS, count_in

_MOST_WORK = 100_000
_MOST_THREADS_KEPT = 10_000
_LONGEST_WORD_KEPT = 24
_LARGEST_COUNT = 10_000
_RANGE = re.compile(r"\d+[-~～]\d+")


class LineMatch(NamedTuple):
    status: CommandStatus
    reason: CommandReason | None = None
    argument: str | None = None
    at: int = 0
    """The index of the word at fault; the number of words where one is missing."""


_VALID = LineMatch(CommandStatus.VALID)
_TOO_INTRICATE = LineMatch(CommandStatus.UNKNOWN, CommandReason.CATALOG_INCOMPLETE)

_Reading = tuple[object, ...]


class _State:
    def __init__(self, threads: list[Thread], syntax: LineSyntax) -> None:
        self.threads, self.size = threads, len(threads)
        self.waiting = list(dict.fromkeys(each.frames[-1][0] for each in threads if each.frames))
        parts = [node.part for node in self.waiting]
        words = (part.word for part in parts if isinstance(part, Keyword))
        self.keywords = frozenset(words if syntax.case_counts else map(str.lower, words))
        self.tested = [
            (node.part, node.test)
            for node in self.waiting
            if node.test and isinstance(node.part, Value)
        ]
        names = (part.name if isinstance(part, Value) else str(part) for part in parts)
        self.expected = " | ".join(dict.fromkeys(names))
        self.counts = any(isinstance(part, Value) and part.is_count for part in parts)
        self.steps: dict[_Reading, _State] = {}
        self.after_word: dict[str, _State] = {}
        self.after_any_word: _State | None = None
        doubts = [each.doubt for each in threads if not each.frames]
        self.ending = None
        if doubts:
            self.ending = _VALID if None in doubts else LineMatch(CommandStatus.UNKNOWN, doubts[0])


class Matcher:
    def __init__(self, command: Command, syntax: LineSyntax, *, of_quirks: bool = False) -> None:
        self._syntax = syntax
        self._fewest = command.fewest_arguments
        own = [each for each in command.signatures if each.tolerated is of_quirks]
        self._threads = [start(each.parts, syntax) for each in own]
        has_quirks = not of_quirks and len(own) < len(command.signatures)
        self._quirks = Matcher(command, syntax, of_quirks=True) if has_quirks else None
        self._states: dict[tuple[Thread, ...], _State] = {}
        self._first: _State | None = None
        self._kept = 0

    def match(self, words: Sequence[str]) -> LineMatch:
        try:
            verdict = self._match(words)
        except TooManyThreadsError:
            return _TOO_INTRICATE
        if self._quirks and verdict.status is CommandStatus.INVALID:
            second = self._quirks.match(words)
            return verdict if second.status is CommandStatus.INVALID else second
        return verdict

    def _match(self, words: Sequence[str]) -> LineMatch:
        if self._kept > _MOST_THREADS_KEPT:
            self._states, self._first, self._kept = {}, None, 0
        state = self._first = self._first or self._state(self._threads)
        work = 0
        for index, word in enumerate(words):
            after = state.after_any_word or state.after_word.get(word) or self._step(state, word)
            if not after.size:
                return _refusal(state, word, index)
            state = after
            if (work := work + state.size) > _MOST_WORK:
                return _TOO_INTRICATE
        if state.ending and len(words) >= self._fewest:
            return state.ending
        reason = CommandReason.MISSING_ARGUMENT
        return LineMatch(CommandStatus.INVALID, reason, state.expected, len(words))

    def _step(self, state: _State, word: str) -> _State:
        """Advance by one word. Words that the state treats alike share one cached step."""
        folded = word if self._syntax.case_counts else word.lower()
        is_short = self._syntax.abbreviations and _begins(folded, state)
        reading = (
            folded if is_short or folded in state.keywords else None,
            _count(word) if state.counts else None,
            *(test(word) for _, test in state.tested),
        )
        if (after := state.steps.get(reading)) is None:
            after = state.steps[reading] = self._state(self._advance(state, word))
        if not (state.keywords or state.counts or state.tested):
            state.after_any_word = after
        elif len(word) <= _LONGEST_WORD_KEPT:
            state.after_word[word] = after
        self._kept += 1
        return after

    def _advance(self, state: _State, word: str) -> list[Thread]:
        advanced = []
        for thread in state.threads:
            if not thread.frames:
                continue
            node = thread.frames[-1][0]
            fault = self._fault(node, word)
            if fault is None or fault in DOUBTS:
                is_count = isinstance(node.part, Value) and node.part.is_count
                count = _count(word) if is_count else thread.latest_count
                advanced.append(Thread(thread.frames[:-1], count, thread.doubt or fault))
        return advanced

    def _fault(self, node: Node, word: str) -> CommandReason | None:
        if not isinstance(node.part, Keyword):
            return node.test(word) if node.test else None
        keyword = node.part.word
        if not self._syntax.case_counts:
            keyword, word = keyword.lower(), word.lower()
        if word == keyword:
            return None
        is_short = self._syntax.abbreviations and word and keyword.startswith(word)
        return CommandReason.ABBREVIATION if is_short else CommandReason.BAD_VALUE

    def _state(self, threads: list[Thread]) -> _State:
        key = tuple(threads)
        if (state := self._states.get(key)) is None:
            state = self._states[key] = _State(settle(threads), self._syntax)
            self._kept += len(state.threads)
        return state


def _begins(word: str, state: _State) -> bool:
    return any(keyword.startswith(word) for keyword in state.keywords)


def _count(word: str) -> int | None:
    count = count_in(word)
    return None if count is None else max(-1, min(count, _LARGEST_COUNT))


def _refusal(state: _State, word: str, index: int) -> LineMatch:
    """Why no thread of this state takes the word."""
    faults = [(value, test(word)) for value, test in state.tested]
    for value, _ in faults:
        is_range = value.type is ValueType.INTEGER and _RANGE.fullmatch(word)
        if is_range or word.lower() in (value.name.lower(), "x", "xx", "n"):
            return LineMatch(CommandStatus.UNKNOWN, CommandReason.PLACEHOLDER, value.name, index)
    if faults:
        value, fault = min(faults, key=lambda each: each[1] is not CommandReason.OUT_OF_RANGE)
        return LineMatch(CommandStatus.INVALID, fault, value.name, index)
    if state.ending or not state.waiting:
        return LineMatch(CommandStatus.INVALID, CommandReason.EXTRA_ARGUMENT, word, index)
    return LineMatch(CommandStatus.INVALID, CommandReason.BAD_VALUE, state.expected, index)
