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
_MOST_THREADS_KEPT = 20_000
_LARGEST_COUNT = 10_000
_RANGE = re.compile(r"\d+[-~～]\d+")


class Verdict(NamedTuple):
    status: CommandStatus
    reason: CommandReason | None = None
    argument: str | None = None
    at: int = 0
    """The index of the word at fault; the number of words where one is missing."""


_VALID = Verdict(CommandStatus.VALID)
_TOO_INTRICATE = Verdict(CommandStatus.UNKNOWN, CommandReason.CATALOG_INCOMPLETE)

_Reading = tuple[object, ...]


class _State:
    __slots__ = ("counts", "ending", "keywords", "steps", "tested", "threads", "waiting")

    def __init__(self, threads: list[Thread], syntax: LineSyntax) -> None:
        self.threads = threads
        self.waiting = list(dict.fromkeys(each.frames[-1][0] for each in threads if each.frames))
        parts = [node.part for node in self.waiting]
        words = (part.word for part in parts if isinstance(part, Keyword))
        self.keywords = frozenset(words if syntax.case_counts else map(str.lower, words))
        self.tested = [node.test for node in self.waiting if node.test]
        self.counts = any(isinstance(part, Value) and part.is_count for part in parts)
        self.steps: dict[_Reading, _State] = {}
        doubts = [each.doubt for each in threads if not each.frames]
        self.ending = None
        if doubts:
            self.ending = _VALID if None in doubts else Verdict(CommandStatus.UNKNOWN, doubts[0])


class Matcher:
    def __init__(self, command: Command, syntax: LineSyntax) -> None:
        self._syntax = syntax
        self._threads = [start(each.parts, syntax) for each in command.signatures]
        self._states: dict[tuple[Thread, ...], _State] = {}
        self._first: _State | None = None
        self._kept = 0

    def match(self, words: Sequence[str]) -> Verdict:
        try:
            return self._match(words)
        except TooManyThreadsError:
            return _TOO_INTRICATE

    def _match(self, words: Sequence[str]) -> Verdict:
        if self._kept > _MOST_THREADS_KEPT:
            self._states, self._first, self._kept = {}, None, 0
        state = self._first = self._first or self._state(self._threads)
        case_counts, abbreviations = self._syntax.case_counts, self._syntax.abbreviations
        work = 0
        for index, word in enumerate(words):
            # All that this state can tell apart in a word.
            reading: _Reading = ()
            if state.keywords:
                folded = word if case_counts else word.lower()
                if folded in state.keywords or (abbreviations and _begins(folded, state)):
                    reading = (folded,)
            for test in state.tested:
                reading += (test(word),)
            if state.counts:
                reading += (_count(word),)
            if (after := state.steps.get(reading)) is None:
                after = state.steps[reading] = self._state(self._advance(state, word))
                self._kept += 1
            if not after.threads:
                return _refusal(state, word, index)
            state = after
            if (work := work + len(state.threads)) > _MOST_WORK:
                return _TOO_INTRICATE
        if state.ending:
            return state.ending
        missing = _names(state.waiting)
        return Verdict(CommandStatus.INVALID, CommandReason.MISSING_ARGUMENT, missing, len(words))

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


def _refusal(state: _State, word: str, index: int) -> Verdict:
    """Why no thread of this state takes the word."""
    faults = [
        (node.part, node.test(word))
        for node in state.waiting
        if node.test and isinstance(node.part, Value)
    ]
    for value, _ in faults:
        is_range = value.type is ValueType.INTEGER and _RANGE.fullmatch(word)
        if is_range or word.lower() == value.name.lower():
            return Verdict(CommandStatus.UNKNOWN, CommandReason.PLACEHOLDER, value.name, index)
    for reason in (CommandReason.OUT_OF_RANGE, CommandReason.BAD_VALUE):
        if name := next((value.name for value, fault in faults if fault is reason), None):
            return Verdict(CommandStatus.INVALID, reason, name, index)
    if state.ending or not state.waiting:
        return Verdict(CommandStatus.INVALID, CommandReason.EXTRA_ARGUMENT, word, index)
    return Verdict(CommandStatus.INVALID, CommandReason.BAD_VALUE, _names(state.waiting), index)


def _names(nodes: list[Node]) -> str:
    parts = (node.part for node in nodes)
    names = (part.name if isinstance(part, Value) else str(part) for part in parts)
    return " | ".join(dict.fromkeys(names))
