"""Review, mend, review again: findings last, and the gate follows them."""

import json

import pytest
from hub_reviews import cite, codes, draft
from hub_rounds import Team, on, raised, recheck, rechecking, row, word
from junitparser import JUnitXml

pytestmark = pytest.mark.either_database

WRONG = "self_contradiction"
ROWS = [row(1), row(2), row(3), row(4), row(5, "Links"), row(6, "Links", expected="")]
GAP, RANGE, NOISE = "No case tries the value 0.", "The range is misstated.", "A doubtful claim."
MISSED, TASTE, DOOMED = "Links are never closed.", "The wording is clumsy.", "This one is obsolete."
EMPTY = "case-review.empty_expected"


@pytest.fixture
def team(member, tmp_path):
    return Team(member, tmp_path)


def first_round(team):
    review = team.drafting(ROWS)
    receipt = review.complete(
        draft(
            raised(review, "F1", "Set option 1", GAP, "critical"),
            raised(review, "F2", "Set option 2", RANGE, code=WRONG),
            raised(review, "F3", "Set option 3", NOISE, "critical", code=WRONG),
            raised(review, "F4", "Set option 3", TASTE, code="literal_issue"),
            raised(review, "F5", "Set option 4", DOOMED, code=WRONG),
        )
    )
    missed = [lambda review: raised(review, "N1", "Set option 5", MISSED, "critical", WRONG)]
    team.verify(receipt, "PARTIAL", new=missed, F3="refuted")
    return {text: each["key"] for text, each in team.findings().items()}


def test_three_rounds_on_one_workbook_go_red_red_green(team):
    keys = first_round(team)
    blocking = team.gate()["blocking"]
    assert {each["text"] for each in blocking} == {GAP, RANGE, TASTE, DOOMED, MISSED}
    assert keys[MISSED] in team.run("gate", team.path).stdout
    assert team.run("finding", "dismiss", keys[TASTE], "--reason", "House style.").returncode == 0

    # The author adds the missing case, mends one, deletes one, and renumbers them all.
    added = row(9, title="Refuse the value 0")
    mended = row(2, expected="From 1 to 3600 is shown")
    second = [added, row(1), mended, row(3), row(5, "Links"), row(6, "Links")]
    second = [each | {"id": f"TC-{n}"} for n, each in enumerate(second, 1)]
    review = team.drafting(second)
    assert review.served == ["Refuse the value 0", "Set option 1", "Set option 2", "Set option 6"]
    assert [each["key"] for each in review.started["rechecks"]] == [keys[GAP], keys[RANGE]]
    assert "House style." in json.dumps(team.findings()[TASTE]["history"])
    unshown = rechecking(recheck(review, keys[GAP], "fixed"))
    assert codes(review.submit(unshown, mode="check")) == ["SCHEMA_INVALID"]
    again = [
        raised(review, "F1", "Set option 3", "Still doubtful, I say.", "critical", code=WRONG),
        raised(review, "F2", "Set option 3", "Clumsy words.", code="literal_issue"),
    ]
    fixed = recheck(review, keys[GAP], "fixed", "Refuse the value 0")
    receipt = review.complete(rechecking(fixed, findings=again))
    assert team.states()[GAP] == ("open", "unchanged")

    verification = team.verifying(receipt)
    assert "Set option 5" not in verification.served
    silent = verification.verification(dispositions=[])
    assert codes(verification.submit(silent, mode="check")) == ["case-review.disposition_missing"]
    verification.complete(silent | {"dispositions": [word(verification, keys[GAP], "verified")]})
    assert team.states() == {
        GAP: ("fixed", "fixed"),
        RANGE: ("open", "unchanged"),
        NOISE: ("refuted", "unchanged"),
        TASTE: ("dismissed", "unchanged"),
        DOOMED: ("fixed", "fixed"),
        MISSED: ("open", "unchanged"),
    }
    found = team.findings()
    assert {text: each["key"] for text, each in found.items()} == keys
    assert found[RANGE]["not_rechecked"] and found[DOOMED]["case"]["deleted"]
    assert found[MISSED]["case"] == {"autoid": "TC-5", "title": "Set option 5"}
    assert [(f["status"], f["change"]) for f in found.values() if f["code"] == EMPTY] == [
        ("fixed", "fixed")
    ]
    assert {each["text"] for each in team.gate()["blocking"]} == {RANGE, MISSED}

    report = team.run("run", "report", review.run).stdout
    assert report.split("\n\n")[2].startswith("**3 fixed, 2 still open, 0 new")
    assert "src:" not in report and "TC-5 Set option 5" in report
    junit = JUnitXml.fromstring(
        team.run("run", "report", review.run, "--format", "junit").stdout.encode()
    )
    assert [c.name for suite in junit for c in suite if c.result] == [
        "Set option 2",
        "Set option 5",
    ]
    sarif = json.loads(team.run("run", "report", review.run, "--format", "sarif").stdout)
    failing = [each for each in sarif["runs"][0]["results"] if each["kind"] == "fail"]
    assert {(r["fingerprints"]["circleHubKey/v1"], r["baselineState"]) for r in failing} == {
        (keys[RANGE], "unchanged"),
        (keys[MISSED], "unchanged"),
    }
    assert json.loads(team.run("finding", "list", review.run, "--json").stdout) == {
        "findings": [*found.values()]
    }

    second[4] |= {"steps": "Enter the value 5, then close the link"}
    review = team.drafting(second)
    answers = [
        recheck(review, keys[text], "fixed", f"Set option {n}")
        for text, n in ((RANGE, 2), (MISSED, 5))
    ]
    receipt = review.complete(rechecking(*answers))
    assert team.gate()["reason"] == "no_result"
    team.verify(receipt)
    assert team.gate()["passed"] and team.gate("--level", "p4")["passed"]
    assert team.gate("--level", "P3")["reason"] == "level"
    team.save(second[::-1])
    assert team.gate("--fail-on", "minor")["passed"]
    team.save(second[1:])
    assert team.gate()["reason"] == "no_result"


