"""Judges a program's line as valid or invalid, or unknown if its help may be incomplete."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches

from circle_hub_contracts import CommandAnswer, CommandStatus
from circle_hub_contracts import CommandReason as Reason

from .help_texts import program_name
from .programs import Definition, Option, Program
from .shell import is_placeholder, simple_commands
from .wording import MESSAGES

_DOUBTS = (
    Reason.PLACEHOLDER,
    Reason.CATALOG_INCOMPLETE,
    Reason.ABBREVIATION,
    Reason.TYPE_NOT_UNDERSTOOD,
)
_WORST_FIRST = (CommandStatus.INVALID, CommandStatus.UNKNOWN, CommandStatus.VALID)
_NEARLY_UNIVERSAL = ("--help", "--version", "--usage")
_MOST_SIGNATURES = 20


@dataclass(frozen=True, slots=True)
class _Fault:
    reason: Reason
    word: str
    key: str
    option: Option | None = None
    nearest: tuple[str, ...] = ()


class Judge:
    def __init__(self, definition: Definition) -> None:
        self.synopses = [name.lower().split() for name in definition.synopses]
        self.first_words = {words[0] for words in self.synopses}
        self._programs = {each.name: each for each in definition.programs}
        self._roots = {name.partition(" ")[0] for name in self._programs}
        self._options: dict[str, dict[str, list[Option]]] = {name: {} for name in self._programs}
        for program in definition.programs:
            for option in program.options:
                for name in option.names:
                    self._options[program.name].setdefault(name, []).append(option)

    def runs_a_program(self, line: str) -> bool:
        return any(program_name(words[0]) in self._roots for words in simple_commands(line))

    def answer(self, line: str) -> CommandAnswer | None:
        """Judge a line; in a pipeline the worst part counts. None leaves it to the synopses."""
        commands = list(simple_commands(line)) if self._programs else []
        answers = [
            _Reading(self._programs, self._options, program_name(words[0])).answer(line, words[1:])
            for words in commands
            if program_name(words[0]) in self._roots
        ]
        if answers:
            return min(answers, key=lambda each: _WORST_FIRST.index(each.status))
        if not self._programs or (commands and commands[0][0].lower() in self.first_words):
            return None
        return CommandAnswer(
            text=line,
            status=CommandStatus.UNKNOWN,
            reason=Reason.CATALOG_INCOMPLETE,
            message=MESSAGES.text("other_program"),
        )


@dataclass
class _Reading:
    """One simple command, read from left to right."""

    programs: dict[str, Program]
    options: dict[str, dict[str, list[Option]]]
    name: str
    """The name of the program, and of the subcommands read so far."""
    used: list[Option] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    """The words that are not read yet, last first."""

    @property
    def program(self) -> Program:
        return self.programs.get(self.name) or Program(name=self.name, lists_all_options=False)

    def answer(self, line: str, words: list[str]) -> CommandAnswer:
        self.left = words[::-1]
        faults = list(self._faults())
        if placeholder := next(filter(is_placeholder, words), None):
            faults.append(_Fault(Reason.PLACEHOLDER, placeholder, "placeholder"))
        fault = next(
            (each for each in faults if each.reason not in _DOUBTS), next(iter(faults), None)
        )
        parent, _, word = self.name.rpartition(" ")
        is_listed = parent in self.programs and word in self.programs[parent].subcommands
        is_there = (self.name in self.programs or is_listed) and not (
            fault and fault.reason is Reason.NO_SUCH_COMMAND
        )
        own = [fault.option] if fault and fault.option else self.used
        shown = [
            each.described for each in own if each in self.program.options
        ] or self.program.usages
        answer = CommandAnswer(
            text=line,
            status=CommandStatus.VALID,
            command=self.name if is_there else None,
            signatures=tuple(dict.fromkeys(f"{self.name} {each}".strip() for each in shown))[
                :_MOST_SIGNATURES
            ]
            if is_there
            else (),
        )
        if fault is None and not is_there:
            fault = _Fault(Reason.CATALOG_INCOMPLETE, self.name, "no_help")
        return answer if fault is None else self._with(answer, fault)

    def _with(self, answer: CommandAnswer, fault: _Fault) -> CommandAnswer:
        allowed, word = fault.option.allowed if fault.option else "", fault.word[:200]
        return answer.model_copy(
            update={
                "status": CommandStatus.UNKNOWN
                if fault.reason in _DOUBTS
                else CommandStatus.INVALID,
                "reason": fault.reason,
                "argument": word,
                "nearest": fault.nearest,
                "message": MESSAGES.text(fault.key, program=self.name, word=word, allowed=allowed),
            }
        )

    def _faults(self) -> Iterator[_Fault]:
        has_operand = False
        while self.left and (word := self.left.pop()) != "--":
            if word.startswith("-") and word != "-":
                faults = list(self._of_option(word))
                yield from faults
                # The next word may be the value of an option that is not known.
                if any(each.option is None for each in faults) and "=" not in word:
                    is_certain = any(each.reason not in _DOUBTS for each in faults)
                    if is_certain or self._below() or not self.left:
                        return
                    self.left.pop()
            elif not has_operand and word in self._below():
                self.name += f" {word}"
                if self.name not in self.programs and not self._below():
                    yield from (
                        [_Fault(Reason.CATALOG_INCOMPLETE, self.name, "no_help")]
                        if self.left
                        else []
                    )
                    return
            elif not has_operand and (self._below() or self.program.needs_a_command):
                yield self._of_subcommand(word)
                return
            elif self.program.runs_another and any(each.startswith("-") for each in self.left):
                rest = list(self._rest())
                yield from (
                    _Fault(Reason.CATALOG_INCOMPLETE, e.word, "passed_on") for e in rest[:1]
                )
                return
            else:
                has_operand = True

    def _rest(self) -> Iterator[_Fault]:
        while self.left:
            if (word := self.left.pop()).startswith("-") and word not in ("-", "--"):
                yield from self._of_option(word)

    def _below(self) -> set[str]:
        longer = (
            name.removeprefix(f"{self.name} ")
            for name in self.programs
            if name.startswith(f"{self.name} ")
        )
        return {*self.program.subcommands, *(name.partition(" ")[0] for name in longer)}

    def _of_subcommand(self, word: str) -> _Fault:
        below = sorted(self._below())
        nearest = tuple(f"{self.name} {each}" for each in get_close_matches(word[:100], below, 5))
        if any(each.startswith(word) for each in below):
            return _Fault(Reason.ABBREVIATION, word, "abbreviation", nearest=nearest)
        if is_placeholder(word):
            return _Fault(Reason.PLACEHOLDER, word, "placeholder")
        if self.program.lists_all_subcommands and word != "help":
            return _Fault(Reason.NO_SUCH_COMMAND, word, "no_subcommand", nearest=nearest)
        return _Fault(Reason.CATALOG_INCOMPLETE, word, "perhaps_unlisted", nearest=nearest)

    def _of_option(self, word: str) -> Iterator[_Fault]:
        known = self.options.get(self.name, {})
        name, sign, value = word.partition("=")
        if name in known and (len(name) > 2 or not sign):
            yield from self._of_value(name, known[name], value if sign else None)
        elif word.startswith("--"):
            yield self._unlisted(name)
        elif self._has_words_after_one_dash():
            yield (
                _Fault(Reason.CATALOG_INCOMPLETE, name, "perhaps_unlisted")
                if _may_be_joined_letters(word, known)
                else self._unlisted(name)
            )
        else:
            for at, letter in enumerate(word[1:], 2):
                if (options := known.get(f"-{letter}")) is None:
                    yield self._unlisted(f"-{letter}", word)
                    return
                takes_the_rest = word[at:] and any(each.takes != "nothing" for each in options)
                if takes_the_rest and not all(each.takes == "joined" for each in options):
                    yield from self._of_value(f"-{letter}", options, word[at:].removeprefix("="))
                    return
                if takes_the_rest:
                    # `-c, --check[=WHEN]` does not say whether `-c` takes a value too.
                    self.used += options
                    if any(f"-{each}" not in known for each in word[at:]):
                        yield _Fault(Reason.TYPE_NOT_UNDERSTOOD, word, "value_unlisted", options[0])
                        return
                else:
                    yield from self._of_value(f"-{letter}", options, None)

    def _has_words_after_one_dash(self) -> bool:
        """Whether it has options like `-verbose`.

        Such a program seldom combines `-a -b` as `-ab`.
        """
        names = self.options.get(self.name, {})
        words = sum(len(name) > 2 and name[1] != "-" for name in names)
        return words > sum(name.startswith("--") for name in names)

    def _of_value(self, name: str, options: list[Option], value: str | None) -> Iterator[_Fault]:
        """Several lines of a help may define one name."""
        self.used += options
        takes, option = {each.takes for each in options}, options[0]
        # The topic of `--help <topic>` may be left out, whatever the brackets say.
        if value is None and takes == {"value"} and "--help" not in option.names:
            if not self.left:
                yield _Fault(Reason.MISSING_ARGUMENT, name, "needs_value", option)
                return
            value = self.left.pop()
        elif value is None and takes & {"value", "perhaps"}:
            following = self.left[-1] if self.left else ""
            if (
                following.startswith("-")
                and following.partition("=")[0] not in self.options[self.name]
            ):
                yield _Fault(Reason.TYPE_NOT_UNDERSTOOD, self.left.pop(), "perhaps_a_value", option)
            elif following and not following.startswith("-") and following not in self._below():
                self.left.pop()
        if value is None or is_placeholder(value):
            return
        if takes == {"nothing"}:
            yield _Fault(Reason.TYPE_NOT_UNDERSTOOD, f"{name}={value}", "value_unlisted", option)
        elif all(reasons := [_refusal(each, value) for each in options]) and reasons[0]:
            key = "abbreviation" if reasons[0] is Reason.ABBREVIATION else "not_allowed"
            yield _Fault(reasons[0], f"{name} {value}", key, option)

    def _unlisted(self, name: str, word: str = "") -> _Fault:
        program, known = self.program, self.options.get(self.name, {})
        parents = [each for each in self.programs.values() if self.name.startswith(f"{each.name} ")]
        inherited = (n for each in parents for n in (*self.options[each.name], *each.mentioned))
        possible = {*known, *program.mentioned, *inherited, *_NEARLY_UNIVERSAL}
        if is_placeholder(word or name):
            return _Fault(Reason.PLACEHOLDER, word or name, "placeholder")
        if name[1:].isdigit() or name in possible or name == "-h" or not program.lists_all_options:
            return _Fault(Reason.CATALOG_INCOMPLETE, name, "perhaps_unlisted")
        if len(name) > 2:
            stem, stems = _stem(name), {_stem(each) for each in possible if len(each) > 2}
            if stem in stems:
                return _Fault(Reason.CATALOG_INCOMPLETE, name, "perhaps_unlisted")
            if any(each.startswith(stem) or f"no-{each}".startswith(stem) for each in stems):
                return _Fault(Reason.ABBREVIATION, name, "abbreviation")
        close = get_close_matches(name[:100], known, 3, 0.75) if len(name) > 2 else []
        nearest = tuple(f"{self.name} {each}" for each in close)
        return _Fault(Reason.EXTRA_ARGUMENT, name, "no_option", nearest=nearest)


def _may_be_joined_letters(word: str, known: dict[str, list[Option]]) -> bool:
    """As in `-bw` or `-c1`: listed letters, up to one that takes the rest as its value."""
    for letter in word[1:]:
        if (options := known.get(f"-{letter}")) is None:
            return False
        if any(each.takes != "nothing" for each in options):
            break
    return True


def _stem(name: str) -> str:
    """An option's base name, since many programs also accept its negation or other spellings."""
    return re.sub(r"^-+(no-|expand-)?", "", name.lower()).replace("_", "-")


def _refusal(option: Option, value: str) -> Reason | None:
    if option.choices:
        choices = [each.lower() for each in option.choices]
        if all(each in option.choices for each in value.split(",")):
            return None
        is_near = any(each.startswith(value.lower()) for each in choices)
        return Reason.ABBREVIATION if is_near else Reason.BAD_VALUE
    if option.bounds is None:
        return None
    if not re.fullmatch(r"[-+]?\d{1,100}(\.\d+)?", value):
        return Reason.BAD_VALUE
    return None if option.bounds[0] <= float(value) <= option.bounds[1] else Reason.OUT_OF_RANGE
