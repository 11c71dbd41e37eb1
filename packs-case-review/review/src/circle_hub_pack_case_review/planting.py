"""Planting known faults in a copy of the cases. Each case gets at most one."""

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
_NOTES = (
    ("TBD", "TODO: ask dev", "???", "To be confirmed"),
    ("待补充", "待定", "？？？", "TODO 问开发"),
)
_VAGUE = (
    ("Works as expected", "It should work correctly.", "No issues"),
    ("功能正常", "符合预期", "显示正确，无异常"),
)
_OTHER_WORDS = {
    "click": "press", "open": "go to", "enter": "type", "type": "enter", "select": "choose",
    "displayed": "shown", "shown": "displayed", "appears": "is shown", "delete": "remove",
    "should be": "is", "verify": "check", "点击": "单击", "输入": "填写", "显示": "展示",
    "打开": "进入", "选择": "选中", "删除": "移除", "新建": "创建", "修改": "更改",
}  # fmt: skip
# A quotation is matched first, so that no word in it is changed.
_REWORDABLE = re.compile(
    r'"[^"]*"|“[^”]*”|`[^`]*`|' + "|".join(rf"\b{w}\b" if w.isascii() else w for w in _OTHER_WORDS),
    re.IGNORECASE,
)
_SAYS_REFUSED = re.compile(r"\b(?:cannot|fails|is refused|is rejected)\b|失败$|不能|无法|不允许")


@dataclass(frozen=True, slots=True)
class _Fault:
    kind: str
    cases: tuple[Case, ...] = ()
    path: tuple[str, ...] | None = None
    """For a fault of omission, the branch from which cases were removed."""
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
        # Don't empty the case's branch: another fault may have been planted there.
        case = self.take(lambda c: len(last) > 1 and last[c.branch.path] is not c and results_of(c))
        if case is None:
            return None
        others = [path for path in last if path != case.branch.path]
        apart = [path for path in others if path[:2] != case.branch.path[:2]]
        case.branch = replace(case.branch, path=self.chance.choice(apart or others))
        return _Fault("wrong_module", (case,))

    def placeholder(self) -> _Fault | None:
        return self._overwritten("placeholder", _NOTES)

    def vague_expected(self) -> _Fault | None:
        return self._overwritten("vague_expected", _VAGUE)

    def same_body(self) -> _Fault | None:
        """A case was copied over its neighbour, and only the title was edited."""
        # In the copy, a result that says only 预期结果 is read as a label with no text.
        if not (case := self.take(lambda each: each.steps and {*each.results} - {"预期结果"})):
            return None
        copy = self.take(lambda c: c.branch.path == case.branch.path and c.title != case.title)
        if not (copy := copy or self.take(lambda each: each.title != case.title)):
            return None
        copy.precondition, copy.data = case.precondition, case.data
        copy.steps, copy.expected = deepcopy((case.steps, case.expected))
        return _Fault("same_body", (copy, case))

    def near_duplicate(self) -> _Fault | None:
        def is_changed(case: Case) -> bool:
            twin = _reworded(case)
            return (twin.steps, twin.expected) != (case.steps, case.expected)

        if not (case := self.take(lambda each: each.results and is_changed(each))):
            return None
        self.cases.append(twin := _reworded(case))
        return _Fault("near_duplicate", (case, twin))

    def title_contradicts_result(self) -> _Fault | None:
        case = self.take(lambda c: c.results and (c.negative or _SAYS_REFUSED.search(c.title)))
        if not case:
            if not (case := self.take(results_of)):
                return None
            case.title = ("Refused: ", "不允许")[_language(case)] + case.title
        for step in case.steps:
            step.expected.clear()
        success = ("It is accepted, and the change is saved", "提交成功，修改已保存")
        case.expected = [success[_language(case)]]
        return _Fault("title_contradicts_result", (case,))

    def dangling_reference(self) -> _Fault | None:
        if not (case := self.take(lambda each: each.steps and each.results)):
            return None
        lines = sum(len(step.text.splitlines()) for step in case.steps)
        words = ("Repeat step {}", "重复步骤{}")[_language(case)]
        case.steps.append(Step(words.format(lines + self.chance.randint(3, 6)), []))
        return _Fault("dangling_reference", (case,))

    def _overwritten(self, kind: str, texts: tuple[tuple[str, ...], ...]) -> _Fault | None:
        if not (case := self.take(results_of)):
            return None
        lists = (*(step.expected for step in case.steps), case.expected)
        [*filter(None, lists)][-1][-1] = self.chance.choice(texts[_language(case)])
        return _Fault(kind, (case,))

    @staticmethod
    def _left(path: tuple[str, ...], having: set[tuple[str, ...]]) -> tuple[str, ...] | None:
        """The nearest branch that still has cases once the negative ones at `path` are gone."""
        above = (path[:depth] for depth in range(len(path), 0, -1))
        return next((p for p in above if any(each[: len(p)] == p for each in having)), None)


def _language(case: Case) -> int:
    """0 for English, 1 for Chinese."""
    return int(bool(re.search("[一-鿿]", case.title)))


def _reworded(case: Case) -> Case:
    def other(text: str) -> str:
        return _REWORDABLE.sub(lambda match: _OTHER_WORDS.get(match[0].lower(), match[0]), text)

    steps = [Step(other(s.text), [*map(other, s.expected)], s.number) for s in case.steps]
    return replace(
        case, title=other(case.title), steps=steps, expected=[*map(other, case.expected)]
    )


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
        plot.near_duplicate,
        plot.same_body,
        plot.title_contradicts_result,
        plot.dangling_reference,
        plot.placeholder,
        plot.vague_expected,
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
