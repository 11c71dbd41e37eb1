import re

import pytest
from hub_browsing import NARROW, WIDE, Visitor, serious_violations
from hub_console import HOSTILE, QUOTE, hostile_review, review_map, reviewed
from hub_programs import ROOT
from hub_reviews import begin, cite, drafted, drafting, plain_map
from junitparser import JUnitXml
from playwright.sync_api import expect

from circle_hub.console.admin import SECTIONS
from circle_hub.wording import MESSAGES

DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    const event = new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true});
    document.querySelector(".drop").dispatchEvent(event);
}"""


def drop(visitor, name, text):
    visitor.open("/check")
    with visitor.page.expect_navigation():
        visitor.page.evaluate(DROP, [name, text])


def test_a_tester_goes_from_a_run_to_a_node_its_finding_and_its_source(
    visit, language, shared_review
):
    author, review = shared_review
    visitor = visit(language)
    page = visitor.page
    visitor.sign_in("hub_wrong")
    expect(page.get_by_role("alert")).to_contain_text("UNAUTHORIZED")
    visitor.sign_in(author.token)
    expect(page.locator("html")).to_have_attribute("lang", language)
    expect(page.locator("tbody tr")).to_have_count(2)

    page.get_by_role("searchbox").fill("no such title")
    visitor.press("filter")
    expect(page.get_by_text(visitor.says("no_match"), exact=True)).to_be_visible()
    page.get_by_role("searchbox").fill("TIMEOUTS session")
    page.locator("[name='outcome.verdict']").select_option("PASS")
    visitor.press("filter")
    page.get_by_role("link", name="Session timeouts").click()
    expect(page).to_have_url(review.url)

    expect(page.locator(".note")).to_have_count(2)
    expect(visitor.node("Set option 2")).to_have_class(re.compile("major"))
    visitor.node("Set option 2").click()
    expect(page.locator(".note")).to_have_count(1)
    for said in ("This case is wrong.", "I looked.", "model-b", visitor.says("catalog_unknown")):
        expect(page.locator(".note")).to_contain_text(said)
    expect(page.locator(".note mark")).to_have_text(["Set option 2", QUOTE, "Set option 1"])
    page.locator(".note").get_by_role("link", name="Manual").click()
    expect(page.locator("#cited mark")).to_have_text(QUOTE)
    expect(page.locator("#cited p")).to_have_text(f"é 日本語 🙂 The timeout takes a value {QUOTE}.")

    page.locator("summary", has_text=visitor.says("download")).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="XMind").click()
    assert download.value.suggested_filename == "cases-report.xmind"
    visitor.press("sign_out")
    visitor.open(f"/runs/{review.draft}")
    expect(page.get_by_label(visitor.says("token"))).to_be_visible()


def test_a_one_time_link_signs_in_and_the_chosen_language_stays(visit, site, tester):
    visitor = visit("en")
    visitor.page.goto(site.command("console", "--user", tester.name)["url"])
    expect(visitor.page.get_by_text("No runs yet")).to_be_visible()
    visitor.page.get_by_role("link", name="中文").click()
    visitor.page.get_by_role("link", name="知识库").click()
    expect(visitor.page.locator("h1")).to_have_text("知识库")


def test_a_dropped_file_shows_its_faults_and_one_is_waived(visit, language, site, tester):
    visitor = visit(language).sign_in(tester.token)
    page = visitor.page
    drop(visitor, "broken.km", "{")
    expect(page.get_by_role("alert")).to_contain_text("PARSE_FAILED")
    drop(visitor, "cases.km", review_map())
    expect(page.locator(".node.minor")).to_have_count(1)
    page.get_by_text(visitor.says("waive_open")).click()
    page.get_by_label(visitor.says("waive_reason")).fill("Run on two devices")
    visitor.press("waive")
    expect(page.locator(".node.minor, .note")).to_have_count(0)
    expect(page.get_by_text("Run on two devices")).to_be_visible()
    facts = tester.agent().nodes(run=page.url.partition("/runs/")[2][:30], view="facts")
    waived = {"by": tester.name, "reason": "Run on two devices"}
    assert [fact["data"]["waived"] for fact in facts if "waived" in fact["data"]] == [waived]


def test_a_large_map_unfolds_by_keyboard_and_zooms(visit, tester):
    review = reviewed(tester, plain_map(120, per_module=60), at=100)
    visitor = visit().sign_in(tester.token, f"/runs/{review.draft}")
    page, nodes = visitor.page, visitor.page.get_by_role("treeitem")
    focused = page.locator(".node:focus .label")
    expect(visitor.node("Set option 101")).to_have_class(re.compile("major"))
    assert nodes.count() < 40

    visitor.node("Session timeouts").focus()
    for key, reached in [
        ("ArrowDown", "Module 1"),
        ("ArrowLeft", "Module 1"),
        ("ArrowDown", "Module 2"),
        ("End", "47 more…"),
        ("Enter", "Set option 73"),
        ("End", "23 more…"),
        ("Enter", "Set option 97"),
        ("End", "Set option 120"),
    ]:
        page.keyboard.press(key)
        expect(focused).to_have_text(reached)
    titles = ["Session timeouts", "Module 1", "Module 2"]
    expect(nodes.locator(".label")).to_have_text(
        titles + [f"Set option {n}" for n in range(61, 121)]
    )
    page.keyboard.press("Enter")
    expect(visitor.node("Option 120 is shown")).to_be_visible()
    expect(page.locator(".notes")).to_contain_text("No findings here.")

    width = visitor.node("Module 2").bounding_box()["width"]
    page.get_by_role("button", name="Zoom in").click()
    assert visitor.node("Module 2").bounding_box()["width"] == pytest.approx(1.2 * width, 0.01)
    page.get_by_role("button", name="Show all").click()
    page.get_by_role("button", name="Set option 101").click()
    expect(visitor.node("Set option 101")).to_have_attribute("aria-selected", "true")
    expect(visitor.node("Set option 101")).to_be_in_viewport()


def test_findings_past_the_first_page_lead_to_nodes_that_were_not_yet_sent(visit, tester):
    visitor = visit().sign_in(tester.token)
    rows = "".join(f"Check {number},Do it,\n" for number in range(1, 46))
    drop(visitor, "cases.csv", "Title,Steps,Expected\n" + rows)
    expect(visitor.node("Check 30")).to_have_count(0)
    expect(visitor.node("33 more…").locator(".count")).to_have_text("33")
    visitor.page.get_by_role("button", name="Next").click()
    visitor.page.get_by_role("button", name="Check 30").click()
    visitor.node("Check 30").click()
    expect(visitor.page.locator(".chosen")).to_contain_text("Steps: Do it")
    expect(visitor.page.locator(".note")).to_have_count(1)


def test_another_workflow_is_drawn_and_exported_with_no_code_of_its_own(visit, site, member_of):
    member = member_of(site, packs=("change-review",))
    author, diff = member.agent(), "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-tries = 1\n+tries = 99\n"
    target = author.upload("a.diff", diff)
    proposed = begin(author, "change-review.propose", target=target)
    receipt = proposed.complete({"summary": "Retry.", "tests": []})
    review = begin(
        member.agent("reviewing", "model-b"), "change-review.review", target=receipt["result"]
    )
    said = {"id": "F1", "severity": "major", "description": "Too many."}
    found = said | {"location": cite(target, "tries = 99")}
    review.complete({"verdict": "changes_requested", "findings": [found]})
    visitor = visit().sign_in(member.token, f"/runs/{review.run}")
    visitor.page.locator(".node.major").click()
    expect(visitor.page.locator(".chosen h3")).to_have_text("+tries = 99")
    expect(visitor.page.locator(".note mark")).to_have_text("tries = 99")
    expect(visitor.page.locator(".grade").first).to_contain_text("changes_requested")
    junit = site.history.report_file(site.operator, review.run, "junit").data
    assert JUnitXml.fromstring(junit).failures == 1


def test_a_run_shows_what_was_not_read_its_first_cause_and_what_waits(visit, tester):
    agent = tester.agent()
    drafted(agent, plain_map(2))
    review = drafting(agent, plain_map(3), read=False)
    assert not review.submit({"findings": []})["accepted"]
    visitor = visit().sign_in(tester.token, "/?waiting=1&state=completed")
    expect(visitor.page.locator("tbody tr")).to_contain_text(["next: Verify"])
    visitor.open(f"/runs/{review.run}")
    for said in ("Read by an agent: 0 of 3", "First cause", "SCHEMA_INVALID", "not accepted"):
        expect(visitor.page.locator("main")).to_contain_text(said)
    expect(visitor.page.locator("details", has_text="Not read").locator("li")).to_have_count(3)


def test_builds_are_tried_searched_compared_and_browsed(visit, language, tester):
    visitor = visit(language).sign_in(tester.token, "/knowledge")
    page, answer = visitor.page, visitor.page.locator("#answer")
    for build, status in (("180", "valid"), ("179", "invalid")):
        page.locator("[name=build]").first.select_option(f"Rel_FAMX_10_6_0_{build}")
        page.get_by_label(visitor.says("command")).fill("slb timeout 5000")
        visitor.press("try")
        expect(answer.locator(".chip")).to_have_class(f"chip {status}")
    page.get_by_label(visitor.says("words")).fill("保活")
    visitor.press("search")
    expect(answer).to_contain_text("保活探测")
    page.locator("[name=old]").select_option("Rel_FAMX_10_6_0_179")
    page.locator("[name=build]").last.select_option("Rel_FAMX_10_6_0_180")
    visitor.press("compare")
    expect(answer).to_contain_text(visitor.says("diff_counts", added=0, removed=0, changed=1))
    page.get_by_role("link", name="Rel_FAMX_10_6_0_179").click()
    page.get_by_role("link", name="slb", exact=True).click()
    expect(page.locator("main")).to_contain_text("<seconds:1..3600>")


def test_hostile_text_stays_text_on_every_page_and_offline(visit, site, tester, admin, tmp_path):
    review = hostile_review(tester)
    visitor = visit().sign_in(admin.token, f"/runs/{review.run}")
    page = visitor.page
    expect(page.locator("[aria-level='3'] .label")).to_have_text(list(HOSTILE))
    page.locator("[aria-level='2']").click()
    expect(page.locator(".chosen h3")).to_have_text(HOSTILE[0])
    expect(page.locator(".note > .text")).to_have_text(list(HOSTILE))
    for path, texts in {
        f"/runs/{review.run}/report": HOSTILE,
        f"/runs/{review.run}/source?ref={review.manual}": HOSTILE,
        f"/runs/{review.run}/source?ref={review.started['target']}": HOSTILE,
        f"/?q={HOSTILE[1]}": HOSTILE[1:2],
        "/admin/activity?q=alert(1)": HOSTILE[:1],
        f"/knowledge?build=famx+10.6&command={HOSTILE[1]}": HOSTILE[1:2],
    }.items():
        visitor.open(path)
        shown = page.locator("main").inner_text()
        assert [text for text in texts if text not in shown] == [], path
        assert (
            page.locator("main img, main script, a[href*='192.0.2.1/']:not([href^='?'])").count()
            == 0
        )

    file = tmp_path / "report.html"
    file.write_bytes(site.history.report_file(site.operator, review.run, "html").data)
    offline = visit(url=file.as_uri(), offline=True)
    offline.open("")
    expect(offline.page.locator("[aria-level='3'] .label")).to_have_text(list(HOSTILE))
    offline.page.locator("[aria-level='3']").nth(3).click()
    expect(offline.page.locator(".note:visible mark")).to_have_text(["=1+1", "=1+1"])
    expect(offline.page.locator("[aria-level='4'] .label")).to_have_text("=1+1")
    assert offline.page.locator("img, a").count() == 0
    assert serious_violations(offline.page) == []


@pytest.mark.parametrize(("language", "viewport"), [("en", WIDE), ("zh", NARROW)])
def test_every_page_fits_and_has_no_serious_violation(
    visit, language, viewport, admin, shared_review
):
    review, visitor = shared_review[1], visit(language, viewport=viewport)
    visitor.open("/")
    found = serious_violations(visitor.page)
    visitor.sign_in(admin.token)
    run = f"/runs/{review.verification}"
    for path in (
        *("/", run, f"{run}/report", f"{run}/source?ref={review.manual}&quote={QUOTE}"),
        f"{run}/reading",
        *("/check", "/knowledge?build=famx+10.6&command=slb", "/packs", "/runs/none"),
        "/account",
        *(f"/admin/{name}" for name in SECTIONS),
    ):
        assert visitor.open(path).status == (404 if path == "/runs/none" else 200)
        visitor.page.evaluate("document.querySelector('.part, .waive')?.setAttribute('open', '')")
        assert visitor.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
        if viewport is WIDE or path == run:  # The markup is the same, and axe takes a second.
            found += serious_violations(visitor.page)
    assert found == []


def test_the_watch_on_pages_and_axe_can_fail(browser):
    visitor = Visitor(browser, "about:")
    visitor.page.set_content("<button></button><script>undefinedName()</script>")
    assert "button-name" in [each[1] for each in serious_violations(visitor.page)]
    assert "undefinedName" in visitor.faults[0]


def test_every_word_that_a_template_names_is_in_the_catalog():
    templates = (ROOT / "hub-core" / "src").rglob("*.html")
    keys = {
        key
        for path in templates
        for key in re.findall(r"""\bt\(["'](\w+)["'][,)]""", path.read_text())
    }
    assert len(keys) > 100
    assert {key for key in keys if f"ui_{key}" not in MESSAGES.entries} == set()
