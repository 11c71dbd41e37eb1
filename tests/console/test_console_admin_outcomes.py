"""What an admin's page says after a form is what holds. These tests have a Hub of their own."""

import re
import shutil
import threading
from contextlib import ExitStack
from datetime import timedelta
from string import Formatter

import pytest
from hub_browsing import NARROW, send
from hub_console import Client
from hub_knowledge import add_files
from hub_lab import until
from hub_serving import Member, Served
from hub_systems import PASSWORD, Admin, platform_with_a_map
from hub_wheels import pack_wheel
from playwright.sync_api import expect

from circle_hub.admin import files_at
from circle_hub.console.admin import SECTIONS
from circle_hub.console.browser_wording import for_browser
from circle_hub.knowledge.syncing import Sync
from circle_hub.records import pointers
from circle_hub.wording import MESSAGES
from circle_hub_contracts import HubError, Language
from circle_hub_demo.play import SAMPLES

OLD, NEW = "Rel_FAMX_10_6_0_179", "Rel_FAMX_10_6_0_180"
SHELL = re.compile(r"circle-hub |(?<!\S)--[a-z]")
UNUSED_URL = "http://192.0.2.1"


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("outcomes") / "data") as started:
        tree = (SAMPLES / f"command_tree-{OLD}.xml").read_text()
        manual = "\n\n".join(f"# Part {n}\n\nA lantern, number {n}." for n in range(30))
        add_files(started.knowledge, "famx", OLD, {"tree.xml": tree, "cli_cn.md": manual})
        add_files(started.knowledge, "famx", NEW, {"tree.xml": tree.replace("3600", "7200")})
        yield started


@pytest.fixture(scope="module")
def boss(hub):
    with ExitStack() as stack:
        yield Member(hub, stack, admin=True)


@pytest.fixture
def at(visit, hub, boss):
    return lambda path, **options: visit(url=hub.url, **options).sign_in(boss.token, path)


@pytest.fixture
def systems(hub):
    admin = Admin(hub=hub.admin)
    yield admin
    admin.forget_systems()


def said(visitor, role="status"):
    return expect(visitor.page.get_by_role(role))


def test_null_takes_a_setting_back_and_an_unknown_key_saves_nothing(at, hub):
    visitor = at("/admin/packs")

    def save(pack, text):
        send(visitor, "configure", "save", name=pack, settings=text)
        return hub.pack_admin.configure(hub.operator, pack, {})["settings"]

    both = {"line.10.6": "10.60", "sync.resources": "site"}
    assert save("famx", "sync.resources=site\nline.10.6=10.60") == both
    assert save("famx", "sync.resources=null\nline.10.6=null") == {}
    said(visitor).to_have_text("Saved.")
    for pack, text, known in (
        ("famx", "sync.design=Design\nsync.resource=site", "sync.resources"),
        ("famx", "class.sytem=log clear", "class.system"),
        ("case-review", "block_size=321\nblocksize=null", "block_size"),
    ):
        assert save(pack, text) == {}
        said(visitor, "alert").to_contain_text(known)
        expect(visitor.page.locator("[name=settings]")).to_have_value(text)


def test_a_declared_product_takes_only_the_settings_that_its_pack_reads(hub):
    for pack, refused in (("cli", "unlistd.tar"), ("openapi", "unlisted.tar")):
        hub.knowledge_admin.add_product(hub.operator, f"our-{pack}", pack)
        with pytest.raises(HubError, match="has no setting"):
            hub.knowledge_admin.configure(hub.operator, f"our-{pack}", {refused: "-z"})
    known = {"unlisted.tar": "-z"}
    assert hub.knowledge_admin.configure(hub.operator, "our-cli", known) == known


def test_a_wheel_that_a_browser_renamed_is_installed_and_remove_names_its_users(
    at, hub, member_of, tmp_path
):
    wheel, visitor = pack_wheel(tmp_path, "notes"), at("/admin/packs")
    renamed = wheel.rename(wheel.with_name(f"{wheel.stem} (1).whl"))
    for each in (renamed, shutil.copyfile(renamed, tmp_path / "笔记 (1).whl")):
        send(visitor, "install", "install", wheel=[each])
        said(visitor).to_have_text("notes 1.0 is active.")
    user = member_of(hub, packs=("notes",))
    visitor.open("/admin/packs")
    visitor.press("remove", visitor.page.locator("tr", has_text="notes"))
    assert "notes 1.0" in visitor.question and user.name in visitor.question
    assert hub.versions("notes") == {}


