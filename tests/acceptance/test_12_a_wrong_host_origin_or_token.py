import httpx2
import pytest

pytestmark = pytest.mark.either_database

LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def post(served, token, path="/mcp", **headers):
    sent = {"Accept": "application/json, text/event-stream", **headers}
    sent |= {"Authorization": f"Bearer {token}"} if token else {}
    return httpx2.post(served.url + path, json=LIST, headers=sent, trust_env=False)


def test_the_hubs_own_host_and_origin_pass(served, member):
    assert len(post(served, member.token, Origin=served.url).json()["result"]["tools"]) == 6
    assert httpx2.get(served.url + "/healthz", trust_env=False).json() == {"status": "ok"}


@pytest.mark.parametrize("path", ["/mcp", "/healthz", "/uploads/x", "/"])
@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "evil.example"}, 421),
        ({"Host": "127.0.0.1.evil.example:80"}, 421),
        ({"Host": "192.0.2.7"}, 421),
        ({"Origin": "http://evil.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_another_host_or_origin_is_refused_on_every_route(served, member, path, headers, status):
    assert post(served, member.token, path, **headers).status_code == status


def test_a_missing_wrong_revoked_or_disabled_token_is_refused(served, member, member_of):
    other = member_of(served)
    served.command("token", "revoke", member.token)
    served.command("user", "disable", other.name)
    for token in (None, "hub_wrong", member.token, other.token):
        answer = post(served, token)
        assert (answer.status_code, answer.headers["www-authenticate"]) == (401, "Bearer")
        assert "token create" in answer.json()["errors"][0]["fix"]
