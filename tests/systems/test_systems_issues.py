"""The pack `issues` against a real Gitea, and against a simulator of GitHub's documented API."""

import re
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from urllib.parse import parse_qsl

import pytest
from hub_gitea import ADMIN, Gitea
from hub_reviews import case, mind_map, module

from circle_hub_contracts import HubError
from circle_hub_demo.simulators.serving import Response, Simulator

TOKEN = "canary-token-7f3a"
ISSUE = "/repos/acme/shop/issues/12"


def connect(admin, url, repository="acme/shop", token=TOKEN):
    login = {"token": "${secret:tracker-login}"} if token else {}
    admin.add("tracker", "issues", url=url, repository=repository, **login)
    if token:
        admin.enter("tracker", token)


def read(admin, wanted="bug:12"):
    return admin.fetch(f"tracker:{wanted}").data.decode()


def failure(admin, wanted="bug:12"):
    with pytest.raises(HubError) as raised:
        read(admin, wanted)
    return raised.value


def test_a_real_gitea_gives_a_private_issue_with_every_comment(admin):
    with Gitea() as gitea:

        def post(path, **body):
            gitea.api.post(path, json=body).raise_for_status()

        issues = f"/repos/{ADMIN}/shop/issues"
        post("/user/repos", name="shop", private=True)
        post(
            issues, title="列表 <b>overflows</b>", body="### Expected\r\n\r\nAt most 100 & no more"
        )
        post(issues, title="Done", closed=True)
        for number in range(55):  # A page of Gitea's has 50 at most.
            post(f"{issues}/1/comments", body=f"remark {number}")
        connect(admin, f"{gitea.url}/api/v1", f"{ADMIN}/shop", f"{gitea.token} ")
        assert admin.tried("tracker")["status"] == "ok"
        assert "`tracker:issue:2`" in read(admin, "latest")
        text = read(admin, "issue:1")
        assert text.startswith("# 1 列表 <b>overflows</b>\n") and "At most 100 & no more" in text
        assert re.findall(r"remark (\d+)", text) == [str(n) for n in range(55)]

        cases = admin.call("upload_file", name="a.km", text=mind_map(module(1, case(1))))["ref"]
        run = admin.review(cases, parameters={"linked_ids": ["#1", "story:2", "3"]})
        bound = [each["title"] for each in run["sources"] if each.get("group") == "defect"]
        assert [title[:2] for title in bound] == ["1 ", "2 "]
        closed, absent = admin.hub.trackers.linked(["2", "3"])
        assert "- status: closed" in closed.text and absent.is_absent

        gitea.api.patch(f"/repos/{ADMIN}/shop", json={"name": "store"}).raise_for_status()
        assert read(admin, "issue:1") == text
        admin.resource_admin.change_resource(admin.caller, "tracker", {"token": ""})
        assert admin.tried("tracker")["status"] == "read_refused"
        gitea.api.patch(f"/repos/{ADMIN}/store", json={"private": False}).raise_for_status()
        assert read(admin, "issue:1") == text

        admin.forget_systems()
        connect(admin, f"{gitea.url}/api/v1", f"{ADMIN}/store", "0" * 40)
        assert admin.tried("tracker")["status"] == "login_refused"
        admin.enter("tracker", gitea.token)
        assert admin.tried("tracker")["status"] == "ok"


class GitHub(Simulator):
    """Pages have 30 comments unless more are asked for, and link on by the repository's id."""

    comments = 0

    def answer(self, request):
        if request.headers.get("authorization") != f"Bearer {TOKEN}":
            return Response(b'{"message": "Bad credentials"}', 401)
        query = dict(parse_qsl(request.target.partition("?")[2]))
        below = re.sub(r"^/(repos/acme/shop|repositories/99)/issues/12", "", request.path)
        if not below:
            issue = {"number": 12, "title": "T", "state": "open", "body": None, "user": None}
            return Response.json(issue | {"comments": self.comments})
        if below != "/comments":
            return Response(b'{"message": "Not Found"}', 404)
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        numbers = range(self.comments)[(page - 1) * size : page * size]
        link = f"<{self.url}/repositories/99/issues/12/comments?per_page={size}&page=%d>"
        links = [f'{link % 1}; rel="first"']
        links += [f'{link % (page + 1)}; rel="next"'] * (page * size < self.comments)
        rows = [{"id": n, "body": f"remark {n}", "user": {"login": "u"}} for n in numbers]
        return replace(Response.json(rows), headers={"Link": ", ".join(links)})


@pytest.fixture
def github(admin):
    with GitHub() as simulator:
        connect(admin, simulator.url)
        yield simulator


