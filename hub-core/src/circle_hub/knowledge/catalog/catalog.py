"""Answering `valid`, `invalid` or `unknown` for a command line.

In doubt the answer is `unknown`: a false `invalid` would make an agent change a correct result.
"""

import re
from collections.abc import Callable, Collection
from itertools import islice
from typing import NamedTuple

from circle_hub_contracts import (
    Command,
    CommandAnswer,
    CommandReason,
    CommandStatus,
    Definition,
    LineSyntax,
    at_place,
    selector,
)

from .matcher import LineMatch, Matcher
from .paths import PathNode, Paths
from .words import Line, Splitter

_BEST_FIRST = (CommandStatus.VALID, CommandStatus.UNKNOWN, CommandStatus.INVALID)
_SHOWN_BELOW = 10

Elsewhere = Callable[[list[str]], tuple[str, ...]]
"""The other builds that have the command that these words begin with."""


def entry_ref(root_ref: str, key: str) -> str:
    return at_place(root_ref, selector("entry", key))


class _Known(NamedTuple):
    name: str
    matcher: Matcher
    usages: tuple[str, ...]
    complete: bool
    ref: str


class Catalog:
    def __init__(
        self,
        names: Collection[str],
        load: Callable[[str], Command],
        syntax: LineSyntax,
        *,
        complete: bool = True,
        root_ref: str = "",
    ) -> None:
        """A command is loaded when a line first names it."""
        self.names = names
        self.paths = Paths(names, syntax.case_counts)
        self.syntax = syntax
        self._load = load
        self._complete = complete
        self._root_ref = root_ref
        self._splitter = Splitter(syntax)
        endings = re.escape(syntax.prompt_endings)
        self._prompt = re.compile(rf"[^\s<{endings}]*[{endings}]\s*" if endings else "(?!)")
        self._known: dict[str, _Known] = {}

    def resolve(self, text: str, elsewhere: Elsewhere | None = None) -> CommandAnswer:
        line, walked = self.locate(text)
        best = self._best_fit(line, walked)
        if best and best[1].status is not CommandStatus.INVALID:
            return self._answer(text, line, *best)
        if self.syntax.abbreviations and (meant := self.paths.abbreviated(line.words)):
            return CommandAnswer(
                text=text,
                status=CommandStatus.UNKNOWN,
                reason=CommandReason.ABBREVIATION,
                nearest=tuple(meant[::-1][:_SHOWN_BELOW]),
            )
        if best and not _is_a_missing_subcommand(line, walked, *best):
            return self._answer(text, line, *best)
        return self._missing(text, line, walked, elsewhere)

    def fitting(self, text: str) -> CommandAnswer:
        """Like `resolve`, but for a valid line returns only the signatures that it matches."""
        answer = self.resolve(text)
        if answer.status is not CommandStatus.VALID or len(answer.signatures) < 2:
            return answer
        command, words = self._load(answer.command or ""), self.locate(text)[0].words
        alone = (command.model_copy(update={"signatures": (each,)}) for each in command.signatures)
        fitted = tuple(
            usage
            for each in alone
            if Matcher(each, self.syntax).match(words[len(command.path) :]).status is answer.status
            for usage in each.usages
        )
        return answer.model_copy(update={"signatures": fitted or answer.signatures})

    def may_run(self, text: str) -> list[str]:
        """Each command that a device might take the line for; none unless it is spelt in full.

        Nothing is unquoted or stripped here: the device gets the text as it is.
        """
        words = text.split()
        walked, named = self.paths.walk(words), self.paths.longest(words)
        if named is None:
            return []
        following = "".join(words[len(walked) : len(walked) + 1]).lower()
        is_disguised = any(each in following for each in self.syntax.quotes + self.syntax.escape)
        longer = (
            name
            for word, branch in walked[-1].children.items()
            if is_disguised
            or (self.syntax.abbreviations and following and word.lower().startswith(following))
            for name in branch.below()
        )
        return [named, *longer]

    def definition(self, name: str) -> Definition:
        return Definition(ref=entry_ref(self._root_ref, name), usages=self._load(name).usages)

    def locate(self, text: str) -> tuple[Line, list[PathNode]]:
        """The line's words, without a prompt or backticks, and their path in the command tree."""
        line = self._splitter.split(text := text.strip("\r\n"))
        if walked := self.paths.walk(line.words):
            return line, walked
        text = text.strip().strip("`")
        prompt = self._prompt.match(text)
        line = self._splitter.split(text[prompt.end() :] if prompt else text)
        return line, self.paths.walk(line.words)

    def _best_fit(self, line: Line, walked: list[PathNode]) -> tuple[_Known, LineMatch, int] | None:
        """One command's name may begin another's. Of equal answers, the longer name's counts."""
        best = None
        for depth in range(len(walked), 0, -1):
            for name in walked[depth - 1].names:
                known = self._known.get(name) or self._learn(name)
                verdict = known.matcher.match(line.words[depth:])
                if verdict.status is CommandStatus.VALID:
                    return known, verdict, depth
                if verdict.status is CommandStatus.INVALID:
                    verdict = self._with_doubts(verdict, line, known, depth)
                if not best or _BEST_FIRST.index(verdict.status) < _BEST_FIRST.index(
                    best[1].status
                ):
                    best = known, verdict, depth
        return best

    def _with_doubts(self, verdict: LineMatch, line: Line, known: _Known, depth: int) -> LineMatch:
        if line.literal < len(line.words) and line.literal <= depth + verdict.at:
            placeholder = line.words[line.literal]
            return LineMatch(CommandStatus.UNKNOWN, CommandReason.PLACEHOLDER, placeholder)
        if not known.complete:
            return LineMatch(CommandStatus.UNKNOWN, CommandReason.CATALOG_INCOMPLETE)
        return verdict

    def _answer(
        self, text: str, line: Line, known: _Known, verdict: LineMatch, depth: int
    ) -> CommandAnswer:
        status, reason, argument, _ = verdict
        if line.is_schematic and status is not CommandStatus.INVALID:
            status, reason = CommandStatus.UNKNOWN, CommandReason.PLACEHOLDER
        return CommandAnswer(
            text=text,
            status=status,
            reason=reason,
            command=known.name,
            argument=argument or None,
            signatures=known.usages,
            ref=known.ref,
        )

    def _missing(
        self, text: str, line: Line, walked: list[PathNode], elsewhere: Elsewhere | None
    ) -> CommandAnswer:
        status, reason = CommandStatus.INVALID, CommandReason.NO_SUCH_COMMAND
        if not line.words or (line.literal < len(line.words) and line.literal <= len(walked)):
            status, reason = CommandStatus.UNKNOWN, CommandReason.PLACEHOLDER
        elif not self._complete:
            status, reason = CommandStatus.UNKNOWN, CommandReason.CATALOG_INCOMPLETE
        is_menu = walked and min(len(line.words), line.literal) == len(walked)
        nearest = islice(walked[-1].below(), _SHOWN_BELOW) if is_menu else None
        return CommandAnswer(
            text=text,
            status=status,
            reason=reason,
            nearest=tuple(nearest or self.paths.nearest(line.words)),
            builds=elsewhere(line.words) if elsewhere else (),
        )

    def _learn(self, name: str) -> _Known:
        command = self._load(name)
        matcher, ref = Matcher(command, self.syntax), entry_ref(self._root_ref, name)
        known = self._known[name] = _Known(name, matcher, command.usages, command.complete, ref)
        return known


def _is_a_missing_subcommand(
    line: Line, walked: list[PathNode], known: _Known, verdict: LineMatch, depth: int
) -> bool:
    """`show route` exists and takes no argument; then `show route x` names no command."""
    takes_no_such_word = verdict.at == 0 and len(line.words) > depth
    is_extra = verdict.reason is CommandReason.EXTRA_ARGUMENT
    leads_on = depth < len(walked) or (is_extra and bool(walked[depth - 1].children))
    return takes_no_such_word and leads_on
