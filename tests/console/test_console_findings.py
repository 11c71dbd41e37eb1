"""A person works through a run's findings in a browser."""

import re
from contextlib import ExitStack

import pytest
from hub_browsing import NARROW, WIDE, serious_violations
from hub_console import HOSTILE, Client, hostile_review, reviewed
from hub_reviews import draft, plain_map
from hub_rounds import Team, raised, row, workbook
from hub_serving import Member
from playwright.sync_api import expect

WRONG = "self_contradiction"


def table(count, mended=()):
    """Each case that is not mended lacks its expected result."""
    rows = (f"TC-{n},Check {n},Do {n},{f'{n} is shown' * (n in mended)}\n" for n in range(count))
    return "ID,Title,Steps,Expected\n" + "".join(rows)


def checked(site, member, text, name="cases.csv", **fields):
    """The path of the run's page."""
    with Client(site, member.token) as client:
        sent = {"csrf": client.csrf, **fields}
        return client.post("/check", data=sent, files={"file": (name, text)}).headers["location"]


def listed(site, member, run):
    """By the case's id, as the command line has them."""
    found = site.command("finding", "list", run.removeprefix("/runs/"), "--user", member.name)
    return {each["case"]["autoid"]: each for each in found["findings"]}


def go(visitor, key):
    """Presses a key that leads to another page."""
    with visitor.page.expect_event("load"):
        visitor.page.keyboard.press(key)


def test_back_reload_and_a_decision_keep_the_place_in_a_list_of_300(visit, site, tester):
    run = checked(site, tester, table(300))
    visitor = visit().sign_in(tester.token, run)
    page, case = visitor.page, visitor.page.locator(".case h2")

    def stands_on(number):
        link = page.get_by_role("link", name=f"TC-{number} Check {number}", exact=True)
        expect(link).to_be_focused()
        expect(link).to_be_in_viewport()

    page.get_by_role("link", name="Findings 300").click()
    page.get_by_role("link", name="Next").click()
    page.get_by_role("link", name="TC-170 Check 170").click()
    expect(page.locator(".steps")).to_contain_text("171 of 300")
    expect(page.locator(".case")).to_contain_text("Do 170")
    page.go_back()
    stands_on(170)
    for key in "jjk":
        page.keyboard.press(key)
    stands_on(171)
    page.reload()
    stands_on(171)
    page.evaluate("new Promise((done) => { onscrollend = done; scrollBy(0, -3000); })")
    scrolled = page.evaluate("scrollY")
    page.reload()
    page.wait_for_function("(y) => scrollY === y", arg=scrolled)
    page.get_by_role("link", name="TC-171 Check 171").focus()

    go(visitor, "Enter")
    for key, reached in (("j", 172), ("ArrowRight", 173), ("k", 172)):
        go(visitor, key)
        expect(case).to_have_text(f"TC-{reached} Check {reached}")
    page.keyboard.press("r")
    page.keyboard.type("just kidding, use junk\n")  # Neither its letters nor Enter do anything.
    visitor.press("decide_dismiss")
    expect(case).to_have_text("TC-172 Check 172")
    expect(page.locator(".steps")).to_contain_text("Not among the 299")
    expect(page.locator(".history li").last).to_contain_text("just kidding, use junk")
    go(visitor, "u")
    stands_on(173)

    for key in "xjjx":
        page.keyboard.press(key)
    expect(page.locator("output")).to_have_text("2 chosen")
    page.get_by_label("Reason or comment").fill("Checked by hand")
    visitor.press("decide_dismiss")
    stands_on(176)
    expect(page.get_by_role("link", name="Findings 297")).to_be_attached()
    decided = {
        name: [(e["event"], e["user"], e["text"]) for e in found["history"][1:]]
        for name, found in listed(site, tester, run).items()
        if found["status"] != "open"
    }
    assert decided == {
        "TC-172": [("dismissed", tester.name, "just kidding, use junk")],
        "TC-173": [("dismissed", tester.name, "Checked by hand")],
        "TC-175": [("dismissed", tester.name, "Checked by hand")],
    }

    # A decision on a whole page leads on to the next finding, also when the last page is gone.
    page.get_by_role("link", name="Next").click()
    page.get_by_label("Choose all on this page").check()
    page.get_by_label("Reason or comment").fill("Later")
    visitor.press("decide_dismiss")
    stands_on(202)