def test_a_fix_that_the_verifier_refutes_stays_open_and_one_that_is_undone_comes_back(team):
    keys = first_round(team)
    mended = [row(1), row(2, expected="Something else"), *ROWS[2:]]
    for value, verdict, state in (("refuted", "PARTIAL", "open"), ("verified", "PASS", "fixed")):
        review = team.drafting(mended)
        receipt = review.complete(rechecking(recheck(review, keys[RANGE], "fixed", "Set option 2")))
        team.verify(receipt, verdict, **{keys[RANGE]: value})
        assert team.states()[RANGE][0] == state
    team.drafting(ROWS)
    assert team.states()[RANGE] == ("open", "reopened")


def test_new_evidence_reopens_a_refuted_finding_and_another_fault_is_new(team):
    first_round(team)
    review = team.drafting(ROWS)
    assert review.served == []
    other = {"location": cite(review.items[2]["ref"], "Enter the value 3")}
    review.complete(
        draft(
            raised(
                review,
                "F1",
                "Set option 3",
                NOISE,
                code=WRONG,
                evidence=[cite(team.manual, "from 1 to 3600")],
            ),
            raised(review, "F2", "Set option 3", "Its step names no field.", code=WRONG) | other,
        )
    )
    states = team.states()
    assert (states[NOISE], states["Its step names no field."]) == (
        ("open", "reopened"),
        ("open", "new"),
    )


def test_starting_afresh_keeps_verified_findings_for_those_who_may_see_them(
    served, team, member_of, tmp_path
):
    keys = first_round(team)
    review = team.drafting([*ROWS, row(7, "Links")], afresh=True)
    team.verify(review.complete(draft()))
    assert team.findings()[MISSED]["key"] == keys[MISSED] and team.states()[NOISE][0] == "refuted"
    assert team.gate()["reason"] == "open_findings"

    stranger = Team(member_of(served), tmp_path)
    stranger.verify(stranger.drafting(ROWS).complete(draft()))
    assert stranger.states() == {} and stranger.gate()["passed"]
    assert stranger.run("finding", "dismiss", keys[GAP], "--reason", "Mine.").returncode == 1


def test_a_second_verifier_cannot_refute_what_the_first_confirmed(team):
    review = team.drafting(ROWS[:2])
    receipt = review.complete(draft(raised(review, "F1", "Set option 1", GAP)))
    team.verify(receipt)
    team.verify(receipt, "PARTIAL", F1="refuted")
    assert team.gate()["reason"] == "open_findings"