@pytest.mark.parametrize(("count", "requests"), [(0, 1), (100, 2), (101, 3), (3_000, 31)])
def test_comments_are_read_page_by_page(admin, github, count, requests):
    github.comments = count
    assert re.findall(r"remark (\d+)", read(admin)) == [str(n) for n in range(count)]
    assert [each.method for each in github.log] == ["GET"] * requests


def test_too_many_comments_or_pages_are_refused(admin, github):
    github.comments = 3_001
    assert (failure(admin).code, len(github.log)) == ("LIMIT_EXCEEDED", 1)
    github.comments = 1
    loop = Response(b"[]", headers={"Link": f'<{github.url}{ISSUE}/comments>; rel="next"'})
    github.overrides[f"{ISSUE}/comments"] = lambda _: loop
    assert failure(admin).code == "LIMIT_EXCEEDED"


def test_a_link_to_another_server_is_not_followed(admin, github):
    github.comments = 1
    with GitHub() as other:
        page = Response(b"[]", headers={"Link": f'<{other.url}{ISSUE}/comments>; rel="next"'})
        github.overrides[f"{ISSUE}/comments"] = lambda _: page
        assert (failure(admin).code, other.log) == ("ROUTE_REFUSED", [])


def test_a_renamed_repository_is_followed(admin, github):
    github.comments = 2
    moved = Response(status=301, headers={"Location": f"{github.url}/repositories/99/issues/12"})
    github.overrides[ISSUE] = lambda _: moved
    assert "remark 1" in read(admin)


def spent(seconds):
    return {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + seconds)}


def date_in(seconds):
    return format_datetime(datetime.now(UTC) + timedelta(seconds=seconds), usegmt=True)


@pytest.mark.parametrize(
    ("refusal", "seconds"),
    [
        (lambda: Response(status=403, headers=spent(900)), 900),
        (lambda: Response(status=429, headers=spent(900) | {"Retry-After": "300"}), 300),
        (lambda: Response(status=403, headers={"Retry-After": date_in(300)}), 300),
        (lambda: Response(b'{"message": "You have exceeded a secondary rate limit"}', 403), 60),
        (lambda: Response(status=429, headers={"Retry-After": "soon"}), 60),
    ],
)
def test_nothing_is_sent_until_a_rate_limit_ends(admin, github, refusal, seconds):
    github.overrides[ISSUE] = lambda _: refusal()
    assert "rate limit" in str(failure(admin))
    github.overrides.clear()
    admin.ahead = timedelta(seconds=seconds - 30)
    (linked,) = admin.hub.trackers.linked(["12"])
    assert (linked.id, linked.is_absent, len(github.log)) == (None, False, 1)
    admin.ahead = timedelta(seconds=seconds + 1)
    assert read(admin).startswith("# 12 T")


def test_a_pause_of_unknown_length_doubles_and_a_new_token_ends_it(admin, github):
    github.overrides[ISSUE] = lambda _: Response(status=429)
    for seconds, sent in ((0, 1), (61, 2), (150, 2), (185, 3)):
        admin.ahead = timedelta(seconds=seconds)
        assert (failure(admin).code, len(github.log)) == ("RESOURCE_UNREACHABLE", sent)
    github.overrides.clear()
    admin.enter("tracker", TOKEN)
    assert read(admin).startswith("# 12 T")


def test_a_short_pause_is_waited_for_and_the_last_allowed_read_counts(admin, github):
    times = []

    def limited(request):
        times.append(time.monotonic())
        if len(times) == 1:
            return Response(status=429, headers={"Retry-After": "1"})
        return replace(github.answer(request), headers=spent(900))

    github.overrides[ISSUE] = limited
    assert read(admin).startswith("# 12 T") and times[1] - times[0] >= 0.99
    assert "rate limit" in str(failure(admin)) and len(times) == 2


def test_a_refusal_that_is_no_rate_limit_pauses_nothing(admin, github):
    github.overrides[ISSUE] = lambda _: Response(b'{"message": "Not accessible"}', 403)
    assert [failure(admin).code for _ in range(2)] == ["READ_REFUSED"] * 2


def test_a_refused_token_is_sent_once_and_one_in_clear_is_never_kept(admin, github):
    admin.enter("tracker", "revoked")
    assert [failure(admin).code for _ in range(2)] == ["LOGIN_REFUSED"] * 2
    admin.enter("tracker", "令牌")
    assert (failure(admin).code, len(github.log)) == ("SETTINGS_INVALID", 1)
    with pytest.raises(HubError, match="token must name a secret") as raised:
        admin.add("other", "issues", url=github.url, repository="a/b", token=TOKEN)
    assert TOKEN not in str(raised.value)
