import json

import jsonschema
import pytest
from markdown_it import MarkdownIt
from review_inputs import REF, TARGET, context, km, node, projected

from circle_hub_contracts import (
    Author,
    Citation,
    Claim,
    CommandAnswer,
    CommandCheck,
    Gap,
    Items,
    Language,
    Result,
    Source,
    Standing,
    Submission,
    Text,
    TrackedFinding,
)
from circle_hub_pack_case_review.hooks import hub_check, hub_manifest, hub_render
from circle_hub_pack_case_review.vocabulary import FindingCode, Level
from circle_hub_pack_case_review.wording import MESSAGES

MANUAL = Source(ref="src:" + "1" * 16, document_id="m", name="manual.md", role="expected")
HISTORY = Source(ref="src:" + "2" * 16, document_id="h", name="old.km", role="hint")
SOURCES = {each.ref: each for each in (TARGET, MANUAL, HISTORY)}
AUTHOR = Author(user="ann", session="s1", model="m1")
LEVEL = {"value": "P4", "reason": "little compatibility"}
TASKS = {task.name: task for task in hub_manifest().tasks}


def quote(source):
    return {"ref": source.ref, "quote": "to 3600"}


def finding(name="F1", *, about_product=False, evidence=(), **more):
    return {
        "id": name,
        "code": "coverage_gap",
        "severity": "major",
        "location": quote(TARGET),
        "description": f"about {name}",
        "about_product": about_product,
        "evidence": [quote(source) for source in evidence],
    } | more


def disposition(name="F1", value="verified"):
    return {"finding": name, "value": value, "reason": "looked", "evidence": [quote(MANUAL)]}


def verification(verdict="PASS", **fields):
    checks = [{"description": "probed", "evidence": [quote(TARGET)]}]
    return {
        "dispositions": [disposition()],
        "checks": checks,
        "level": LEVEL,
        "verdict": verdict,
    } | fields


def claims(result, run="run_1"):
    """The claims of a result's lists, as they are once every quotation holds."""

    def citation(kind, quoted):
        source = SOURCES[quoted["ref"]]
        around = {"before": "é日本語😀 from 1 ", "exact": quoted["quote"], "after": " seconds"}
        return Citation(
            at="", kind=kind, source=source, in_target=source is TARGET, **quoted, **around
        )

    def command(cited):
        answer = CommandAnswer(text=cited["text"], status="unknown", reason="no_catalog")
        return CommandCheck(at="", claim=cited["claim"], state="unknown", answer=answer)

    return tuple(
        Claim(
            id=value.get("id", f"{field}.{index}"),
            run=run,
            requirement="findings" if field == "findings" else "verification",
            field=field,
            at=f"/result/{field}/{index}",
            item="case",
            author=AUTHOR,
            value=value,
            citations=(
                *([citation("location", value["location"])] if "location" in value else []),
                *(citation("evidence", each) for each in value["evidence"]),
            ),
            commands=tuple(map(command, value.get("commands", ()))),
        )
        for field in ("findings", "dispositions", "new_findings", "checks")
        for index, value in enumerate(result.get(field, ()))
    )


def checked(task, result, drafted=("F1",)):
    jsonschema.validate(result, TASKS[task].result_schema)
    handed_over = claims({"findings": [finding(name) for name in drafted]})
    submission = Submission(
        result=result, author=AUTHOR, claims=claims(result), handed_over=handed_over
    )
    return hub_check(context(task), 0, submission)


@pytest.mark.parametrize("name", ["draft", "verify"])
def test_a_task_fits_one_answer_and_teaches_the_whole_method(name):
    task = TASKS[name]
    jsonschema.validate(task.example, task.result_schema)
    assert len(json.dumps(task.model_dump(mode="json"), ensure_ascii=False)) < 16_000
    assert all(term.value in task.procedure for term in (*FindingCode, *Level))


def test_every_code_of_the_pack_is_declared():
    used = {entry.get("code", "") for entry in MESSAGES.entries.values()}
    assert {code for code in used if "." in code} <= hub_manifest().codes.keys()


