"""`circle-hub eval run`, with drafters whose findings are known beforehand."""


def test_each_drafter_reviews_each_copy_afresh_and_is_scored(tester):
    tester.write_cases(24, wrong=range(24))
    eager, failing = tester.scripted(), "command:false"
    flags = ("--drafter", eager, "--drafter", failing, "--seeds", 2)
    told = tester.json("eval", "run", "cases.csv", *flags, code=2)

    first, second = told["drafters"]
    assert [(each["drafter"], each["runs"]) for each in (first, second)] == [
        (eager, 2),
        (failing, 2),
    ]
    assert [len(each["read"]) >= 24 for each in tester.sessions()] == [True, True]
    # The eager one has a finding on every case, and the failing one on none.
    assert first["beyond_code"]["count"] == first["beyond_code"]["of"] > 0
    assert first["beyond_code"]["of"] == second["beyond_code"]["of"] < first["recall"]["of"]
    assert first["other_findings"]["count"] > 0 and first["tokens"] > 0
    assert (second["recall"]["count"], second["tokens"], len(told["errors"])) == (0, 0, 2)


def test_a_mistyped_drafter_is_named_before_another_is_paid(tester):
    tester.write_cases(24)
    done = tester.run(
        "eval", "run", "cases.csv", "--drafter", tester.scripted(), "--drafter", "gpt"
    )
    assert (done.returncode, tester.sessions()) == (2, [])
    assert "no kind of agent" in done.stderr
