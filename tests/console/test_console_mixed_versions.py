from hub_reviews import cite
from hub_wheels import pack_wheel, review

from circle_hub.history import Key
from circle_hub.records import sha256


def test_figures_from_several_versions_of_a_pack_say_so(site, member_of, visit, tmp_path):
    def reviewed():
        started = review(agent, "summed", "It is fast.\n")
        comment = {"location": cite(started["target"], "is fast"), "text": "How fast?"}
        assert agent.submit(started["run"], {"comments": [comment]})["state"] == "completed"
        return started["run"]

    def marks(*runs):
        key = Key(sha256=sha256(b"It is fast.\n"), pack="summed", seed=1, positions=1, faults=())
        scored = site.scoring.score(site.operator, runs, key.model_dump_json().encode())
        visitor.open("/quality")
        row = visitor.page.locator("tr", has_text="model-a").first.inner_text()
        return scored["mixed_versions"], "may differ: summed 1.0, summed 2.0." in row

    site.install(pack_wheel(tmp_path, "summed", "1.0"))
    member = member_of(site, packs=["summed"])
    agent, visitor = member.agent(), visit().sign_in(member.token)
    first = reviewed()
    assert marks(first, reviewed()) == ([], False)
    site.install(pack_wheel(tmp_path, "summed", "2.0"))
    assert marks(first, reviewed()) == (["summed 1.0", "summed 2.0"], True)
