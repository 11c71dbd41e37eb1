import pytest
from hub_reviews import cite, codes, counts, draft, drafting, finding, partitions

pytestmark = pytest.mark.either_database


def claiming(review, index, text, claim, name="F1"):
    commands = [{"text": text, "claim": claim}]
    return finding(review.at(index), name=name, about_product=True, commands=commands)


def test_that_item_alone_goes_to_repair(drafter, famx):
    review = drafting(drafter, **famx)
    true_claim = claiming(review, 2, "slb timeout 0", "invalid", "F2")
    receipt = review.submit(draft(claiming(review, 0, "slb timeout", "absent"), true_claim))
    assert (receipt["accepted"], receipt["state"], receipt["rounds_left"]) == (True, "open", 2)
    assert receipt["partitions"] == partitions(delivered=3, repair=1)
    (violation,) = receipt["violations"]
    assert (violation["code"], violation["item"]) == (
        "COMMAND_CLAIM_REFUTED",
        review.items[0]["id"],
    )
    assert violation["at"] == "/result/findings/0/commands/0"
    assert "the catalog has slb timeout" in violation["message"]
    assert "1..3600" in violation["fix"]
    catalog = counts(receipt, "catalog")
    assert (catalog["violated"], catalog["satisfied"], catalog["not_applicable"]) == (1, 1, 2)
    assert review.complete(draft(true_claim))["first_cause"]["code"] == "COMMAND_CLAIM_REFUTED"


@pytest.mark.parametrize(
    ("text", "holds", "is_refuted"),
    [
        ("slb timeout 60", ("exists", "valid"), ("absent", "invalid")),
        ("slb timeout 0", ("exists", "invalid"), ("absent", "valid")),
        ("zebra stripes 3", ("absent", "invalid"), ("exists", "valid")),
        ("slb timeout idle", ("invalid",), ("valid",)),
        ("slb timeout <seconds>", ("exists",), ("absent",)),
    ],
)
def test_each_claim_holds_is_refuted_or_stays_unknown(drafter, famx, text, holds, is_refuted):
    review = drafting(drafter, **famx)
    for claim in ("exists", "absent", "valid", "invalid"):
        receipt = review.submit(draft(claiming(review, 0, text, claim)), mode="check")
        state = "satisfied" if claim in holds else "violated" if claim in is_refuted else "unknown"
        assert counts(receipt, "catalog")[state] == 1
        assert counts(receipt, "catalog")["reasons"] == ["catalog_undecided"] * (state == "unknown")
        assert receipt["partitions"]["repair"] == (state == "violated")


def test_the_catalog_can_be_asked_searched_and_quoted(drafter, famx):
    review = drafting(drafter, sources=[], product="FAMY", build="10.6")
    root = review.started["locked"]["root"]
    assert review.started["locked"] == famx | {"root": root}
    assert not {"manual", "catalog"} & {gap["group"] for gap in review.started["evidence_gaps"]}
    for where in ({"run": review.run}, famx):
        answer = drafter.call("resolve_reference", command="slb timeout 0", **where)
        assert (answer["command"]["status"], answer["command"]["reason"]) == (
            "invalid",
            "out_of_range",
        )
    definition = answer["matches"][0]
    assert definition["ref"].startswith(f"{root}#entry=")

    hits = [
        drafter.call("get_nodes", query="slb timeout", **where)["nodes"][:2]
        for where in ({"run": review.run}, {"ref": root})
    ]
    assert {(hit["title"], hit["role"]) for page in hits for hit in page} == {
        ("slb timeout", "expected")
    }
    in_manual = drafter.nodes(ref=f"{root}#entry=cli_cn.md", query="slb timeout")
    assert in_manual[0] == hits[0][0]
    evidence = [cite(each["ref"], each["text"]) for each in (definition, *hits[0])]
    review.complete(draft(finding(review.at(0), *evidence)))
    assert "supplied by the caller" not in review.view("report")[1]["text"]


def test_an_unknown_build_names_the_nearest(drafter, famx):
    answer = drafter.call(
        "resolve_reference", command="x", product="famx", build="Rel_FAMX_10_6_0_178"
    )
    assert codes(answer) == ["BUILD_UNKNOWN"]
    assert famx["build"] in answer["errors"][0]["fix"]


def test_knowledge_is_not_for_a_user_with_no_workflow_pack(served, drafter, member_of, famx):
    started = drafting(drafter, sources=[], **famx).started
    outsider = member_of(served, packs=()).agent()
    assert outsider.call("list_task_packs")["products"] == []
    asking = {"task": "referral.ask", "parameters": {"question": "timeout"}}
    assert codes(outsider.call("start_run", **asking, **famx)) == ["SOURCE_UNAVAILABLE"]
    for arguments in (
        {"ref": started["locked"]["root"]},
        {"ref": started["sources"][1]["ref"]},
        famx | {"command": "x"},
    ):
        assert codes(drafter.call("resolve_reference", **arguments)) == []
        assert codes(outsider.call("resolve_reference", **arguments)) == ["SOURCE_UNAVAILABLE"]
