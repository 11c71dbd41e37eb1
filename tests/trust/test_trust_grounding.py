"""What grounds a finding, and what the coverage check may say."""

import pytest
from hub_knowledge import add_files
from hub_reviews import MANUAL, case, cite, counts, draft, drafting, finding, mind_map, module
from hub_test_base import map_of_lines, shared_base

pytestmark = pytest.mark.either_database

CASES = mind_map(
    module(
        1,
        case(
            1, "Add a pool", "执行Zebra  stripes后生效", "Run slb timeout 0.", "slb timeout 70000"
        ),
        case(2, "Another", "Run no such thing here"),
    )
)
UNCONFIRMED = "unconfirmed by the catalog"


def claiming(review, text, claim, *evidence):
    commands = [{"text": text, "claim": claim}]
    return finding(review.at(0), *evidence, about_product=True, commands=commands)


def report_of(review):
    return "".join(node["text"] for node in review.view("report"))


@pytest.mark.parametrize(
    ("text", "claim", "grounds"),
    [
        ("zebra stripes", "absent", True),
        ("slb timeout 0", "invalid", True),
        ("no such thing", "absent", False),
        ("slb timeout 7000", "invalid", False),
        ("slb timeout", "invalid", False),
        ("ebra stripes", "absent", False),
    ],
)
def test_a_negative_claim_grounds_only_what_the_case_has(drafter, famx, text, claim, grounds):
    review = drafting(drafter, CASES, **famx)
    review.complete(draft(claiming(review, text, claim)))
    report = report_of(review)
    assert ("the catalog agrees" in report, UNCONFIRMED in report) == (grounds, not grounds)
    assert review.view("claims")[0]["catalog"][0].get("unrelated", False) is not grounds


def test_a_quotation_of_the_command_grounds_it_too(drafter, famx):
    review = drafting(drafter, CASES, **famx)
    quoted = cite(review.items[1]["ref"], "Run no such thing")
    review.complete(draft(claiming(review, "no such thing", "absent", quoted)))
    assert "the catalog agrees" in report_of(review)


def test_pages_and_exports_call_it_unconfirmed(served, drafter, famx):
    review = drafting(drafter, CASES, **famx)
    review.complete(draft(claiming(review, "no such thing", "absent")))
    for kind in ("html", "sarif", "junit", "md"):
        text = served.history.report_file(served.operator, review.run, kind).data.decode()
        assert (UNCONFIRMED in text, "the catalog agrees" in text) == (True, False), kind


def test_an_upload_is_no_footprint(drafter):
    ref = drafter.upload("seen.md", MANUAL)
    review = drafting(drafter, sources=[{"ref": ref, "group": "footprint"}])
    assert "footprint" in {gap["group"] for gap in review.started["evidence_gaps"]}
    receipt = review.submit(draft(finding(review.at(0), cite(ref, "from 1 to 3600 seconds"))))
    assert [each["code"] for each in receipt["violations"]] == ["HINT_ONLY_EVIDENCE"]


def test_only_a_product_with_a_template_has_template_gaps(served, drafter, famx):
    docs = '{"get": {"summary": "Reads a key.", "group": "string", "since": "1.0.0"}}'
    add_files(served.knowledge, "valkey", "0.0.1", {"docs.json": docs})
    for build in ({}, {"product": "valkey", "build": "0.0.1"}, famx):
        review, has_one = drafting(drafter, CASES, **build), build is famx
        coverage = counts(review.complete(draft()), "coverage")
        assert (coverage["satisfied"], coverage["not_applicable"]) == (has_one, not has_one)
        assert ("no and clear" in report_of(review)) is has_one


@pytest.mark.parametrize("product", ["famx", "valkey"])
def test_the_quality_of_the_base_goes_by_the_product_s_template(tmp_path, product):
    base = shared_base().emptied()
    (tmp_path / "a.km").write_text(map_of_lines({"Add one": ["x"]}))
    base.shell("knowledge", "index", "--product", product, tmp_path)
    run = base.shell_json("run", "start", "traceability.quality", "--product", product)
    (found,) = (each["data"] for each in run["facts"] if each["code"] == "traceability.module")
    expected = ({"add": 1}, 18) if product == "famx" else ({}, 0)
    assert (found["categories"], len(found["missing"])) == expected
