import socket
import sys
import time
from datetime import timedelta
from urllib.parse import unquote

import pytest
from hub_systems import DOCUMENT, LOGIN, PASSWORD, Admin, platform_with_a_map
from hypothesis import given, settings
from hypothesis import strategies as st

from circle_hub.connectors.addresses import address, base_url, is_allowed
from circle_hub.connectors.credentials import Credential
from circle_hub_contracts import HubError, Limits, Read, Route
from circle_hub_demo.simulators import Response, Simulator

MAP = "agile:mindmap:4711"
BASE = base_url("http://192.0.2.1/api")
ROUTES = [Route(method="GET", path="/files/{name}/", query=("page",))]


def failure(admin, wanted=MAP):
    with pytest.raises(HubError) as raised:
        admin.fetch(wanted)
    return raised.value.code


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*"./\\?#%;& é", "..", "%2f", "%2e", "edit"])).map("".join))
def test_a_value_stays_one_segment_of_text_or_is_refused(value):
    url = address(BASE, Read(path="/files/{name}/", values={"name": value}))
    _, api, files, name, end = url.raw_path.decode().split("/")
    assert (api, files, unquote(name), end) == ("api", "files", value, "")
    is_plain = value.partition(";")[0] not in (".", "..") and not {"/", "\\"} & set(value)
    assert is_allowed(BASE, ROUTES, "GET", url) == bool(value and is_plain)


@pytest.mark.parametrize(
    ("method", "link", "allowed"),
    [
        ("GET", "files/a/?page=2", True),
        ("GET", "http://192.0.2.1:80/api/files/a/", True),
        ("POST", "files/a/", False),
        ("GET", "files/a/b/", False),
        ("GET", "files/a/?delete=1", False),
        ("GET", "/files/a/", False),
        ("GET", "files/%2e%2e/", False),
        ("GET", "https://192.0.2.1/api/files/a/", False),
        ("GET", "//192.0.2.2/api/files/a/", False),
        ("GET", "http://user@192.0.2.1/api/files/a/", False),
    ],
)
def test_a_link_must_fit_a_route_on_the_resources_own_origin(method, link, allowed):
    assert is_allowed(BASE, ROUTES, method, address(BASE, Read(link=link))) == allowed


def test_a_redirect_is_followed_to_a_route_but_not_to_another_origin(admin):
    with Simulator() as site, Simulator() as other:
        admin.add("builds", "build-site", url=site.url)
        site.overrides["/new.xml"] = lambda _: Response(b"<moved/>")
        site.overrides["/old.xml"] = lambda _: Response(b"", 301, {"Location": "new.xml"})
        site.overrides["/out.xml"] = lambda _: Response(
            b"", 302, {"Location": f"{other.url}/a.xml"}
        )
        site.overrides["/loop.xml"] = lambda _: Response(b"", 302, {"Location": "loop.xml"})
        assert admin.fetch("builds:old.xml").data == b"<moved/>"
        for wanted in ("out.xml", f"{other.url}/a.xml", "1/image.bin"):
            assert failure(admin, f"builds:{wanted}") == "ROUTE_REFUSED"
        assert failure(admin, "builds:loop.xml") == "REPLY_UNEXPECTED"
        assert other.log == site.requests("image") == []


def test_proxy_variables_are_ignored(tmp_path, platform, monkeypatch):
    with Simulator() as proxy:
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        with Admin(tmp_path / "data") as admin:
            admin.connect(platform)
            assert admin.tried("agile")["status"] == "ok"
        assert proxy.log == []


def test_a_5xx_answer_and_a_timeout_are_retried_a_few_times(admin, platform):
    admin.connect(platform, timeout=0.5)
    faults = [lambda: Response(status=503), lambda: time.sleep(1)]
    platform.overrides[DOCUMENT] = lambda _: faults.pop()() if faults else None
    assert b"idle timeout" in admin.fetch(MAP).data
    assert len(platform.requests(DOCUMENT)) == 3
    platform.overrides[DOCUMENT] = lambda _: Response(status=500)
    assert failure(admin) == "RESOURCE_UNREACHABLE"
    assert len(platform.requests(DOCUMENT)) == 6


def test_a_reply_over_the_file_limit_is_refused(tmp_path):
    with Simulator() as site, Admin(tmp_path / "data", limit=Limits(file=100)) as admin:
        admin.add("builds", "build-site", url=site.url)
        site.overrides = {f"/{n}.xml": lambda _, n=n: Response(b"x" * n) for n in (100, 101)}
        assert len(admin.fetch("builds:100.xml").data) == 100
        assert failure(admin, "builds:101.xml") == "LIMIT_EXCEEDED"


