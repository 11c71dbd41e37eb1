import pytest
from hub_console import Client
from hub_reviews import draft, drafting
from hub_serving import Served

pytestmark = pytest.mark.either_database

PAGES = ["/", "/runs/run_1", "/runs/run_1/download/md", "/check", "/knowledge", "/admin/people"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [({"Host": "evil.example"}, 421), ({"Origin": "http://evil.example"}, 403)],
)
def test_a_session_does_not_excuse_a_wrong_host_or_origin(served, member, headers, status):
    with Client(served, member.token) as client:
        for path in (*PAGES, "/static/map.js"):
            assert client.get(path, headers=headers).status_code == status
        for path, sent in (
            ("/sign-in", {"token": member.token}),
            ("/sign-out", {"csrf": client.csrf}),
        ):
            assert client.post(path, data=sent, headers=headers).status_code == status
        page = client.get("/", headers={"Origin": served.url})
    assert page.status_code == 200
    policy = page.headers["content-security-policy"]
    assert policy.startswith("default-src 'none'") and "unsafe" not in policy


def test_with_no_token_every_page_leads_to_signing_in(served):
    with Client(served) as client:
        for path in PAGES:
            answer = client.get(path)
            assert (answer.status_code, answer.text) == (303, "")
            assert answer.headers["location"].startswith("/sign-in?")
        assert client.post("/admin/people/add", data={"name": "intruder"}).status_code == 401
        assert client.post("/sign-in", data={"token": "hub_wrong"}).status_code == 401


def test_a_session_ends_with_its_token_or_its_user(served, member, member_of):
    other = member_of(served)
    with Client(served, member.token) as first, Client(served, other.token) as second:
        served.command("token", "revoke", member.token)
        assert [each.get("/").status_code for each in (first, second)] == [303, 200]
        served.command("user", "disable", other.name)
        assert second.get("/").status_code == 303
        for token in (member.token, other.token):
            assert first.post("/sign-in", data={"token": token}).status_code == 401


def test_any_process_serves_a_session_and_replays_a_receipt(new_database, tmp_path, member_of):
    url = new_database()
    with Served(tmp_path / "data", url) as served:
        replay_on_a_second_process(served, url, member_of(served))


def replay_on_a_second_process(served, database_url, member):
    review = drafting(member.agent())
    receipt = review.complete(draft())
    with (
        Served(served.data, database_url) as second,
        Client(served, member.token) as here,
        Client(second) as there,
    ):
        replayed = member.agent(url=second.url).submit(review.run, draft())
        assert replayed == receipt | {"replayed": True}
        assert here.get(receipt["url"]).status_code == 200
        there.cookies.update(here.cookies)
        assert review.run in there.get("/?q=SESSION&outcome.level=P4").text
        assert review.run not in there.get("/?outcome.level=P5").text
        assert there.post("/sign-out", data={"csrf": here.csrf}).status_code == 303
        assert here.get("/").status_code == 303