@pytest.mark.parametrize("change", [{"code": "other"}, {"severity": "low"}, {"description": " "}])
def test_the_schema_takes_nothing_outside_the_method(change):
    with pytest.raises(jsonschema.ValidationError):
        checked("draft", {"findings": [finding(**change)], "level": LEVEL})


COMMAND = [{"text": "set 0", "claim": "invalid"}]


@pytest.mark.parametrize(
    ("grounds", "stands"),
    [
        ({"evidence": [HISTORY, MANUAL]}, True),
        ({"commands": COMMAND}, True),
        ({"evidence": [HISTORY]}, False),
        ({"evidence": [TARGET]}, False),
        ({}, False),
    ],
)
def test_a_claim_about_the_product_needs_an_expected_source_or_a_command(grounds, stands):
    findings = [finding("F0", **grounds), finding(about_product=True, **grounds)]
    draft = checked("draft", {"findings": findings, "level": LEVEL})
    verified = checked("verify", verification("PARTIAL", new_findings=findings))
    assert draft.outcome == {"level": "P4"}
    for answer, field in ((draft, "findings"), (verified, "new_findings")):
        found = [(each.problem.code, each.problem.at, each.item) for each in answer.violations]
        assert found == ([] if stands else [("HINT_ONLY_EVIDENCE", f"/result/{field}/1", "case")])


REFUTED = [disposition(value="refuted")]


@pytest.mark.parametrize(
    ("result", "refusals"),
    [
        (verification(), []),
        (verification(dispositions=[disposition(value="partially_correct")]), []),
        (verification("FAIL", dispositions=REFUTED, checks=[]), []),
        (verification(dispositions=[]), ["disposition_missing /result/dispositions"]),
        (
            verification(dispositions=[disposition(), disposition(), disposition("F9")]),
            [f"disposition_missing /result/dispositions/{index}/finding" for index in (1, 2)],
        ),
        (verification(new_findings=[finding("N1")]), ["verdict_inconsistent /result/verdict"]),
        (
            verification(dispositions=REFUTED, checks=[]),
            ["verdict_inconsistent /result/verdict", "pass_without_check /result/checks"],
        ),
        (
            verification(checks=[{"description": "read", "evidence": [quote(MANUAL)]}]),
            ["pass_without_check /result/checks"],
        ),
    ],
)
def test_a_verification_is_refused_for_each_rule_that_it_breaks(result, refusals):
    answer = checked("verify", result)
    assert [f"{each.code} {each.at}" for each in answer.refusals] == [
        f"case-review.{each}" for each in refusals
    ]
    assert answer.outcome == {"verdict": result["verdict"], "level": "P4"}
    assert answer.values == {"final": result["verdict"]}


def test_a_carried_finding_needs_a_disposition_too():
    (refusal,) = checked("verify", verification(), drafted=("R1", "F1")).refusals
    assert "R1" in refusal.message.en


def result(task, value, state="completed"):
    run = f"run_{task}"
    return Result(
        run=run,
        task=f"case-review.{task}",
        state=state,
        value=value,
        claims=claims(value, run),
        authors=(AUTHOR,),
    )


HOSTILE = "<img src=x> [a](http://192.0.2.1)\n# heading"
DRAFT = result(
    "draft",
    {
        "findings": [
            finding("F1", evidence=[MANUAL], description=HOSTILE),
            finding("F2", evidence=[HISTORY]),
            finding("F3", about_product=True, commands=COMMAND),
        ],
        "level": {"value": "P2", "reason": HOSTILE},
    },
)
VERIFICATION = verification(
    "PARTIAL",
    dispositions=[
        disposition(),
        disposition("F2", "refuted"),
        disposition("F3", "partially_correct"),
    ],
    new_findings=[finding("N1")],
    suggestions=[{"case": HOSTILE, "why": "bound", "expected": "refused"}],
)


