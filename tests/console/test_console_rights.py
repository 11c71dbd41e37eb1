import re
from datetime import timedelta

import pytest
from hub_console import QUOTE, Client, review_map, reviewed

from circle_hub.console.admin import SECTIONS
from circle_hub.hub import Hub
from circle_hub.records import Kind, system_clock
from circle_hub.reports import ReportFormat
from circle_hub_contracts import HubError
from circle_hub_demo.play import BUILD, PRODUCT


def pages_of(run, manual):
    parts = [
        "",
        "/report",
        "/nodes?below=0",
        "/notes?node=0",
        f"/source?ref={manual}&quote={QUOTE}",
    ]
    return [f"/runs/{run}{part}" for part in parts + [f"/download/{f}" for f in ReportFormat]]


def test_anothers_run_looks_like_none_until_it_is_shared(site, tester, member_of):
    review, other = reviewed(tester), member_of(site)
    pages = pages_of(review.draft, review.manual)
    with Client(site, tester.token) as owner, Client(site, other.token) as stranger:
        assert {owner.get(path).status_code for path in pages} == {200}
        for path, absent in zip(pages, pages_of("run_none", review.manual), strict=True):
            answer = stranger.get(path)
            assert (answer.status_code, answer.text) == (404, stranger.get(absent).text)
        assert review.draft not in stranger.get(f"/?q={review.draft[:-1]}").text
        waiver = {"fact": "fact-2", "reason": "Mine now."}
        run = f"/runs/{review.draft}"
        assert stranger.send_form(f"{run}/waive", **waiver).status_code == 404
        assert stranger.send_form(f"{run}/share", user=other.name).status_code == 404

        assert owner.send_form(f"{run}/share", user=other.name).status_code == 303
        assert {stranger.get(path).status_code for path in pages} == {200}
        assert review.verification not in stranger.get(run).text
        assert stranger.send_form(f"{run}/waive", **waiver).status_code == 403
        assert owner.send_form(f"{run}/waive", **waiver).status_code == 303


def test_anothers_upload_is_not_reached_through_ones_own_pages(site, tester, shared_review):
    manual = shared_review[1].manual
    with Client(site, tester.token) as client:
        file = {"file": ("cases.km", review_map())}
        own = client.post("/check", data={"csrf": client.csrf}, files=file).headers["location"]
        for path in (f"{own}/source?ref={manual}", f"/knowledge/browse?ref={manual}"):
            answer, absent = client.get(path), client.get(path.replace(manual[4:], "0" * 16))
            assert answer.status_code == absent.status_code in (400, 404)
            assert QUOTE not in answer.text


def test_a_member_reaches_no_admin_route_and_an_admin_none_without_the_forms_value(
    site, tester, admin
):
    actions = [f"/admin/{name}/{act}" for name, each in SECTIONS.items() for act in each.actions]
    before, fields = site.store.find(Kind.ACTION), {"name": "intruder"}
    with Client(site, tester.token) as member, Client(site, admin.token) as boss:
        assert "/admin" not in member.get("/").text
        for path in ("/admin", *(f"/admin/{name}" for name in SECTIONS)):
            assert member.get(path).status_code == 403
        own = member.csrf
        for path in actions:
            assert member.post(path, data=fields | {"csrf": own}).status_code == 403
            assert boss.post(path, data=fields).status_code == 403
            assert boss.post(path, data=fields | {"csrf": own}).status_code == 403
            assert boss.get(path, params=fields).status_code == 404
        assert site.store.find(Kind.ACTION) == before
        assert boss.send_form("/admin/people/add", **fields).status_code == 303


def test_a_member_with_no_pack_has_no_knowledge_and_sees_no_team_pack(site, member_of):
    with Client(site, member_of(site, packs=()).token) as client:
        knowledge = client.get("/knowledge", params={"build": f"{PRODUCT} {BUILD}", "q": "slb"})
        assert knowledge.status_code == 200 and "Ask an admin to assign" in knowledge.text
        assert [word for word in (BUILD, "slb") if word in knowledge.text.split("<main")[1]] == []
        assert "No task is available to you" in client.get("/check").text
        packs = client.get("/packs")
    assert packs.status_code == 200
    assert [name for name in ("case-review", "famx", "agile") if name in packs.text] == []


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/packs?a=1", "/packs?a=1"), ("//192.0.2.1", "/"), ("/\\192.0.2.1", "/"), ("http://x", "/")],
)
def test_signing_in_leads_only_to_the_hubs_own_pages(site, tester, wanted, reached):
    with Client(site) as client:
        answer = client.post("/sign-in", data={"token": f" {tester.token}\n", "next": wanted})
    assert answer.headers["location"] == reached
    assert re.search("HttpOnly.*SameSite=lax", answer.headers["set-cookie"])


def test_signing_out_ends_the_session_and_not_just_its_cookie(site, tester):
    with Client(site, tester.token) as client, Client(site) as copy:
        copy.cookies.update(client.cookies)
        assert copy.get("/").status_code == 200
        client.send_form("/sign-out")
        assert copy.get("/").status_code == 303


def test_a_link_works_once_and_both_it_and_a_session_expire(site, tester):
    def link():
        return site.sessions.sign_in_link(site.operator)["url"]

    with Client(site) as first, Client(site) as second:
        url = link()
        first.head(url)
        assert [each.get(url).status_code for each in (first, second)] == [303, 401]
        assert [each.get("/admin/people").status_code for each in (first, second)] == [200, 303]
    secret, passed = site.sessions.open_by_token(tester.token), timedelta(minutes=11)
    later = Hub(site.admin.settings, lambda: system_clock() + passed)
    with pytest.raises(HubError, match="expired"):
        later.sessions.open_by_link(link().rpartition("/")[2])
    assert later.sessions.session_of(secret).user.name == tester.name
    passed = timedelta(hours=12, minutes=1)
    assert later.sessions.session_of(secret) is None
    later.close()


def test_bad_input_gets_a_message_and_no_failure(site, shared_review):
    author, review = shared_review
    run = f"/runs/{review.draft}"
    with Client(site, author.token) as client:
        for path, status in {
            "/?page=-3&state=%00&outcome.x=%25": 200,
            "/?page=99999999999999999999": 200,
            f"{run}/nodes?to=9999": 404,
            f"{run}/notes?node=²&page=0": 200,
            f"{run}/source?ref=nonsense": 400,
            f"{run}/source?ref={review.manual}&quote=absent+words&from=99999": 200,
            f"{run}/download/pdf": 400,
            "/knowledge?build=famx+nothing&command=slb": 400,
            "/knowledge/browse": 404,
        }.items():
            assert client.get(path).status_code == status, path
        assert "No file was chosen" in client.send_form("/check").text
        sent = {"csrf": client.csrf, "parameters": "depth"}
        answer = client.post("/check", data=sent, files={"file": ("a.km", review_map())})
        assert "KEY=VALUE." in answer.text
        assert client.send_form(f"{run}/waive", fact="fact-2", reason=" ").status_code == 400
        assert client.send_form(f"{run}/share", user="nobody").status_code == 400


def test_a_disabled_users_session_does_not_come_back_with_them(site, tester):
    with Client(site, tester.token) as client:
        for disabled in (True, False):
            site.people.set_disabled(site.operator, tester.name, disabled)
        assert client.get("/").status_code == 303
