"""Deciding whether a line may be sent to a bed, with no I/O."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from circle_hub_contracts import CommandClass, Limits, cached_property

from ..wording import MESSAGES

_SETTING = "class."
_COMMAS = re.compile(r"[,，;；、\n]")


def with_settings(
    classes: Sequence[CommandClass], settings: Mapping[str, str]
) -> tuple[CommandClass, ...]:
    """The product's setting `class.ID` moves commands, separated by commas, into that class."""
    known, moved = [each.id for each in classes], dict[str, str]()
    for key, value in settings.items():
        if key.lower().startswith(_SETTING):
            # Refuse an unknown class: its commands would fall through to a catch-all class.
            if (target := key.lower().removeprefix(_SETTING)) not in known:
                raise MESSAGES.error("class_setting_unknown", key=key, known=", ".join(known))
            names = filter(None, map(str.split, _COMMAS.split(value.lower())))
            moved |= {" ".join(words): target for words in names}

    def commands(of: CommandClass) -> tuple[str, ...]:
        kept = (name for name in of.commands if name.lower() not in moved)
        return (*kept, *(name for name, target in moved.items() if target == of.id))

    return tuple(each.model_copy(update={"commands": commands(each)}) for each in classes)


@dataclass(frozen=True)
class Guard:
    bed: str
    classes: Sequence[CommandClass]
    allowed: Collection[str]
    may_run: Callable[[str], Sequence[str]]
    """The commands that a device might take a line for."""
    limits: Limits
    separators: str = ""
    encoding: str = "utf-8"

    def clear(self, line: str, *, is_probe: bool = False) -> list[CommandClass]:
        """The line's classes, its own command's first. Raises unless the bed allows them all.

        A probe comes from the product pack, so the catalog need not have it.
        """
        self.limits.hold("command", len(line))
        shown = line[:200] if line.isprintable() else ascii(line[:200])
        if (character := self._breaking(line)) is not None:
            raise MESSAGES.error("line_breaks", line=shown, character=ascii(character))
        names = [line] if is_probe else self.may_run(line)
        if not names:
            raise MESSAGES.error("line_names_no_command", line=shown)
        found = {}
        for name in names:
            of = self.class_of(name)
            if of is None or of.id not in self.allowed:
                values = {"line": shown, "command": name, "allowed": ", ".join(self.allowed)}
                raise MESSAGES.error(
                    "class_not_allowed", bed=self.bed, of=of.id if of else "-", **values
                )
            found[of.id] = of
        return list(found.values())

    def class_of(self, command: str) -> CommandClass | None:
        words = command.lower().split()
        fitting = [
            (len(start), -start.count("*"), -order)
            for order, start in self._starts
            if len(start) <= len(words)
            and all(wanted in ("*", word) for wanted, word in zip(start, words, strict=False))
        ]
        return self.classes[-max(fitting)[2]] if fitting else None

    @cached_property
    def _starts(self) -> list[tuple[int, list[str]]]:
        pairs = enumerate(self.classes)
        return [(order, name.lower().split()) for order, each in pairs for name in each.commands]

    def _breaking(self, line: str) -> str | None:
        """A character at which a device may begin another command, even inside quotes."""
        for character in dict.fromkeys(line):
            if not character.isprintable() or character in self.separators:
                return character
            try:  # In some encodings, the second byte of a character is a separator's.
                encoded = character.encode(self.encoding)
            except UnicodeEncodeError:
                return character
            if any(byte < 128 and chr(byte) in self.separators for byte in encoded):
                return character
        return None