def test_a_round_inherits_its_inputs_and_says_why_anything_is_read_again(team, famx):
    first = team.drafting(ROWS, parameters={"block_size": 900}, **famx)
    team.verify(first.complete(draft()))
    second = team.drafting(ROWS)
    assert second.started["locked"] == first.started["locked"] and second.manual == team.manual
    assert (second.served, second.started.get("not_reused", [])) == ([], [])
    second.complete(draft())
    notes = {"ref": team.drafter.upload("notes.md", "# Notes\n\nMore.\n"), "group": "design"}
    assert (
        team.drafting(ROWS, sources=[{"ref": team.manual, "group": "manual"}, notes]).served == []
    )
    manual = {"sources": [{"ref": team.manual, "group": "manual"}]}
    for changes in ({"sources": [notes]}, {"parameters": {}}):
        review = team.drafting(ROWS, predecessor=first.run, **manual | changes)
        assert len(review.served) == len(ROWS)
        assert [each["reason"] for each in review.started["not_reused"]] == [*changes]


def test_people_decide_and_no_one_else_does(served, team, member_of):
    keys, colleague = first_round(team), member_of(served)
    served.command("run", "share", team.last, colleague.name)

    def decide(*words, user=team.member):
        return served.run("finding", *words, "--user", user.name).returncode

    assert decide("dismiss", keys[GAP], "--reason", "No.", user=colleague) == 2
    assert decide("comment", keys[GAP], "I agree.", user=colleague) == 0
    assert decide("dismiss", keys[GAP], "--reason", " ") == 2
    assert decide("dismiss", keys[GAP], "no-such-key", "--reason", "Later.") == 1
    assert team.states()[GAP][0] == "open"
    assert decide("dismiss", keys[GAP], keys[MISSED], "--reason", "Later.") == 0
    assert team.gate("--fail-on", "critical")["passed"]
    assert decide("confirm", keys[NOISE], "--reason", "It is real.") == 0
    assert decide("reopen", keys[GAP], "--reason", "Now.") == 0
    assert {each["text"] for each in team.gate("--fail-on", "critical")["blocking"]} == {GAP, NOISE}
    said = [(e["event"], e.get("user"), e.get("text")) for e in team.findings()[GAP]["history"][2:]]
    assert said == [
        ("commented", colleague.name, "I agree."),
        ("dismissed", team.member.name, "Later."),
        ("reopened", team.member.name, "Now."),
    ]


def test_a_partly_correct_finding_can_get_another_severity(team):
    review = team.drafting(ROWS[:2])
    second = team.verifying(review.complete(draft(raised(review, "F1", "Set option 1", GAP))))
    words = [word(second, "F1", "partially_correct", severity="minor")]
    second.complete(second.verification("PARTIAL", dispositions=words))
    assert team.findings()[GAP]["severity"] == "minor"
    assert team.gate()["passed"] and not team.gate("--fail-on", "minor")["passed"]


def test_a_fault_that_code_and_a_model_or_two_blocks_raise_counts_once(team):
    review = team.drafting(ROWS)
    (fact,) = (each["id"] for each in review.view("facts") if each["code"] == EMPTY)
    said = raised(review, "F1", "Set option 6", "No result.", code="literal_issue", rests_on=[fact])
    review.complete(draft(said, said | {"id": "F2"}))
    assert [(f["by"], f["severity"]) for f in team.findings().values()] == [("code", "major")]


def test_absence_is_checked_over_the_whole_source_in_any_letter_case(team, tmp_path):
    review = team.drafting(ROWS[:2])

    def claiming(text):
        evidence = [{"ref": f"{team.manual}#lines=1-1", "absent": text}]
        return draft(
            raised(review, "F1", "Set option 1", RANGE, about_product=True, evidence=evidence)
        )

    (error,) = review.submit(claiming("3600 SECONDS"), mode="check")["errors"]
    assert error["code"] == "QUOTE_MISMATCH" and "#lines=5-5" in error["message"]
    assert codes(review.submit(claiming(" "), mode="check")) == ["SCHEMA_INVALID"]
    review.complete(claiming("option 1"))
    assert "Stands nowhere in Manual" in team.run("run", "report", review.run).stdout
    assert team.run("run", "export", review.run, "--output", tmp_path / "run.zip").returncode == 0
    assert team.hub.command("verify", tmp_path / "run.zip")["ok"]


