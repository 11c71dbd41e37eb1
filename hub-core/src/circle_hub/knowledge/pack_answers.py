"""Catalogs whose pack answers for them, in its sandbox and in batches."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from functools import partial

from circle_hub_contracts import (
    CommandAnswer,
    CommandReason,
    CommandStatus,
    FoundCommand,
    HubError,
    Scheme,
    StepText,
    short_ref,
)

from ..packs import Packs, PackVersion
from ..wording import MESSAGES
from .catalog import entry_ref
from .trees import Layer, Root, Trees

_BATCH = 2_000


def without_catalog(line: str) -> CommandAnswer:
    return CommandAnswer(text=line, status=CommandStatus.UNKNOWN, reason=CommandReason.NO_CATALOG)


@dataclass(frozen=True)
class PackAnswers:
    packs: Packs
    trees: Trees

    def answers_for(self, root: str) -> bool:
        return self._definition(root) is not None

    def finds_in(self, root: str) -> bool:
        return self.answers_for(root) and self._pack(root, "hub_find_commands") is not None

    def resolve(
        self, root: str, lines: Sequence[str], commands: Container[str]
    ) -> list[CommandAnswer | None]:
        """The pack's answer for each line, or None where the signatures should decide."""
        if not self.answers_for(root):
            return [None] * len(lines)
        if (pack := self._pack(root, "hub_resolve")) is None:
            return [*map(without_catalog, lines)]
        answers: list[CommandAnswer | None] = []
        for start in range(0, len(lines), _BATCH):
            batch = tuple(lines[start : start + _BATCH])
            arguments = self._arguments(root, lines=batch)
            said = self.packs.call(pack, "hub_resolve", tuple[CommandAnswer | None, ...], arguments)
            said = (None,) * len(batch) if said is None else said
            if len(said) != len(batch):
                raise _broke(pack, "hub_resolve", "answers_uneven")
            for line, answer in zip(batch, said, strict=True):
                if answer and not _is_founded(answer, commands):
                    raise _broke(pack, "hub_resolve", "answer_unfounded")
                answers.append(answer and _completed(answer, line, root))
        return answers

    def find(self, root: str, steps: Sequence[StepText]) -> list[FoundCommand]:
        pack, found = self._pack(root, "hub_find_commands"), []
        if pack is None or not self.answers_for(root):
            return []
        for start in range(0, len(steps), _BATCH):
            batch = tuple(steps[start : start + _BATCH])
            arguments = self._arguments(root, steps=batch)
            said = self.packs.call(pack, "hub_find_commands", tuple[FoundCommand, ...], arguments)
            for each in said or ():
                if each.step >= len(batch):
                    raise _broke(pack, "hub_find_commands", "answers_uneven")
                found.append(each.model_copy(update={"step": start + each.step}))
        return found

    def _definition(self, root: str) -> str | None:
        branch = self.trees.get(Root, root).catalog
        return self.trees.get(Layer, branch.layer).definition if branch else None

    def _arguments(self, root: str, **batch: Sequence[object]) -> dict[str, Callable[[], object]]:
        definition = partial(self.trees.definition, self._definition(root) or "")
        return {"definition": definition, **{k: partial(tuple, v) for k, v in batch.items()}}

    def _pack(self, root: str, hook: str) -> PackVersion | None:
        own = self.trees.get(Root, root)
        pack = self.packs.named(own.pack or own.product)
        return pack if pack and pack.has(hook) else None


def _is_founded(answer: CommandAnswer, commands: Container[str]) -> bool:
    """A command must be one whose definition can be quoted, and a valid line must name one."""
    if answer.command is None:
        return answer.status is not CommandStatus.VALID
    return answer.command in commands


def _completed(answer: CommandAnswer, line: str, root: str) -> CommandAnswer:
    ref = entry_ref(short_ref(Scheme.TREE, root), answer.command) if answer.command else None
    return answer.model_copy(update={"text": line, "ref": ref, "builds": ()})


def _broke(pack: PackVersion, hook: str, cause: str) -> HubError:
    return MESSAGES.error("pack_failed", pack=pack.name, hook=hook, cause=MESSAGES.text(cause))
