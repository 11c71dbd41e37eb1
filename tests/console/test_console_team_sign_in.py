"""Signing in through a real OpenID provider, and a member's own tokens."""

import json
import socket
from urllib.parse import parse_qs, urlsplit

import httpx2
import pytest
from hub_console import Client
from hub_gitea import Gitea
from hub_serving import Served

from circle_hub.admin import ProviderIdentity
from circle_hub.hub import Hub
from circle_hub.settings import Settings, load_settings
from circle_hub_contracts import HubError
from circle_hub_demo import connect

CALLBACK = "/sign-in/oidc/callback"


@pytest.fixture(scope="module")
def gitea():
    with Gitea() as running:
        yield running


@pytest.fixture(scope="module")
def team(gitea, tmp_path_factory):
    """A Hub that lets in the user `named`, and the owners of the organization `qa`."""
    hub = Served(tmp_path_factory.mktemp("team") / "data")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    back = f"http://127.0.0.1:{port}{CALLBACK}"
    application = {"name": "Hub", "redirect_uris": [back], "confidential_client": True}
    made = gitea.api.post("/user/applications/oauth2", json=application).json()
    settings = {
        "ISSUER": gitea.url + "/",
        "CLIENT_ID": made["client_id"],
        "CLIENT_SECRET": made["client_secret"],
        "USERS": "somebody, Named",
        "GROUPS": "qa:owners",
        "PACKS": "case-review",
    }
    hub.environment |= {f"CIRCLE_HUB_OIDC_{name}": value for name, value in settings.items()}
    hub.start(port)
    yield hub
    hub.__exit__()


@pytest.fixture
def through_gitea(gitea, team, visit):
    def sign_in(name, password, path="/account"):
        visitor = visit(url=team.url, permissions=["clipboard-read"])
        page, asked = visitor.page, []
        page.on("request", lambda request: asked.append(request.url))
        visitor.open(path)
        page.get_by_role("link", name=visitor.says("sign_in_by_provider")).click()
        page.locator("#user_name").fill(name)
        page.locator("#password").fill(password)
        page.locator("#password").press("Enter")
        page.locator("#authorize-app").click()
        page.wait_for_url(f"{team.url}/**")
        visitor.faults[:] = [each for each in visitor.faults if not each.startswith(gitea.url)]
        visitor.asked = asked
        return visitor

    return sign_in


def test_a_named_user_signs_in_makes_a_token_and_connects_with_the_copied_configuration(
    gitea, team, through_gitea
):
    visitor = through_gitea("named", gitea.add_user("named"))
    page = visitor.page
    sent = parse_qs(urlsplit(next(url for url in visitor.asked if "/authorize?" in url)).query)
    assert sent["code_challenge_method"] == ["S256"] and page.url == f"{team.url}/account"
    assert not team.accounts.named("named").admin

    visitor.press("new_token")
    token = page.locator("#made").inner_text()
    page.reload()
    (listed,) = [each for each in team.accounts.tokens() if each.user == "named"]
    assert listed.expires_at and token not in page.content()

    section = page.locator("details", has_text="claude-code")
    section.locator("summary").click()
    section.get_by_role("button").click()
    copied = json.loads(page.evaluate("navigator.clipboard.readText()"))
    url = copied["mcpServers"]["circle-hub"]["url"]
    with connect(url.removesuffix("/mcp"), token, "model-a", {}) as agent:
        assert "case-review" in str(agent.call("list_task_packs"))

    visitor.press("revoke")
    assert httpx2.post(url, headers={"Authorization": f"Bearer {token}"}).status_code == 401
    visitor.press("sign_out")
    assert (
        visitor.open(next(u for u in visitor.asked if f"{CALLBACK}?" in u)[len(team.url) :]).status
        == 401
    )


def test_an_unnamed_user_is_refused_until_they_join_a_named_group(gitea, team, through_gitea):
    visitor = through_gitea("unnamed", gitea.add_user("unnamed"))
    page = visitor.page
    assert "unnamed is not among the users" in page.get_by_role("alert").inner_text()
    assert "unnamed" not in team.accounts.names().values()
    visitor.open("/account")
    assert "/sign-in" in page.url

    gitea.api.post("/admin/users/unnamed/orgs", json={"username": "qa"}).raise_for_status()
    page.get_by_role("link", name=visitor.says("sign_in_by_provider")).click()
    page.wait_for_url(f"{team.url}/account")
    visitor.faults[:] = [each for each in visitor.faults if not each.startswith(gitea.url)]
    assert team.accounts.packs_of(team.accounts.named("unnamed")) == {"case-review"}


def test_an_answer_that_this_browser_did_not_ask_for_signs_nobody_in(team):
    with Client(team) as client:
        for state, cause in ((lambda _: "other", "not begun"), (str, "did not complete")):
            sent = parse_qs(urlsplit(client.get("/sign-in/oidc").headers["location"]).query)
            answer = client.get(
                CALLBACK, params={"code": "made-up", "state": state(sent["state"][0])}
            )
            assert answer.status_code == 401 and cause in answer.text
        assert client.get("/account").status_code == 303


def test_it_is_off_until_it_is_wholly_configured(site):
    with Client(site) as client:
        assert "/sign-in/oidc" not in client.get("/sign-in").text
        assert client.get("/sign-in/oidc").status_code == client.get(CALLBACK).status_code == 404
    with pytest.raises(HubError, match="only partly"):
        load_settings(oidc_issuer="https://192.0.2.1", oidc_client_id="hub")
    with pytest.raises(HubError, match="https://"):
        load_settings(oidc_issuer="http://192.0.2.1", oidc_client_id="hub", oidc_users="a")


def test_a_name_gives_an_existing_account_only_to_the_person_whom_the_admin_named(tmp_path):
    hub = Hub(Settings(data=tmp_path, oidc_users="lead,operator,kim", oidc_groups="qa"))
    operator = hub.local_caller()

    def admit(subject, name, *groups):
        return hub.identities.admit(
            ProviderIdentity("https://192.0.2.1", subject, name, frozenset(groups))
        )

    for name in ("lead", "boss"):
        hub.people.add_user(operator, name, admin=True)
    assert admit("1", "Lead").admin and admit("1", "renamed", "QA").name == "lead"
    for refused, cause in (
        (("2", "lead"), "not linked"),
        (("3", "Boss", "qa"), "not linked"),
        (("4", "operator", "qa"), "not linked"),
        (("1", "renamed", "others"), "not among"),
        (("5", "\u212aim"), "not among"),
    ):
        with pytest.raises(HubError, match=cause):
            admit(*refused)
    hub.identities.unlink(operator, "lead")
    assert admit("2", "lead").admin and not admit("1", "renamed", "qa").admin
    hub.people.set_disabled(operator, "lead", True)
    with pytest.raises(HubError, match="disabled"):
        admit("2", "lead")
    hub.close()


def test_a_member_has_only_their_own_tokens_and_none_outlasts_its_expiry(site, tester, admin):
    others = site.accounts.holder(admin.token)[1]
    with Client(site, tester.token) as client:
        assert others not in client.get("/account").text
        assert client.send_form("/account/revoke", token=others).status_code == 403
        assert client.send_form("/account/token", expires="soon").status_code == 400
    brief = site.people.create_token(site.operator, tester.name, "1h")["token"]
    with Client(site, brief) as client:
        assert client.send_form("/account/token").status_code == 403
    assert site.accounts.holder(admin.token)
