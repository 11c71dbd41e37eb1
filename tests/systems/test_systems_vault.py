import json
import stat

import pytest
from hub_forking import ForkedHub
from hub_systems import LOGIN, PASSWORD, platform_with_a_map

from circle_hub.access import Caller
from circle_hub.admin import secrets_in
from circle_hub.records import pointers
from circle_hub_contracts import HubError, Language

URL = "http://192.0.2.1"


def test_a_password_goes_only_to_the_origin_that_it_was_entered_for(admin, platform):
    admin.resource_admin.set_variable(admin.caller, "host", platform.url)
    admin.add("agile", url="${var:host}", secret=PASSWORD)
    assert admin.tried("agile")["status"] == "ok"
    with platform_with_a_map() as other:
        admin.resource_admin.set_variable(admin.caller, "host", other.url)
        assert admin.tried("agile")["status"] == "misconfigured"
        assert other.log == []
        admin.enter("agile", PASSWORD)
        assert admin.tried("agile")["status"] == "ok"
        assert other.log[0].path == LOGIN


def test_a_resource_that_was_not_named_gets_neither_password_nor_token(admin, platform):
    admin.add("agile", url=platform.url, secret=PASSWORD)
    admin.add("copy", "agile", url=platform.url, username="x", password="${secret:agile-login}")
    with platform_with_a_map() as other:
        other.tokens = platform.tokens
        admin.add("plm", url=other.url, login_from="agile")
        assert {admin.tried(name)["status"] for name in ("copy", "plm")} == {"misconfigured"}
        assert platform.log == other.log == []
        admin.enter("agile", PASSWORD, "plm")
        assert admin.tried("plm")["status"] == "ok"


@pytest.mark.parametrize("change", [{"version": 7}, {"name": "x"}, {"consumers": {"b": URL}}])
def test_a_version_is_bound_to_its_name_number_and_consumers(admin, change):
    admin.add("a", "agile", url=URL, secret=PASSWORD)
    vault = admin.connectors.vault
    assert vault.reveal(vault.get("a-login"), "a", URL) == PASSWORD
    with admin.store.write() as connection:
        pointers.put(
            connection, "secret/a-login", pointers.get(connection, "secret/a-login") | change
        )
    changed = vault.get("a-login")
    with pytest.raises(HubError, match="decrypted"):
        vault.reveal(changed, *changed.consumers, URL)
    modes = [stat.S_IMODE(each.stat().st_mode) for each in (vault.key_path, vault.key_path.parent)]
    assert modes == [0o600, 0o700]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"password": "hunter2"}, "must name a secret"),
        ({"password": "${var:hunter2}"}, "must name a secret"),
        ({"username": "${secret:x}"}, "can't be a secret"),
        ({"url": "http://me:hunter2@192.0.2.1"}, "url"),
        ({"url": "192.0.2.1"}, "url"),
        ({"url": "${var:HOME}"}, "no variable HOME"),
        ({"url": ""}, "missing"),
        ({"timeout": "0"}, "timeout"),
        ({"digest": "md5"}, "digest"),
        ({"pasword": "hunter2"}, "no setting pasword"),
    ],
)
def test_a_wrong_setting_is_refused_by_name_and_its_value_is_not_repeated(admin, settings, words):
    good = {"url": URL, "username": "me", "password": "${secret:x}"}
    with pytest.raises(HubError, match=words) as raised:
        admin.add("agile", **(good | settings))
    assert "hunter2" not in repr(raised.value.problems)
    assert admin.resource_admin.list_resources(admin.caller) == []


def test_a_clients_input_is_never_expanded(admin, platform):
    admin.connect(platform)
    admin.resource_admin.set_variable(admin.caller, "n", "4711")
    for form in ("${var:n}", "${secret:agile-login}"):
        assert admin.review(f"agile:mindmap:{form}")["errors"]
        assert json.loads(platform.requests("get_case_data")[-1].body) == {"id": form}


def test_only_an_admin_sees_or_changes_any_of_it(admin):
    admin.people.add_user(admin.caller, "member", False)
    member = Caller(admin.accounts.named("member"), Language.EN)
    admin.add("agile", url=URL, secret=PASSWORD)
    for action, *arguments in (
        [admin.resource_admin.list_resources],
        [admin.secret_admin.list_secrets],
        [admin.resource_admin.list_variables],
        [admin.resource_admin.add_resource, "b", "build-site", {"url": URL}],
        [admin.resource_admin.change_resource, "agile", {}],
        [admin.resource_admin.resume_resource, "agile"],
        [admin.resource_admin.remove_resource, "agile"],
        [admin.resource_admin.set_variable, "a", "b"],
        [admin.secret_admin.set_secrets, {"a": "b"}, ["agile"]],
        [admin.syncing.sync, "famx"],
        [admin.syncing.start_sync, "famx"],
        [admin.schedule.list_jobs],
    ):
        with pytest.raises(HubError, match="NOT_PERMITTED"):
            action(member, *arguments)


def test_an_import_takes_env_files_as_people_save_them():
    text = "# logins\r\n\r\nexport A='p#ss $HOME'\r\nB = ${A}\r\n"
    assert secrets_in(text) == {"A": "p#ss $HOME", "B": "${A}"}
    with pytest.raises(HubError, match="Line 2") as raised:
        secrets_in("A=1\nhunter2\n")
    assert "hunter2" not in repr(raised.value.problems)


def test_the_commands_connect_a_system(tmp_path, platform):
    hub = ForkedHub(tmp_path / "data", {"CIRCLE_HUB_LANG": "en"})
    hub.command("var", "set", "host", platform.url)
    settings = ("url=${var:host}", "username=tester", "--set", "password=${secret:pw}")
    hub.command("resource", "add", "agile", "--pack", "agile", "--set", *settings)
    hub.command("secret", "import", stdin="\ufeffpw=wrong\n")
    refused = hub.run("resource", "test", "agile")
    assert refused.returncode == 1
    assert "LOGIN_REFUSED" in refused.stderr and "resource resume agile" in refused.stderr
    entered = hub.command("secret", "set", "pw", "--for", "agile", stdin=f"{PASSWORD}\r\n")
    assert (entered["version"], entered["consumers"]) == (2, {"agile": platform.url})
    assert hub.command("resource", "test", "agile")["status"] == "ok"
