import pytest
from hub_outside import import_files
from hub_reviews import begin, cite, codes, drafted, verifying
from hub_serving import Served

from circle_hub_pack_famx import samples

pytestmark = pytest.mark.either_database

MANUAL = "# slb timeout\n\nSets it.\n\n# Ageing\n\nIdle links are closed after a while.\n"
WATCH = """
import sys

def watch(event, _):
    if event.startswith("socket.") and event not in ("socket.__new__", "socket.gethostname"):
        with open({path!r}, "a") as file:
            print(event, file=file)

sys.addaudithook(watch)
"""


def test_what_code_cannot_place_stays_unplaced_until_an_agent_shows_where(served, drafter):
    build = {"product": "famx", "build": "Rel_FAMX_9_1_0_1"}
    tree = samples.command_tree([samples.TIMEOUT])
    import_files(served, *build.values(), {"tree.xml": tree, "cli_cn.md": MANUAL})
    review = begin(drafter, "knowledge.place", **build)
    root = review.started["locked"]["root"]

    def unplaced():
        return [node for node in drafter.nodes(ref=root) if node.get("unplaced")]

    def filed():
        return {
            node["title"]: node.get("placed_by")
            for node in drafter.nodes(ref=f"{root}#entry=slb%20timeout")
        }

    (section,) = unplaced()
    assert (section["title"], filed()) == ("Ageing", {"slb timeout": None})
    right = {
        "entry": section["key"],
        "command": "slb timeout",
        "evidence": cite(section["ref"], "Idle links"),
    }
    for wrong, field in (
        ({"evidence": cite(section["ref"], "Busy links")}, "evidence"),
        ({"evidence": cite(f"{root}#entry=cli_cn.md", "Sets it.")}, "evidence"),
        ({"command": "slb ageing"}, "command"),
        ({"entry": "slb timeout"}, "entry"),
    ):
        (error,) = review.submit({"placements": [right | wrong]}, mode="check")["errors"]
        assert error["at"] == f"/result/placements/0/{field}"
    assert review.submit({"placements": [right]}, mode="check")["accepted"]
    assert unplaced() == [section]

    assert review.complete({"placements": [right]})["outcome"] == {"placed": 1}
    assert (unplaced(), filed()["Ageing"]["model"]) == ([], "model-a")
    assert begin(drafter, "knowledge.place", **build).started["locked"]["root"] == root
    assert "Ageing" in str(review.view("report"))
    assert codes(drafter.call("start_run", task="knowledge.place")) == ["INVALID_ARGUMENT"]


def test_a_whole_review_makes_the_hub_contact_nothing(tmp_path, member_of):
    """Python's audit events see every look-up and connection of the process."""
    events = tmp_path / "events"
    (tmp_path / "sitecustomize.py").write_text(WATCH.format(path=str(events)))
    hub = Served(tmp_path / "data")
    hub.environment["PYTHONPATH"] = str(tmp_path)
    with hub:
        member = member_of(hub)
        review = verifying(member.agent("other", "model-b"), drafted(member.agent()))
        review.complete(review.verification())
    assert set(events.read_text().split()) == {"socket.bind"}