def test_a_password_entered_again_still_goes_to_all_that_had_it(at, systems):
    with platform_with_a_map() as platform, platform_with_a_map() as other:
        other.tokens = platform.tokens
        systems.add("agile", url=platform.url, username="tester", password="${secret:word}")
        systems.add("plm", url=other.url, login_from="agile")
        visitor = at("/admin/systems")
        state = visitor.page.locator("#secrets .chip")
        expect(state).to_have_text("not entered")
        visitor.press("test", visitor.page.locator(".resource").first)

        visitor.page.get_by_label("Also to plm").check()
        for _ in range(2):
            send(visitor, "secret", "bed_enter_password", value=PASSWORD)
            said(visitor).to_have_text("Saved. word goes to agile, plm.")
            expect(state).to_have_text("entered")
            assert "not been entered" not in visitor.page.inner_text("main")
            assert systems.tried("plm")["status"] == "ok"
    (entered,) = systems.secret_admin.set_secrets(systems.caller, {"word": PASSWORD}, ["agile"])
    assert entered["cut_off"] == ["plm"]


def test_a_resource_is_not_ok_while_its_secret_cannot_be_read(tmp_path):
    def status(admin):
        return [each["status"] for each in admin.resource_admin.list_resources(admin.caller)]

    with platform_with_a_map() as platform:
        with Admin(tmp_path / "data") as admin:
            admin.connect(platform)
            assert [admin.tried(name)["status"] for name in ("agile", "plm")] == ["ok", "ok"]
            admin.connectors.vault.key_path.unlink()  # As after a restore: a backup has no key.
        with Admin(tmp_path / "data") as admin:
            assert status(admin) == ["misconfigured"] * 2
            assert admin.secret_admin.use_of(admin.caller, "agile-login").state == "unreadable"
            admin.enter("agile", PASSWORD)
            assert status(admin) == ["untried"] * 2
            assert admin.tried("agile")["status"] == "ok"


def test_remove_names_a_resource_or_variable_and_what_rests_on_it(at, hub, systems):
    systems.resource_admin.set_variable(systems.caller, "address", UNUSED_URL)
    systems.add("downloads", "build-site", url="${var:address}")
    hub.pack_admin.configure(hub.operator, "famx", {"sync.resources": "downloads"})
    visitor = at("/admin/systems")
    visitor.press("remove", visitor.page.locator("#variables"))
    assert "the variable address" in visitor.question and "downloads" in visitor.question
    assert not SHELL.search(visitor.page.inner_text("main"))
    visitor.press("remove", visitor.page.locator(".resource"))
    assert "the resource downloads" in visitor.question and "sync.resources" in visitor.question
    hub.pack_admin.configure(hub.operator, "famx", {"sync.resources": None})


def test_a_refused_form_keeps_what_was_typed(at, systems, boss):
    systems.add("downloads", "build-site", url=UNUSED_URL)
    visitor = at("/admin/people")
    for section, action, button, fields in (
        ("people", "add", "add_user", {"name": boss.name}),
        ("packs", "rule", "add_ruling", {"value": '"<b>', "reason": " "}),
        ("systems", "set", "save", {"name": "not a name", "value": "kept"}),
        ("systems", "change", "save", {"setting.url": "no address"}),
        ("knowledge", "add-product", "add_product", {"name": "famx", "pack": "openapi"}),
        ("knowledge", "alias", "add_alias", {"name": NEW, "build": f"famx {OLD}"}),
        ("backups", "schedule", "save", {"when": "often"}),
    ):
        visitor.open(f"/admin/{section}")
        if action == "change":
            visitor.page.locator(".resource summary").click()
        send(visitor, action, button, **fields)
        assert not SHELL.search(visitor.page.get_by_role("alert").inner_text())
        form = visitor.page.locator(f"form[action$='/{action}']:visible")
        assert {name: form.locator(f"[name='{name}']").input_value() for name in fields} == fields