def listed(facts, results):
    """The findings, as the Hub lists them for these results."""
    claims = [c for r in results.values() for c in r.claims]
    words = {c.value["finding"]: c for c in claims if c.field == "dispositions"}
    for claim in (c for c in claims if c.field in ("findings", "new_findings")):
        word = words.get(claim.id)
        verdict = word.value["value"] if word else "new" if claim.id == "N1" else None
        yield TrackedFinding(
            key=claim.id,
            by="model",
            status="refuted" if verdict == "refuted" else "open",
            text=Text.plain(claim.value["description"]),
            **{name: claim.value[name] for name in ("code", "severity")},
            claim=claim,
            word=word,
            verdict=verdict,
            ref=REF,
        )
    for fact in (each for each in facts if each.state == "violated"):
        yield TrackedFinding(
            key=fact.id,
            fact=fact.id,
            by="code",
            code=fact.code,
            severity="minor",
            text=fact.message,
            ref=fact.ref,
        )


def report(task="draft", language=Language.EN, **results):
    facts = projected(km(*(node(f"<i>{n}</i>", priority=1) for n in range(25)))).facts
    facts = [each.model_copy(update={"id": f"fact-{n}"}) for n, each in enumerate(facts)]
    gaps = (Gap(group="design", reason=Text.plain("none given")),)
    standing = Standing(
        run="run_1",
        state="completed",
        pack_version="1.0.0",
        facts=facts,
        gaps=gaps,
        findings=tuple(listed(facts, results)),
        **results,
    )
    run = context(task).model_copy(update={"sources": (MANUAL, HISTORY)})
    return hub_render(run, Items(), standing, language)


def sections(*args, **results):
    return {each.title: each.text for each in report(*args, **results).sections}


def test_the_report_sorts_findings_by_the_verifiers_word():
    parts = sections(own=DRAFT, later=result("verify", VERIFICATION))
    assert parts == sections("verify", earlier=DRAFT, own=result("verify", VERIFICATION))
    assert parts["Conclusion"].startswith("- Verdict: **PARTIAL**")
    assert "Level: **P4**" in parts["Conclusion"]
    assert "é日本語😀 from 1 ⟦**to 3600**⟧ seconds" in parts["Verified findings"]
    assert "manual.md (expected; supplied by the caller)" in parts["Verified findings"]
    assert "unconfirmed" in parts["Partly correct findings"]
    assert "rests on hints" in parts["Refuted findings"]
    assert [title for title, text in parts.items() if "about F2" in text] == ["Refuted findings"]
    assert "about N1" in parts["New findings"]
    assert "(case-review.empty_expected): 25" in parts["What code found"]
    assert parts["What code found"].partition("empty_expected): 25")[2].count("\n- ") >= 25
    assert "design" in parts["Evidence gaps"]
    assert "declared model m1" in parts["Who declared what"]


@pytest.mark.parametrize(
    ("task", "results"),
    [
        ("draft", {}),
        ("draft", {"own": DRAFT}),
        ("verify", {"earlier": DRAFT, "own": result("verify", VERIFICATION, "open")}),
    ],
)
def test_without_an_independent_verification_the_report_says_so_first(task, results):
    top = report(task, **results).sections[0].text
    assert "no independent verification" in top.split("\n")[0]
    assert "PARTIAL" not in top


@pytest.mark.parametrize("language", Language)
def test_users_text_stays_text(language):
    parts = sections("draft", language, own=DRAFT, later=result("verify", VERIFICATION))
    page = MarkdownIt("commonmark").render("\n\n".join(parts.values()))
    assert "&lt;img src=x&gt; [a](http://192.0.2.1)" in page
    assert not any(tag in page for tag in ("<img", "<a ", "<h1", "<i>"))


def test_findings_and_faults_become_tables_and_annotations():
    made = report(own=DRAFT, later=result("verify", VERIFICATION))
    assert [len(table.rows) for table in made.tables] == [4, 26]
    assert all(len(row) == len(table.columns) for table in made.tables for row in table.rows)
    verified, refuted, *_ = made.annotations
    assert (verified.ref, verified.severity, refuted.severity) == (REF, "major", "info")
    assert verified.claims == ("run_draft/F1", "run_verify/dispositions.0")
    assert verified.text.endswith("(verified): looked")
    assert len(made.annotations) == 4 + 25
