from hub_console import HOSTILE
from hub_reviews import case, cite, draft, drafting, finding, mind_map, plain_map, verifying
from hub_systems import write_files


def test_the_quality_page_draws_overviews_trends_and_each_models_record(
    site, member_of, visit, tmp_path
):
    lead = member_of(site, packs=("case-review", "traceability"))
    review = drafting(lead.agent(model=HOSTILE[0]), plain_map())
    assert not review.submit(draft(finding(cite(review.at(0)["ref"], "never said"))))["accepted"]
    receipt = review.complete(draft(finding(review.at(0)), finding(review.at(1), name="F2")))
    second = verifying(lead.agent("verifying", "model-b"), receipt)
    evidence = [review.at(0)]
    said = [
        {"finding": name, "value": value, "reason": "Read.", "evidence": evidence}
        for name, value in (("F1", "refuted"), ("F2", "verified"))
    ]
    second.complete(second.verification() | {"dispositions": said, "verdict": "FAIL"})

    keys = {f["status"]: f["key"] for f in review.view("findings") if f["by"] == "model"}
    # People's last word counts, and a comment is none.
    for words in (
        ("dismiss", *keys.values(), "--reason", "Noise."),
        ("confirm", keys["open"], "--reason", "It is real."),
        ("reopen", keys["refuted"], "--reason", "So is this."),
        ("dismiss", keys["refuted"], "--reason", "No, it is not."),
        ("comment", keys["open"], "Still to do."),
    ):
        assert site.run("finding", *words, "--user", lead.name).returncode == 0

    caller, visitor = site.admin.local_caller(lead.name), visit().sign_in(lead.token)
    for count in (1, 3):
        text = mind_map(*(case(n, f"Add {n}", "成功") for n in range(count)), title=HOSTILE[1])
        write_files(tmp_path, {"10.6/SLB/a.km": text})
        wanted = site.indexing.wanted(caller, [str(tmp_path)])
        site.indexing.add(caller, "famx", wanted)
        visitor.open("/quality")
        with visitor.page.expect_navigation():
            visitor.page.get_by_role("button", name="Compute now").click()
    page = visitor.page
    assert (
        page.locator("figure", has_text="Vague results").locator("svg").get_attribute("aria-label")
        == "1, 3"
    )
    assert page.locator(".heat td").all_inner_texts()[:4] == ["10.6", "SLB", "3", "0"]
    assert page.locator(".heat .shade-4").count() == 2  # add, and Functional
    cells = [
        each.strip()
        for each in page.locator("tr", has_text=HOSTILE[0]).locator("td").all_inner_texts()
    ]
    half = ["1 / 2", "50% (9–91%)"]
    assert cells[:5] == [HOSTILE[0], "1 / 3", "33% (6–79%)", *half]
    assert cells[5:] == [HOSTILE[0], *half, *half]
