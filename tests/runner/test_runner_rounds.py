"""`circle-hub review` with scripted programs as its agents."""

import json
import os
import signal
import time

import psutil
import pytest

ONE_BLOCK = ("--set", "block_size=5000")


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_review_is_verified_repeats_nothing_and_goes_green_when_the_case_is_mended(tester):
    titles = tester.write_cases(25, wrong=[3])
    (tester.folder / "spec.md").write_text("# Options\n\nEach option takes a number.\n")
    first = tester.review(*tester.agents(), "--source", "spec.md", code=1)
    assert (first["outcome"], first["open_findings"]) == ({"verdict": "PASS", "level": "P4"}, 1)
    assert "TC-3 设置第3个选项 WRONG" in tester.said
    report = tester.report.decode()
    assert "spec.md (expected" in report and "declared model verifier" in report
    drafter, verifier = tester.sessions()
    assert drafter["read"] == verifier["read"] == titles
    assert {name.removeprefix("CIRCLE_HUB_") for name in drafter["env"]} == {
        *("MCP_URL", "TOKEN", "SESSION", "RUN")
    }
    runs = [each["env"]["CIRCLE_HUB_RUN"] for each in (drafter, verifier)]
    assert runs == [first["draft"], first["verification"]]
    assert tester.run("gate", "cases.csv").returncode == 1

    with (tester.folder / "cases.csv").open("a") as file:
        file.write("\n\n")
    again = tester.review(*tester.agents(), "--fail-on", "critical", "--output", "out.sarif")
    assert (again["verification"], tester.sessions()) == (first["verification"], [])
    assert "no agent was started" in tester.said
    assert len(json.loads(tester.report)["runs"][0]["results"]) == 1

    mended = tester.write_cases(25)
    second = tester.review(*tester.agents())
    assert second["open_findings"] == 0 and "1 fixed" in tester.said
    assert [each["read"] for each in tester.sessions()] == [[mended[3]]] * 2
    assert "spec.md (expected" in tester.report.decode()
    assert tester.run("gate", "cases.csv").returncode == 0


def test_blocks_make_one_report_and_a_small_next_round_is_one_run(tester):
    tester.write_cases(60, wrong=[1, 59])
    with (tester.folder / "cases.csv").open("a") as file:
        file.write("\nTC-99,模块2,没有结果,打开页面,")
    first = tester.review(*tester.agents(), "--set", "block_size=75", "--output", "r.sarif", code=1)
    assert (len(first["blocks"]), first["open_findings"], len(tester.sessions())) == (3, 3, 6)

    def keys():
        results = json.loads(tester.report)["runs"][0]["results"]
        return sorted(each["fingerprints"]["circleHubKey/v1"] for each in results)

    before, path = keys(), tester.folder / "cases.csv"
    path.write_text(path.read_text().replace("第30个选项", "第三十个选项"))
    second = tester.review(*tester.agents(), "--output", "r.sarif", code=1)
    assert "blocks" not in second and len(before) == 3 and keys() == before
    assert [each["read"] for each in tester.sessions()] == [["设置第三十个选项"]] * 2


@pytest.mark.parametrize("quirks", [["die"], ["die", "save"], ["handoff"], ["hang"]], ids="-".join)
def test_an_agent_is_continued_and_what_it_did_not_save_is_read_again(tester, quirks):
    titles = tester.write_cases(120, wrong=[0, 45, 119])
    flags = ("--stall-minutes", 0.1) * ("hang" in quirks)
    summary = tester.review(*tester.agents(*quirks, "once"), *ONE_BLOCK, *flags, code=1)
    assert (summary["open_findings"], summary["usage"]["agents_started"]) == (3, 3)
    first, second, _ = tester.sessions()
    skipped = titles.index(second["read"][0])
    assert {titles[0], titles[45]} <= set(first["read"])
    if "save" in quirks:
        assert 0 < skipped <= 45
    else:
        assert skipped == len(first["read"]) * ("handoff" in quirks)
    assert not any(map(is_running, first["pids"]))


def test_an_agent_that_never_gets_anywhere_is_given_up(tester):
    tester.write_cases(120)
    summary = tester.review(*tester.agents("die"), *ONE_BLOCK, code=2)
    assert (len(tester.sessions()), summary["verification"]) == (3, None)
    assert "It broke." in summary["errors"][0]["message"]