@pytest.mark.parametrize(("pack", "key"), [("agile", "password"), ("issues", "token")])
def test_a_credential_typed_in_clear_never_comes_back(hub, boss, pack, key):
    fields = {"setting.url": UNUSED_URL, f"setting.{key}": "an-invented-credential"}
    with Client(hub, boss.token) as client:
        refused = client.send_form("/admin/systems/add", name="a", pack=pack, **fields)
    assert refused.status_code == 400 and f'value="{UNUSED_URL}"' in refused.text
    assert "an-invented-credential" not in refused.text


@pytest.mark.parametrize("language", Language)
def test_each_advice_for_a_browser_replaces_its_shell_command(language):
    keys = [key.removeprefix("browser_") for key in MESSAGES.entries if key.startswith("browser_")]
    assert len(keys) > 40
    for key in keys:
        entry = MESSAGES.entries[key]
        advice = entry.get(f"fix_{language}", entry[language])
        values = {name: f"<{name}.1>" for _, name, _, _ in Formatter().parse(advice) if name}
        wanted = MESSAGES.entries[f"browser_{key}"][language].format_map(values)
        assert for_browser(advice.format_map(values), language) == wanted, key
        assert not SHELL.search(wanted), key
    typed = "A user's own words: circle-hub --help"
    assert for_browser(typed, language) == typed


def test_a_reload_or_a_double_click_does_nothing_twice(at, hub, boss, member_of):
    user, visitor = member_of(hub), at("/admin/people")
    page = visitor.page
    visitor.press("new_token", page.locator("tr", has_text=re.compile(rf"{user.name}\b")).first)
    page.reload()
    said(visitor, "alert").to_contain_text("sent before")
    assert [each["user"] for each in hub.people.list_tokens(hub.operator)].count(user.name) == 2

    visitor.open("/admin/backups")
    form = page.locator("form[action$='/now']")
    fields = form.evaluate("form => Object.fromEntries(new FormData(form))")
    with page.expect_navigation():
        form.get_by_role("button").dblclick(delay=20)
    said(visitor).to_be_visible()
    page.reload()
    said(visitor).to_have_count(0)
    # The Hub itself refuses the form too, for a browser that runs no script.
    assert page.request.post(f"{hub.url}/admin/backups/now", form=fields).status == 400
    assert len(hub.backups.list_backups(hub.operator)) == 1


def test_a_manual_alone_leaves_the_line_and_an_alias_is_repointed_only_when_asked(at, hub):
    visitor, manual = at("/admin/knowledge"), [SAMPLES / "cli_cn.md"]
    send(visitor, "import", "import", product="famx", build="Rel_FAMX_10_6_0_181", files=manual)
    said(visitor).to_contain_text(f"The line 10.6 stays at {NEW}.")
    assert hub.knowledge.lock("famx", "10.6").build == NEW

    send(visitor, "alias", "add_alias", name="beta", build=f"famx {OLD}")
    send(visitor, "alias", "add_alias", name="beta", build=f"famx {NEW}")
    said(visitor, "alert").to_contain_text(f"already an alias of {OLD}")
    assert hub.knowledge.alias_target("famx", "beta") == OLD
    visitor.page.get_by_label(visitor.says("repoint_alias")).check()
    visitor.press("add_alias")
    said(visitor).to_contain_text(f"Until now it was an alias of {OLD}.")
    assert hub.knowledge.alias_target("famx", "beta") == NEW


