"""`check` and `review` with an OpenAPI file and a list of requirements, and no set-up."""

import shutil
from contextlib import ExitStack

import pytest
from hub_programs import ROOT
from hub_serving import Member, Served

CASES = """\
ID,Title,Steps,Expected,Requirement
TC-1,List the pets,GET /pets?limit=5,200 with five pets,REQ-1
TC-2,List many pets,GET /pets?limit=500,200 with all pets,REQ-7
"""
FLAGS = ("--source", "pet-shop.yaml", "--requirements", "list.csv")
SAID = (
    "the document allows maximum 100, and it is 500",
    "No case covers REQ-2 “Adding” (list.csv:3)",
    "names the requirement REQ-7",
)


@pytest.fixture(params=["local", "remote"])
def shop(tester, tmp_path, request):
    (tmp_path / "cases.csv").write_text(CASES)
    (tmp_path / "list.csv").write_text("ID,Title\nREQ-1,Listing\nREQ-2,Adding\n")
    shutil.copy(ROOT / "docs" / "examples" / "pet-shop.yaml", tmp_path)
    if request.param == "local":
        yield tester
        return
    with Served(tmp_path / "team") as hub, ExitStack() as stack:
        tester.environment |= {
            "CIRCLE_HUB_URL": hub.url,
            "CIRCLE_HUB_TOKEN": Member(hub, stack).token,
        }
        yield tester
    assert not (tmp_path / "data" / "objects").exists()


def test_check_and_review_find_the_same_faults_and_the_uncovered_one_blocks(shop):
    done = shop.run("check", "cases.csv", *FLAGS)
    assert done.returncode == 1 and [each for each in SAID if each not in done.stdout] == []

    summary = shop.review(*FLAGS, *shop.agents(), code=1)
    assert (summary["outcome"]["verdict"], summary["open_findings"]) == ("PASS", 3)
    report = shop.report.decode().replace("\\", "")
    assert [each for each in (*SAID, "REQ-1 Listing: TC-1") if each not in report] == []


@pytest.mark.parametrize("shop", ["remote"], indirect=True)
def test_a_review_takes_the_list_from_circle_hub_toml_with_or_without_agents(shop):
    (shop.folder / "circle-hub.toml").write_text('requirements = "list.csv"\n')
    done = shop.run("review", "cases.csv", *FLAGS[:2])
    assert done.returncode == 2 and [each for each in SAID if each not in done.stdout] == []

    mended = CASES.replace("GET /pets?limit=500", "GET /pets?limit=100").replace("REQ-7", "REQ-2")
    (shop.folder / "cases.csv").write_text(mended)
    assert shop.review(*FLAGS[:2], *shop.agents())["open_findings"] == 0
    assert "REQ-2 Adding: TC-2" in shop.report.decode().replace("\\", "")
