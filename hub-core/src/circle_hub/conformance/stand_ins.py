"""A fake product and bed that give the answers which a workflow's example supplies."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import NoReturn, cast

from circle_hub_contracts import (
    CaseTemplate,
    CommandAnswer,
    CommandClass,
    CommandReason,
    CommandStatus,
    Document,
    Example,
    Executor,
    Identity,
    Limits,
    Output,
    Text,
)

from ..devices import Bed, BedSetup, DeviceOutput, Guard, Lab
from ..hub import Hub
from ..knowledge import Knowledge, LockedBuild
from ..references import Content, DocumentHandle
from ..wording import MESSAGES

_NAME = "example"
_TITLE = Text.plain(_NAME)


def standing_in(hub: Hub, example: Example) -> Hub:
    replies = {
        line: cycle(outputs or (Output(text=""),)) for line, outputs in example.device.items()
    }
    knowledge, lab = cast(Knowledge, _Catalog(example.catalog)), cast(Lab, _Device(replies))
    return hub.with_stand_ins(knowledge, lab)


@dataclass(frozen=True, slots=True)
class _Catalog:
    answers: Sequence[CommandAnswer]

    def lock(self, product: str | None, build: str | None) -> LockedBuild:
        return LockedBuild(product=_NAME, build=_NAME, root="0" * 64)

    def resolve(self, lock: LockedBuild, lines: Sequence[str]) -> list[CommandAnswer]:
        known = {answer.text: answer for answer in self.answers}
        absent = {"status": CommandStatus.INVALID, "reason": CommandReason.NO_SUCH_COMMAND}
        return [known.get(line) or CommandAnswer(text=line, **absent) for line in lines]

    def template(self, product: str) -> CaseTemplate:
        return CaseTemplate()

    def named(self, lines: Sequence[str], lock: LockedBuild) -> dict[str, str | None]:
        known = {answer.text: answer.command for answer in self.answers}
        return {line: known.get(line.removeprefix("`")) for line in lines}

    def findable(self, lock: LockedBuild) -> None:
        return None

    @property
    def uploaded(self) -> "_Catalog":
        """An example's sources are never its catalog."""
        return self

    def suffixes(self) -> tuple[str, ...]:
        return ()

    def is_same_build(self, product: str, one: str, other: str) -> bool:
        return one == other

    def __getattr__(self, name: str) -> NoReturn:
        raise MESSAGES.error("conform_no_knowledge")

    def documents(self, root: str) -> list[tuple[str, DocumentHandle]]:
        return []

    def open(self, root: str) -> DocumentHandle:
        content = Content(Document(media_type="text/plain"))
        return DocumentHandle(f"tree:{root[:16]}", root, _NAME, root, lambda: content)


@dataclass(frozen=True, slots=True)
class _Device:
    """The lab and its one connection. The guard, the lease and the records are the real ones."""

    replies: Mapping[str, Iterator[Output]]
    prompt: str = field(default="", init=False)

    def bed(self, name: str) -> Bed:
        named = dict.fromkeys(("name", "pack", "executor", "product", "build"), _NAME)
        return Bed(settings={}, classes=(_NAME,), **named)

    def commands(self, lock: LockedBuild, line: str) -> list[str]:
        return [line]

    def station(self, bed: Bed, lock: LockedBuild) -> BedSetup:
        allowed = CommandClass(id=_NAME, title=_TITLE, commands=tuple(self.replies))
        guard = Guard(_NAME, [allowed], bed.classes, lambda line: [line], Limits())
        executor = Executor(name=_NAME, title=_TITLE, transport="tcp")
        return BedSetup(bed, executor, _NAME, _NAME, 30, (), guard)

    def authorization(self, *_: object) -> str:
        return _NAME

    def connect(self, station: BedSetup) -> "_Device":
        return self

    def identify(self, *_: object) -> Identity:
        return Identity()

    def require_identity(self, *_: object) -> None:
        """Do nothing: a fake device is always the right one."""

    def encode(self, line: str) -> bytes:
        return line.encode()

    def exchange(self, data: bytes) -> DeviceOutput:
        outputs = self.replies.get(data.decode())
        return DeviceOutput(next(outputs) if outputs else Output(text="", is_error=True))

    def close(self) -> None:
        """Do nothing: no connection was opened."""