def test_check_continues_the_last_check_of_its_path(team):
    def check(rows, *flags):
        team.save(rows)
        done = team.run("check", team.path, *flags, "--json")
        answer = json.loads(done.stdout)
        found = {
            f["case"]["title"]: (f["key"], f["status"], f["change"]) for f in answer["findings"]
        }
        return done.returncode, answer["run"], found

    blank = [row(n, expected="") for n in (1, 2, 3)]
    _, first, found = check(blank)
    one, two, three = (found[f"Set option {n}"][0] for n in (1, 2, 3))
    assert team.run("finding", "dismiss", three, "--reason", "Manual check.").returncode == 0
    moved = blank[2] | {"module": "Links", "id": "TC-30"}
    assert check([row(8), moved, row(1), blank[1] | {"steps": "Other steps"}])[::2] == (
        1,
        {
            "Set option 1": (one, "fixed", "fixed"),
            "Set option 2": (two, "open", "unchanged"),
            "Set option 3": (three, "dismissed", "unchanged"),
        },
    )
    assert check([moved, row(1), row(2)])[0] == 0
    assert check([moved, row(1), row(2)])[2]["Set option 3"] == (three, "dismissed", "unchanged")
    assert check(blank[:1])[2]["Set option 1"] == (one, "open", "reopened")
    assert check(blank[:1], "--fresh")[2]["Set option 1"][0] != one
    assert check(blank[:1], "--after", first)[2]["Set option 1"] == (one, "open", "unchanged")


def test_a_second_round_after_one_edit_in_1000_cases_serves_a_tenth_of_the_bytes(team):
    rows, sizes = [row(n, f"Module {n // 50}") for n in range(1000)], []
    for agent in (team.drafter, team.verifier):

        def counted(tool, /, raw=agent.raw, **arguments):
            answer = raw(tool, **arguments)
            if arguments.get("view") != "all_items":  # Only this script needs them.
                sizes.append(len(answer.content[0].text.encode()))
            return answer

        agent.raw = counted

    review = team.drafting(rows)
    found = [
        raised(review, f"F{n}", f"Set option {n}", f"Fault {n}.", code=WRONG)
        for n in range(0, 1000, 40)
    ]
    team.verify(review.complete(draft(*found)))
    first, sizes[:] = sum(sizes), []

    rows[40] |= {"expected": "Something else"}
    review = team.drafting(rows)
    (due,) = review.started["rechecks"]
    receipt = review.complete(rechecking(recheck(review, due["key"], "fixed", "Set option 40")))
    assert team.verify(receipt).served == review.served == ["Set option 40"]
    assert sum(sizes) < first / 10, (sum(sizes), first)
    assert on(review, "Set option 40")["ref"] in team.findings()["Fault 40."]["ref"]


def test_a_case_that_a_model_names_by_its_reference_is_shown_by_its_id_and_title(team):
    review = team.drafting(ROWS[:2])
    twin = review.items[0]["ref"]
    said = f"Repeats {twin}. 重复{twin}了, unlike {team.manual}#lines=1-1."
    review.complete(draft(raised(review, "F1", "Set option 2", said, code="literal_issue")))
    named = said.replace(twin, "TC-1 “Set option 1”")
    assert [*team.findings()] == [named]
    assert "Repeats TC-1 “Set option 1”." in team.run("run", "report", review.run).stdout


def test_a_house_rules_finding_keeps_its_key_and_dismissal_when_its_twin_is_renumbered(team):
    rule = '[[rules]]\nid = "own-steps"\nfield = "steps"\nunique = true\n'
    team.path.with_name("circle-hub.toml").write_text(rule)

    def check(*numbers):
        rows = [row(1), row(2, steps="Enter the value 1")]
        team.save([each | {"id": f"TC-{n}"} for each, n in zip(rows, numbers, strict=True)])
        (found,) = json.loads(team.run("check", team.path, "--json").stdout)["findings"]
        assert f"TC-{numbers[0]} “Set option 1”" in found["text"]
        return found["key"], found["status"]

    key, _ = check(1, 2)
    assert team.run("finding", "dismiss", key, "--reason", "Meant.").returncode == 0
    assert check(11, 12) == (key, "dismissed")


def test_a_house_rules_finding_is_the_same_under_another_limit(team):
    team.save([row(1)])

    def check(most):
        rule = f'[[rules]]\nid = "short"\nfield = "title"\nmax_length = {most}\n'
        team.path.with_name("circle-hub.toml").write_text(rule)
        (found,) = json.loads(team.run("check", team.path, "--json").stdout)["findings"]
        return found["key"], found["change"]

    key, _ = check(9)
    assert check(5) == (key, "unchanged")