def test_ctrl_c_leaves_no_process_and_the_same_command_resumes(tester):
    tester.write_cases(120)
    agents = (*tester.agents("save", "hang", "once"), *ONE_BLOCK)
    process = tester.start("review", "cases.csv", *agents)
    while not (tester.log.exists() and tester.log.read_text()):
        assert process.poll() is None
        time.sleep(0.1)
    started = [each.pid for each in psutil.Process(process.pid).children(recursive=True)]
    os.killpg(process.pid, signal.SIGINT)
    said = process.communicate()[1]
    assert process.returncode == 2 and "Traceback" not in said
    assert "NOT_FINISHED: The review was interrupted." in said
    assert len(started) >= 3 and not any(map(is_running, started))
    tester.review(*agents)
    assert 0 < len(tester.sessions()[1]["read"]) < 120


@pytest.mark.parametrize("limit", [("--max-tokens", 200), ("--max-minutes", 0.1)])
def test_a_limit_stops_it_cleanly(tester, limit):
    tester.write_cases(120)
    summary = tester.review(*tester.agents("hang"), *ONE_BLOCK, *limit, code=2)
    assert summary["errors"][0]["code"] == "LIMIT_EXCEEDED"
    assert not any(is_running(pid) for each in tester.sessions() for pid in each["pids"])


def test_with_no_agent_code_speaks_and_with_one_the_draft_is_unverified(tester):
    (tester.folder / "cases.csv").write_text("Title,Steps,Expected\nSign in,Type the name,\n")
    assert tester.review(code=2)["open_findings"] == 1
    assert "Sign in" in tester.said and "--drafter api:" in tester.said

    tester.write_cases(3)
    draft = tester.review("--drafter", tester.scripted(), code=1)
    assert (draft["verification"], draft["outcome"]) == (None, None)
    assert "--verifier" in tester.said and b"no independent verification" in tester.report
    assert tester.review(*tester.agents())["draft"] == draft["draft"]
    assert [each["part"] for each in tester.sessions()] == ["drafter", "verifier"]


def test_no_report_replaces_a_source_that_the_round_inherited(tester):
    tester.write_cases(3)
    (tester.folder / "spec").mkdir()
    sources = {"spec/cart.md": "# Cart\n\nUp to 99 items.\n", "pay.md": "# Pay\n\nBy card.\n"}
    for name, text in sources.items():
        (tester.folder / name).write_text(text)
    run = tester.review(*tester.agents(), "--source", "spec", "--source", "pay.md")["draft"]
    for name, text in sources.items():
        refused = tester.review(*tester.agents(), "--output", name, code=2)
        assert "not overwritten" in refused["errors"][0]["message"]
        assert tester.run("run", "report", run, "--output", name).returncode == 2
        assert (tester.folder / name).read_text() == text


@pytest.mark.slow
def test_a_first_round_that_was_never_finished_is_not_remarked_on(tester):
    tester.write_cases(3)
    tester.review("--drafter", "command:false", code=2)
    tester.write_cases(4)
    tester.review(*tester.agents())
    assert "no completed run" not in tester.said


def test_bad_orders_are_refused_before_any_agent_starts(tester):
    tester.write_cases(3)
    for flags, cause in {
        ("--drafter", "claud"): "no kind of agent",
        ("--drafter", "codex"): "codex was not found",
        ("--drafter", "api:gpt"): "incomplete",
        (*tester.agents(), "--output", "r.pdf"): "no format",
        (*tester.agents(), "--source", "a.md"): "a.md can't be read",
        (*tester.agents(), "--source", ".", "--output", "r.md"): "not overwritten",
    }.items():
        assert cause in tester.review(*flags, code=2)["errors"][0]["message"]
    (tester.folder / "circle-hub.toml").write_text(f'\ndrafter = "{tester.scripted()}"\n')
    assert "circle-hub.toml:2" in tester.review(code=2)["errors"][0]["message"]
    assert tester.sessions() == []


@pytest.mark.parametrize(
    ("variables", "is_english"),
    [
        ({"LANG": "en_US.UTF-8"}, True),
        ({"LANG": "en_US.UTF-8", "LC_ALL": "zh_CN.UTF-8"}, False),
        ({"LANG": "de_DE.UTF-8"}, False),
        ({"LANG": "en_US.UTF-8", "CIRCLE_HUB_LANG": "zh"}, False),
    ],
)
def test_the_language_follows_the_locale(tester, variables, is_english):
    tester.environment |= variables
    assert tester.run("run", "show", "run_1").stderr.partition("→")[2].isascii() == is_english
