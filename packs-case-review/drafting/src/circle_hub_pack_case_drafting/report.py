"""The drafted cases as a map in the team's shape, and as rows."""

from circle_hub_contracts import Language, Outline, Report, ReportTable, RunState, Section, Standing
from circle_hub_plugins import escaped

from .results import Draft, DraftCase
from .wording import MESSAGES


def render(name: str, standing: Standing, language: Language) -> Report:
    cases = Draft.model_validate(standing.own.value).cases if standing.own else []
    title, *columns = MESSAGES.say(language, "table").split("|")
    has_preconditions = any(case.precondition.strip() for case in cases)
    label = MESSAGES.say(language, "precondition")
    columns[2:2] = [label] * has_preconditions
    rows = tuple(
        (
            case.title,
            case.type,
            *[case.precondition.strip()] * has_preconditions,
            "\n".join(f"{n}. {step.text.strip()}" for n, step in enumerate(case.steps, 1)),
            "\n".join(f"{n}. {step.result}" for n, step in enumerate(case.steps, 1)),
        )
        for case in cases
    )
    sections = [Section(title=escaped(case.title), text=_steps(case, label)) for case in cases]
    is_done = standing.state is RunState.COMPLETED
    if not is_done:
        sections.insert(0, Section(title=title, text=MESSAGES.say(language, "not_completed")))
    return Report(
        title=MESSAGES.say(language, "report_title", name=name),
        sections=tuple(sections),
        tables=(ReportTable(title=title, columns=tuple(columns), rows=rows),) if is_done else (),
        outline=_outline(name, cases) if is_done else None,
    )


def _steps(case: DraftCase, label: str) -> str:
    given = " ".join(case.precondition.split())
    return (f"{label}: {escaped(given)}\n\n" if given else "") + "\n".join(
        f"{n}. {escaped(step.text)} → {escaped(step.result)} ({escaped(step.expected.ref)})"
        for n, step in enumerate(case.steps, 1)
    )


def _outline(name: str, cases: list[DraftCase]) -> Outline:
    """The cases as a map. Its root has the defect's title, which includes the defect's id."""
    parents, texts, tags = [-1], [name], {}

    def add(parent: int, text: str, tag: str) -> int:
        tags[len(texts)] = [tag]
        parents.append(parent)
        texts.append(text.strip())
        return len(texts) - 1

    for case in cases:
        node = add(0, case.title, "用例")
        tags[node].append(case.type)
        if case.precondition.strip():
            add(node, case.precondition, "前置条件")
        for step in case.steps:
            add(add(node, step.text, "步骤"), step.result, "预期")
    return Outline(
        parents=parents, texts=texts, ids=[f"n{at}" for at in range(len(texts))], tags=tags
    )
