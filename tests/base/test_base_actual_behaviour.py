"""What a defect says went wrong, in the shapes that trackers' templates give it."""

import pytest

from circle_hub_pack_case_drafting.behaviour import Behaviour

WRONG, RIGHT = "the server answers 500", "the list has 100 pets"
DEFECTS = [
    ("a.md", f"# T\n\n### Actual behavior\n\nOh.\n\n{WRONG}\n\n### Expected behavior\n\n{RIGHT}"),
    ("a.md", f"# T\n\n## 🐛 What happened?\n\n### Log\n\n{WRONG}\n\n## Context\n\n{RIGHT}"),
    ("a.md", f"# T\n\n**Describe the bug**\n{WRONG}\n\n**Expected behavior**\n{RIGHT}"),
    ("a.md", f"# T\n\n- **Actual result:** {WRONG}\n\nOnce mended, {RIGHT}."),
    ("a.md", f"# 12 {WRONG}\n\nExpected: {RIGHT}"),
    ("a.md", f"# T\n\n## steps\n\n[步骤]打开\n[结果]{WRONG}\n[期望]{RIGHT}"),
    ("a.md", f"# T\n\n## steps\n\n\\## Actual\n{WRONG}\n\\## Manual\n{RIGHT}"),
    ("a.txt", f"Open it. Expected: {RIGHT}. Actual: {WRONG}."),
    ("a.txt", f"1、实际结果：\r\n{WRONG}\r\n2、预期结果：\r\n{RIGHT}"),
    ("a.txt", f"ACTUAL RESULTS:\nWe should see that {RIGHT}, but {WRONG}"),
    ("a.txt", f"Actual: {RIGHT}, then {WRONG}\nExpected: {RIGHT}"),
    ("a.html", f"<h1>T</h1><h2>Observed</h2><p>{WRONG}</p><h2>Design</h2><p>{RIGHT}</p>"),
    ("a.csv", f"Title,Actual result,Notes\nT,{WRONG},{RIGHT}\n"),
    ("a.csv", f"Title,T\nActual result,{WRONG}\nManual,{RIGHT}\n"),
    ("a.json", f'{{"title": "T", "actual": "{WRONG}", "design": "{RIGHT}"}}'),
]


def behaviour(base, name, text):
    digest = base.store.objects.put(text.encode())
    return Behaviour.of(base.documents.parse(digest, name).open().document)


@pytest.mark.parametrize(("name", "text"), DEFECTS)
def test_what_went_wrong_is_told_from_the_rest(base, name, text):
    found = behaviour(base, name, text)
    assert (found.is_actual(WRONG), found.is_actual(RIGHT)) == (True, False)


def test_a_quotation_that_runs_into_the_actual_behaviour_is_it(base):
    text = f"Expected: {RIGHT}. Actual: {WRONG}."
    assert behaviour(base, "a.txt", text).is_actual(text)


def test_a_title_alone_may_be_what_is_wanted(base):
    assert not behaviour(base, "a.md", f"# {RIGHT}\n\nPlease.").is_actual(RIGHT)