@pytest.fixture(scope="module")
def two_rounds(site, tmp_path_factory):
    """Of one workbook. Its second round has a finding of each status, and no test changes it."""
    with ExitStack() as stack:
        yield played_twice(Team(Member(site, stack), tmp_path_factory.mktemp("rounds")))


def played_twice(team):
    first = team.drafting([row(1), row(2), row(3), row(4, expected="")])
    found = [
        raised(first, "F1", "Set option 1", "Stays.", "critical", WRONG),
        raised(first, "F2", "Set option 2", "Doubtful.", "major", WRONG),
        raised(first, "F3", "Set option 3", "A taste.", "minor", WRONG),
    ]
    team.verify(first.complete(draft(*found)), "PARTIAL", F2="refuted")
    team.run("finding", "dismiss", team.findings()["A taste."]["key"], "--reason", "Our style.")
    second = team.drafting([row(1), row(2), row(3), row(4), row(5)])
    team.verify(second.complete(draft(raised(second, "F1", "Set option 5", "Fresh.", code=WRONG))))
    return team, first.run, second.run


def test_findings_are_filtered_by_status_severity_and_change(visit, language, two_rounds):
    team, _, second = two_rounds
    visitor = visit(language).sign_in(team.member.token, f"/runs/{second}/findings")
    page, cases = visitor.page, visitor.page.locator(".worklist li a")
    for status, severity, change, numbers in [
        ("refuted", "", "", [2]),
        ("dismissed", "", "", [3]),
        ("", "", "fixed", [4]),
        ("", "major", "", [2, 5]),
        ("open", "", "new", [5]),
        ("open", "minor", "", []),
        ("open", "", "", [1, 5]),
    ]:
        for name, value in (("status", status), ("severity", severity), ("change", change)):
            page.get_by_label(visitor.says(f"filter_{name}")).select_option(value)
        visitor.press("filter")
        expect(cases).to_have_text([f"TC-{n} Set option {n}" for n in numbers])
    cases.first.click()
    page.get_by_role("link", name=visitor.says("next_finding")).click()
    expect(page.locator(".said")).to_have_text("Fresh.")
    expect(page.get_by_role("link", name=visitor.says("next_finding"))).to_be_disabled()


def test_a_key_leads_to_the_latest_round_and_the_timeline_to_the_others(visit, two_rounds):
    team, first, second = two_rounds
    key = team.findings(first)["Stays."]["key"]
    visitor = visit().sign_in(team.member.token, f"/findings/{key}")
    page, rounds = visitor.page, visitor.page.locator(".timeline > li")
    expect(page).to_have_url(re.compile(f"/runs/({second}|{team.last})/findings/{key}$"))
    expect(page.locator(".ground").last).to_contain_text("model-b")
    page.get_by_role("link", name="Rounds 2").click()
    expect(rounds.locator("h2")).to_contain_text(["Round 2 cases.xlsx", "Round 1 cases.xlsx"])
    expect(rounds.locator(".counts")).to_have_text(
        [
            "1 fixed, 1 still open, 1 new; 1 refuted; 1 dismissed",
            "0 fixed, 0 still open, 2 new; 1 refuted; 1 dismissed",
        ]
    )
    expect(rounds.last).to_contain_text("PARTIAL")
    rounds.last.locator(".counts").click()
    page.get_by_role("link", name=visitor.says("later_round")).click()
    expect(page).to_have_url(re.compile(second))


def test_a_new_version_that_is_checked_in_the_console_is_the_next_round(visit, site, tester):
    run = checked(site, tester, table(3))
    visitor = visit().sign_in(tester.token, run)
    visitor.page.get_by_role("link", name=visitor.says("check_again")).click()
    file = {"name": "v2.csv", "mimeType": "text/csv", "buffer": table(4, {0, 1}).encode()}
    visitor.page.locator(".drop input").set_input_files(file)
    visitor.press("check")
    visitor.page.get_by_role("link", name="Findings 2").click()
    expect(visitor.page.locator(".filters h2")).to_have_text("2 fixed, 1 still open, 1 new")