def test_a_sync_is_shown_while_it_runs_and_after_it_crashed(at, hub, monkeypatch):
    go_on = threading.Event()

    def crash(*_, **__):
        go_on.wait(30)
        raise RuntimeError("an invented fault")

    def sync():
        with pytest.raises(RuntimeError):
            hub.syncing.sync(hub.operator, "famx")

    monkeypatch.setattr(Sync, "run", crash)
    syncing = threading.Thread(target=sync)
    syncing.start()
    until(lambda: hub.syncing.unfinished(hub.operator, "famx"))
    visitor = at("/admin/knowledge")
    banner = visitor.page.locator(".sync .banner")
    expect(banner).to_contain_text("has been running since")
    with hub.store.read() as connection:
        running = pointers.get(connection, "sync/state/famx")
    go_on.set()
    syncing.join()
    visitor.page.reload()
    expect(banner).to_contain_text("did not finish: The Hub itself failed")
    last = hub.run("knowledge", "sync", "--product", "famx", "--last")
    assert last.returncode != 0 and "did not finish" in last.stdout + last.stderr

    # A process that is killed leaves only its last sign of life.
    silent = (hub.store.clock() - timedelta(minutes=2)).isoformat()
    with hub.store.write() as connection:
        pointers.put(connection, "sync/state/famx", running | {"alive_at": silent})
    visitor.page.reload()
    expect(banner).to_contain_text("Its process was stopped")
    monkeypatch.undo()
    hub.syncing.sync(hub.operator, "famx")
    visitor.page.reload()
    expect(banner).to_have_count(0)


def test_activity_has_every_kind_of_action_whole_with_who_did_it(at, hub, boss, tmp_path):
    caller, build = hub.local_caller(boss.name), "Rel_FAMX_9_1_0_1"
    files = files_at([SAMPLES / f"command_tree-{OLD}.xml"], hub.limits)
    hub.pack_admin.install(caller, str(pack_wheel(tmp_path, "logged")))
    hub.knowledge_admin.import_files(caller, "famx", build, files)
    hub.knowledge_admin.alias(caller, "famx", "gamma", build)
    hub.pack_admin.configure(caller, "famx", {"sync.design": "Plans"})
    hub.rulings.add(caller, "case-review.draft", "findings", "a-value", "why " * 60 + "the end")
    hub.pack_admin.remove(caller, "logged")
    for number in range(60):
        hub.people.add_user(hub.operator, f"filler{number}", False)

    visitor = at("/admin/activity")
    rows = visitor.page.locator("#actions tbody tr")
    expect(rows).to_have_count(50)
    visitor.page.locator("#actions").get_by_role("link", name="Next").click()
    for action, detail in (
        ("pack.install", "logged"),
        ("knowledge.import", build),
        ("knowledge.alias", "gamma"),
        ("pack.configure", "Plans"),
        ("ruling.add", "the end"),
        ("pack.remove", "logged"),
    ):
        row = rows.filter(has_text=action).filter(has_text=detail)
        expect(row.locator("td").nth(1)).to_have_text(boss.name)
    visitor.open("/admin/activity?q=gamma")
    expect(rows).to_have_count(1)


def test_knowledge_pages_through_its_hits_and_compares_two_builds_that_differ(at):
    visitor = at(f"/knowledge?build=famx+{OLD}&q=lantern")
    page, hits = visitor.page, visitor.page.locator("#answer li")
    first = hits.all_inner_texts()
    with page.expect_navigation():
        page.locator("#answer").get_by_role("link", name="Next").click()
    assert (len(first), len({*first, *hits.all_inner_texts()})) == (20, 30)

    visitor.open("/knowledge")
    visitor.press("compare")
    expect(page.locator("#answer")).to_contain_text("slb timeout")
    visitor.open(f"/knowledge?old=famx+{OLD}&build=famx+{OLD}")
    said(visitor, "alert").to_contain_text("two different builds")


def test_every_tab_of_a_member_with_no_pack_opens(visit, hub, member_of):
    visitor = visit(url=hub.url).sign_in(member_of(hub, packs=()).token)
    tabs = visitor.page.locator(".top nav a").evaluate_all("all => all.map(a => a.pathname)")
    assert "/knowledge" in tabs
    assert {tab: visitor.open(tab).status for tab in tabs} == dict.fromkeys(tabs, 200)


def test_on_a_phone_every_tab_is_on_the_screen(at, language):
    visitor = at("/admin/activity", language=language, viewport=NARROW | {"width": 320})
    assert visitor.page.locator(".tabs a").count() == len(SECTIONS)
    for tab in visitor.page.locator(".top nav a, .tabs a").all():
        expect(tab).to_be_in_viewport(ratio=1)
