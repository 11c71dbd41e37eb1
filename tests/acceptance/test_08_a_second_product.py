import pytest
from hub_reviews import case, cite, codes, draft, drafting, finding, mind_map, module, verifying
from valkey_oracle import Server

pytestmark = pytest.mark.either_database

PAGE = "# SET\n\nSets a key.\n\n## Options\n\n`NX` sets the key only if it is not there yet.\n"
CASES = mind_map(
    module(
        1,
        case(1, "`SET greeting hello EX 10`", "The key is gone after ten seconds"),
        case(2, "`SET greeting again NX`", "The old value is replaced"),
        case(3, "`GET greeting other`", "Both values come back"),
    )
)


def test_the_same_workflow_reviews_valkey_cases_against_a_real_dump(
    served, drafter, verifier, tmp_path
):
    (tmp_path / "manual").mkdir()
    (tmp_path / "manual" / "set.md").write_text(PAGE)
    with Server() as server:
        (tmp_path / "docs.json").write_bytes(server.docs_json)
        build, refusal = server.version, server.ask("GET greeting other")
    assert "wrong number of arguments" in str(refusal)
    files = (tmp_path / "docs.json", tmp_path / "manual")
    served.command("knowledge", "import", "--product", "valkey", "--build", build, *files)

    review = drafting(
        drafter,
        CASES,
        sources=[],
        product="valkey",
        build=build,
        parameters={"scan_commands": True},
    )
    (fault,) = [fact for fact in review.view("facts") if fact["state"] == "violated"]
    assert (fault["code"], fault["item"]) == ("case-review.command_refuted", review.items[2]["id"])

    hit = drafter.call("get_nodes", run=review.run, query="only if not there yet")["nodes"][0]
    grounded = finding(review.at(1), cite(hit["ref"], "only if it is not there yet"))
    false = finding(review.at(2), name="F2", commands=[{"text": "MGET a b", "claim": "absent"}])
    assert codes(review.submit(draft(grounded, false)), "violations")[0] == "COMMAND_CLAIM_REFUTED"
    second = verifying(verifier, review.complete(draft(grounded)))
    assert second.started["locked"] == review.started["locked"]
    assert second.complete(second.verification())["outcome"]["verdict"] == "PASS"