def test_runs_are_found_by_file_name_and_by_open_findings(site, tester, two_rounds):
    named = checked(site, tester, plain_map(), "登录 v2.km")
    mended = checked(site, tester, table(2), "mended.csv")
    checked(site, tester, table(2, {0, 1}), "mended.csv", after=mended.removeprefix("/runs/"))
    faulty = checked(site, tester, workbook([row(1, expected="")]), "faulty.xlsx")

    def found(member, **query):
        with Client(site, member.token) as client:
            text = client.get("/", params=query).text
        return re.findall(r'class="first"><a href="([^"]+)"', text)

    assert found(tester, q="登录 V2.km") == [named]
    assert found(tester, open="info", q="csv") == found(tester, open="critical") == []
    assert found(tester, open="info", q="xlsx") == [faulty]
    key = listed(site, tester, faulty)["TC-1"]["key"]
    site.command("finding", "dismiss", key, "--reason", "Meant.", "--user", tester.name)
    assert found(tester, open="info", q="xlsx") == []
    team, _, second = two_rounds
    assert found(team.member, open="critical") == [f"/runs/{second}"]


def test_a_reader_may_only_comment_and_bad_input_decides_nothing(site, tester, member_of):
    review, other = reviewed(tester), member_of(site)
    run = f"/runs/{review.draft}"
    keys = [each["key"] for each in tester.agent().nodes(run=review.draft, view="findings")]
    one, many = f"{run}/findings/{keys[0]}", f"{run}/findings"
    with Client(site, tester.token) as owner, Client(site, other.token) as reader:
        for path in (one, many, f"{run}/rounds", f"/findings/{keys[0]}"):
            assert reader.get(path).status_code == 404
        assert reader.send_form(one, action="comment", reason="Seen.").status_code == 404
        owner.send_form(f"{run}/share", user=other.name)
        assert re.findall(r'name="action" value="(\w+)"', reader.get(one).text) == ["comment"]
        assert reader.send_form(one, action="dismiss", reason="No.").status_code == 403
        assert reader.send_form(one, action="comment", reason="Seen.").status_code == 303

        good = {"key": keys, "action": "dismiss", "reason": "My long reason."}
        assert owner.post(many, data=good).status_code == 403
        for bad in ({"key": []}, {"action": "delete"}, {"reason": " "}, {"action": "reopen"}):
            assert owner.send_form(many, **good | bad).status_code == 400, bad
        refused = owner.send_form(many, **good | {"key": [*keys, "none"]})
        assert refused.status_code == 404 and "My long reason." in refused.text
        assert refused.text.count(" checked>") == len(keys)
        assert owner.get(f"{many}/none").status_code == 404
        for path in (f"{many}?page=99&status=%00", f"{run}/rounds?page=99", "/?open=%00"):
            assert owner.get(path).status_code == 200, path
    events = [
        (each["event"], each["user"])
        for found in tester.agent().nodes(run=review.draft, view="findings")
        for each in found["history"]
        if "user" in each
    ]
    assert events == [("commented", other.name)]


def test_hostile_text_in_a_finding_and_a_comment_stays_text(visit, tester):
    review = hostile_review(tester)
    visitor = visit().sign_in(tester.token, f"/runs/{review.run}/findings?severity=major")
    page = visitor.page
    expect(page.locator(".worklist li a")).to_have_text(list(HOSTILE))
    page.locator(".worklist li a").nth(1).click()
    page.get_by_label("Reason or comment").fill(HOSTILE[4])
    visitor.press("decide_comment")
    expect(page.locator(".said")).to_have_text(HOSTILE[1])
    expect(page.locator(".history .text")).to_have_text(HOSTILE[4])
    assert page.locator("main img, main script").count() == 0


@pytest.mark.parametrize(("language", "viewport"), [("en", WIDE), ("zh", NARROW)])
def test_the_pages_fit_and_have_no_serious_violation(visit, language, viewport, two_rounds):
    team, _, second = two_rounds
    visitor = visit(language, viewport=viewport).sign_in(team.member.token)
    run, key = f"/runs/{second}", team.findings()["Stays."]["key"]
    for path in (f"{run}/findings", f"{run}/findings/{key}", f"{run}/rounds", "/?open=info"):
        visitor.open(path)
        visitor.page.evaluate("document.querySelector('#all')?.click()")
        assert visitor.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
        assert viewport is NARROW or serious_violations(visitor.page) == []
