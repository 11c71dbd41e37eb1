"""Known faults in a copy of the cases. Each case takes at most one."""

import random
import re
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field, replace

from circle_hub_contracts import Planted, PlantedFault

from .cases import Case, Step
from .indexing import results_of
from .writing import Written, written

_CASES_FOR_A_FAULT_OF_EACH_KIND = 50
_MOST_OF_A_KIND = 20
_PAIRS = (
    ("成功", "失败"), ("可以", "不可以"), ("生效", "不生效"), ("正常", "异常"), ("显示", "不显示"),
    ("succeeds", "fails"), ("accepted", "refused"), ("is", "is not"), ("are", "are not"),
)  # fmt: skip
_OPPOSITES = {a: b for pair in _PAIRS for a, b in (pair, pair[::-1])}
_TURNABLE = re.compile(
    "|".join(rf"\b{w}\b" if w.isascii() else w for w in sorted(_OPPOSITES, key=len, reverse=True))
)


@dataclass(frozen=True, slots=True)
class _Fault:
    kind: str
    cases: tuple[Case, ...] = ()
    path: tuple[str, ...] | None = None
    """The branch from which something is gone."""
    absent_command: str | None = None


@dataclass
class _Plot:
    cases: list[Case]
    chance: random.Random
    free: list[Case] = field(init=False)

    def __post_init__(self) -> None:
        self.free = self.chance.sample(self.cases, len(self.cases))

    def take(self, fits: Callable[[Case], object]) -> Case | None:
        at = next((at for at, case in enumerate(self.free) if fits(case)), None)
        return None if at is None else self.free.pop(at)

    def removed_negative_group(self) -> _Fault | None:
        having = {case.branch.path for case in self.cases if not case.negative}
        if not (one := self.take(lambda c: c.negative and self._left(c.branch.path, having))):
            return None
        path = one.branch.path
        for cases in (self.cases, self.free):
            cases[:] = [each for each in cases if not (each.negative and each.branch.path == path)]
        return _Fault("removed_negative_group", path=self._left(path, having))

    def duplicate(self) -> _Fault | None:
        if not (case := self.take(results_of)):
            return None
        self.cases.append(twin := deepcopy(case))
        return _Fault("duplicate", (case, twin))

    def emptied_expected(self) -> _Fault | None:
        if not (case := self.take(results_of)):
            return None
        for results in (case.expected, *(step.expected for step in case.steps)):
            results.clear()
        return _Fault("emptied_expected", (case,))

    def contradicted_expected(self) -> _Fault | None:
        if not (case := self.take(lambda each: any(map(_TURNABLE.search, results_of(each))))):
            return None
        for results in (case.expected, *(step.expected for step in case.steps)):
            results[:] = [_TURNABLE.sub(lambda m: _OPPOSITES[m[0]], each, 1) for each in results]
        return _Fault("contradicted_expected", (case,))

    def missing_command(self) -> _Fault | None:
        if not (case := self.take(lambda each: not each.negative and results_of(each))):
            return None
        word = "".join(self.chance.choice("bdklmrtv") + self.chance.choice("aeiou") for _ in "123")
        line = f"{word}ctl enable"
        if case.steps:
            case.steps[0].text += f" `{line}`"
        else:
            case.steps, case.expected = [Step(f"`{line}`", case.expected)], []
        return _Fault("missing_command", (case,), absent_command=line)

    def wrong_module(self) -> _Fault | None:
        last = {case.branch.path: case for case in self.cases}
        # Its own branch must stay, for a fault that was planted there.
        case = self.take(lambda c: len(last) > 1 and last[c.branch.path] is not c and results_of(c))
        if case is None:
            return None
        others = [path for path in last if path != case.branch.path]
        apart = [path for path in others if path[:2] != case.branch.path[:2]]
        case.branch = replace(case.branch, path=self.chance.choice(apart or others))
        return _Fault("wrong_module", (case,))

    @staticmethod
    def _left(path: tuple[str, ...], having: set[tuple[str, ...]]) -> tuple[str, ...] | None:
        """The nearest branch that still has cases once the negative ones at `path` are gone."""
        above = (path[:depth] for depth in range(len(path), 0, -1))
        return next((p for p in above if any(each[: len(p)] == p for each in having)), None)


def plant(title: str, cases: list[Case], seed: int) -> Planted:
    plot = _Plot(cases, random.Random(seed))
    count = min(max(len(cases) // _CASES_FOR_A_FAULT_OF_EACH_KIND, 1), _MOST_OF_A_KIND)
    made = {plot.removed_negative_group.__name__: [plot.removed_negative_group()]}
    for planter in (
        plot.contradicted_expected,
        plot.wrong_module,
        plot.duplicate,
        plot.emptied_expected,
        plot.missing_command,
    ):
        made[planter.__name__] = [planter() for _ in range(count)]
    copy = written(title, plot.cases)
    return Planted(
        suffix=".km",
        text=copy.text,
        positions=copy.nodes,
        faults=tuple(_placed(each, copy) for faults in made.values() for each in faults if each),
        skipped=tuple(kind for kind, faults in made.items() if not any(faults)),
    )


def _placed(fault: _Fault, copy: Written) -> PlantedFault:
    if fault.path is not None:
        node = copy.branches[fault.path]
        return PlantedFault(kind=fault.kind, about=" / ".join(fault.path), spans=((node, node),))
    spans = tuple(copy.spans[id(case)] for case in fault.cases)
    return PlantedFault(
        kind=fault.kind,
        about=fault.cases[0].title,
        spans=spans,
        absent_command=fault.absent_command,
    )
