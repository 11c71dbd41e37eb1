"""The same steps and results under another title or module."""

from collections.abc import Hashable, Iterator
from hashlib import blake2b

from circle_hub_contracts import Fact
from circle_hub_plugins import hookimpl

from ...case_items import CaseItems, plain_title
from ...cases import Case, remembered
from ...cases.spelling import plain
from ...facts import Target, lead, shortened
from ...vocabulary import PackCode
from ..declaration import rule
from .asides import are_variants, setting_of
from .meaning import settings_in
from .namesakes import name_across_folders

RULE = rule(
    PackCode.SAME_BODY,
    en="Two cases have the same preconditions, data, steps and results, under another title or in "
    "another module. Usually one was copied and its steps were never edited. It is a lead if the "
    "modules differ, or the titles name another platform or role, since that may be the point.",
    zh="两条用例的前置条件、数据、步骤和预期都相同，只是标题或模块不同。通常是复制后没有修改步骤。"
    "模块不同，或标题中的平台、角色不同时，这可能正是测试点，因此只作为线索。",
    name="cases.csv",
    bad="""\
ID,Title,Steps,Expected
1,Rename a file,Click Rename and enter a name,The list shows the new name
2,Delete a file,Click Rename and enter a name,The list shows the new name
""",
    good="""\
ID,Title,Steps,Expected
1,Rename a file,Click Rename and enter a name,The list shows the new name
2,Delete a file,Click Delete and confirm,The file is gone from the list
""",
)


@hookimpl
def hub_apply_rules(items: CaseItems) -> Iterator[Fact]:
    # With no steps the title is the step, and with no result the case has a fault already.
    bodies: dict[str, list[Case]] = {}
    for case in items.reading.cases:
        if case.has_steps and case.has_result:
            bodies.setdefault(body_of(case), []).append(case)
    for alike in bodies.values():
        if len(alike) > 1 and alike[0].results:
            yield from _repeats(items, alike)


def _repeats(items: CaseItems, alike: list[Case]) -> Iterator[Fact]:
    """Report repeats, preferably of a case in the same module.

    Equal titles are `duplicate_case`.
    """
    firsts: dict[Hashable, Case] = {}
    for case in alike:
        path, setting = items.plain_paths[case.branch.path], setting_of(case)
        keys = ((path, plain_title(case)), (path, setting), (setting,), ())
        namesake, *others = (firsts.setdefault(key, case) for key in keys)
        if namesake is case and case.file:
            namesake = firsts.setdefault(name_across_folders(case), case)
        twins = (each for each in others if each is not case and not are_variants(case, each))
        if namesake is case and (twin := next(twins, None)):
            yield _fact(items.target, case, twin)


@remembered
def body_of(case: Case) -> str:
    """A digest of what the case does and expects."""
    texts = [case.precondition, case.data, *(step.text for step in case.steps), "\0", *case.results]
    return blake2b(plain("\0\n".join(texts)).encode(errors="replace"), digest_size=12).hexdigest()


def _fact(target: Target, case: Case, earlier: Case) -> Fact:
    if case.branch.path != earlier.branch.path:
        module = shortened(" / ".join(earlier.branch.path[-2:]))
        return lead(target.repeat("same_body_elsewhere", case, earlier, module=module))
    fact = target.repeat("same_body", case, earlier)
    ours, theirs = ((settings_in(each.title), setting_of(each)) for each in (case, earlier))
    return fact if ours == theirs else lead(fact)