def test_a_refusal_counts_as_expiry_once_in_ten_minutes_and_stops_nothing(admin, platform):
    admin.connect(platform)
    logins = []
    for minutes in (0, 0, 9, 11):
        admin.ahead = timedelta(minutes=minutes)
        assert failure(admin, "agile:mindmap:1") == "READ_REFUSED"
        logins.append(len(platform.requests(LOGIN)))
    assert logins == [1, 2, 2, 3]
    assert admin.tried("agile")["status"] == "ok"


def test_listed_codes_alone_mean_expiry(admin, platform):
    admin.connect(platform, expired_codes="1001, 1002")
    admin.fetch(MAP)
    assert failure(admin, "agile:mindmap:1") == "READ_REFUSED"
    assert len(platform.requests(LOGIN)) == 1
    for _ in range(2):
        platform.tokens.clear()
        admin.fetch("plm:bug:900123")
    assert len(platform.requests(LOGIN)) == 3


def test_a_token_is_renewed_when_its_stated_time_is_up(admin, platform):
    admin.connect(platform)
    for days, logins in ((0, 1), (29, 1), (31, 2), (31, 2)):
        admin.ahead = timedelta(days=days)
        admin.fetch(MAP)
        assert len(platform.requests(LOGIN)) == logins


def test_a_login_that_meets_a_5xx_or_a_redirect_is_not_sent_again(admin, platform):
    admin.connect(platform)
    answers = (Response(status=502), Response(b"", 307, {"Location": "/oauth/login/other/"}))
    for count, answer in enumerate(answers, 1):
        platform.overrides[LOGIN] = lambda _, answer=answer: answer
        assert [admin.tried("agile")["stopped"] for _ in range(2)] == [True, True]
        assert len(platform.requests(LOGIN)) == count
        admin.resource_admin.resume_resource(admin.caller, "agile")


def test_a_5xx_answer_is_no_proof_of_a_basic_password(admin):
    with Simulator() as server:
        admin.add("openkm", url=server.url, secret="wrong")
        server.overrides["/"] = lambda _: Response(status=503)
        assert admin.tried("openkm")["status"] == "unreachable"
        server.overrides["/"] = lambda _: Response(status=401)
        assert failure(admin, "openkm:a.md") == "LOGIN_REFUSED"
        assert [each.path for each in server.log] == ["/", "/"]


def test_a_login_whose_process_died_stops_the_resource(admin, platform, monkeypatch):
    admin.connect(platform, timeout=1)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Credential, "log_in", lambda *_: sys.exit())
        admin.fetch(MAP)
    admin.ahead = timedelta(minutes=1)
    assert admin.tried("agile")["stopped"] and platform.log == []


def test_the_digest_may_be_hex(admin):
    with platform_with_a_map(digest_as_hex=True) as platform:
        admin.connect(platform)
        assert admin.tried("agile")["status"] == "login_refused"
        admin.resource_admin.change_resource(admin.caller, "agile", {"digest": "HEX"})
        admin.resource_admin.resume_resource(admin.caller, "agile")
        assert admin.tried("agile")["status"] == "ok"


def test_a_test_tells_a_dead_host_from_a_refused_login_and_a_strange_reply(admin, platform):
    def tried(name, password=PASSWORD, url=platform.url):
        admin.add(name, "agile", url=url, secret=password)
        found = admin.tried(name)
        return found["status"], found["stopped"], found["problems"][0]["message"]

    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        status, stopped, message = tried("dead", url=url)
    assert (status, stopped, url in message) == ("unreachable", False, True)
    status, stopped, message = tried("wrong", "another")
    assert (status, stopped, "1005" in message) == ("login_refused", True, True)
    roots = "/agile/get_root_node/"
    platform.overrides[roots] = lambda _: Response.json({"code": 1000, "data": [{"id": 1}]})
    status, stopped, message = tried("odd")
    assert (status, stopped, "/data/0/label" in message) == ("unexpected_reply", False, True)
    platform.overrides[roots] = lambda _: Response(b"<html>", 200, {"Content-Type": "text/html"})
    status, _, message = tried("page")
    assert (status, "text/html" in message) == ("unexpected_reply", True)
    listed = {
        each["name"]: each["status"] for each in admin.resource_admin.list_resources(admin.caller)
    }
    assert listed["dead"] == "unreachable" and listed["wrong"] == "login_refused"
