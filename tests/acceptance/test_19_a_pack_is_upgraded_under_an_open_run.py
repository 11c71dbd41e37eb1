import pytest
from hub_outside import versions
from hub_wheels import finish, outcome, pack_wheel, review

pytestmark = pytest.mark.either_database


def test_the_run_ends_on_its_own_version_and_the_next_takes_the_new(workshop, member_of, tmp_path):
    old, new = (
        pack_wheel(tmp_path, "moving", v, outcome(f'{{"by": "{v}"}}')) for v in ("1.0", "2.0")
    )
    workshop.command("pack", "install", old)
    agent = member_of(workshop, packs=["moving"]).agent()
    before = review(agent, "moving")
    workshop.command("pack", "install", new)
    after = review(agent, "moving")
    assert (before["pack_version"], after["pack_version"]) == ("1.0", "2.0")

    refused = workshop.run("pack", "remove", "moving", "1.0")
    assert (refused.returncode, "Unfinished runs use moving 1.0" in refused.stderr) == (2, True)
    assert finish(agent, before)["outcome"] == {"by": "1.0"}

    workshop.command("pack", "activate", "moving", "1.0")
    assert versions(workshop, "moving") == {"1.0": True, "2.0": False}
    assert finish(agent, review(agent, "moving"))["outcome"] == {"by": "1.0"}
    assert finish(agent, after)["outcome"] == {"by": "2.0"}

    assert workshop.command("pack", "remove", "moving")["removed"] == ["1.0", "2.0"]
    assert review(agent, "moving")["errors"][0]["code"] == "SOURCE_UNAVAILABLE"
    assert "2.0" in agent.nodes(run=after["run"], view="report")[0]["text"]
    assert not list(workshop.data.glob("packs/*moving*"))
