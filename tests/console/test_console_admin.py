"""Each admin action in a browser, checked by what the service or another system then says."""

import re
import time

from hub_browsing import send
from hub_console import HOSTILE, Client
from hub_programs import ROOT
from hub_wheels import pack_wheel
from playwright.sync_api import expect

from circle_hub.admin import SYNC_JOB
from circle_hub_demo.connected import BUILD, SAMPLES
from circle_hub_demo.simulators import BuildSite, Listing, Platform, SiteBuild

PET_SHOP = ROOT / "docs" / "examples" / "pet-shop.yaml"
TREE = SAMPLES / f"command_tree-{BUILD}.xml"


def named(rows, name):
    return [row for row in rows if row["name"] == name]


def test_users_their_packs_and_their_tokens(visit, language, site, admin):
    visitor, name = visit(language).sign_in(admin.token, "/admin"), f"新人-{language}"
    page = visitor.page
    row = page.locator("tr", has_text=name).first

    def user():
        return named(site.people.list_users(site.operator), name)[0]

    send(visitor, "add", "add_user", name=name)
    for pressed, packs in (("true", ["case-review"]), ("false", [])):
        row.get_by_role("button", name="case-review").click()
        expect(row.get_by_role("button", name="case-review")).to_have_attribute(
            "aria-pressed", pressed
        )
        assert user()["packs"] == packs
    for button in ("disable", "enable"):
        visitor.press(button, row)
        assert user()["disabled"] == (button == "disable")
    visitor.press("new_token", row)
    token = page.locator(".secret").inner_text()
    assert site.accounts.holder(token)[0].name == name
    visitor.press("revoke", page.locator("tr", has_text=name).last)
    assert site.accounts.holder(token) is None and token not in page.content()

    admin.agent(f"session-{language}").call("get_nodes", run="run_none")
    visitor.open(f"/admin/activity?q=session-{language}")
    expect(page.locator("tr", has_text="no such run")).to_have_count(1)
    visitor.open(f"/admin/activity?q={name}")
    expect(page.locator("tr", has_text="user.add").first).to_contain_text(admin.name)
    expect(page.locator("tr", has_text="user.add").first).to_contain_text(name)


def test_packs_are_installed_rolled_back_configured_ruled_on_and_removed(
    visit, language, site, admin, tmp_path
):
    visitor, name = visit(language).sign_in(admin.token, "/admin/packs"), f"notes-{language}"
    page = visitor.page

    def versions():
        rows = named(site.pack_admin.list_packs(site.operator), name)
        return {row["version"]: row["active"] for row in rows}

    def row(version):
        return page.locator("tr", has_text=name).filter(has_text=version)

    send(visitor, "install", "install", wheel=[TREE])
    expect(page.get_by_role("alert")).to_contain_text(".whl")
    site.pack_admin.install(site.operator, str(pack_wheel(tmp_path, name, "1.0")))
    send(visitor, "install", "install", wheel=[pack_wheel(tmp_path, name, "2.0")])
    assert versions() == {"1.0": False, "2.0": True}
    visitor.press("activate", row("1.0"))
    visitor.press("remove", row("2.0"))
    assert versions() == {"1.0": True}
    site.pack_admin.remove(site.operator, name)

    send(visitor, "configure", "save", name="case-review", settings="block_size = 321")
    saved = site.pack_admin.configure(site.operator, "case-review", {})
    site.pack_admin.configure(site.operator, "case-review", {"block_size": None})
    assert saved["settings"] == {"block_size": 321}
    judgment = "case-review.draft findings"
    send(visitor, "rule", "add_ruling", judgment=judgment, value=name, reason=HOSTILE[1])
    assert site.rulings.listed(site.operator)[-1]["by"] == admin.name
    visitor.open("/packs")
    expect(page.locator("tr", has_text=name)).to_contain_text(HOSTILE[1])


def test_a_resource_is_added_given_its_secret_tested_resumed_and_removed(
    visit, language, site, admin
):
    visitor, name = visit(language).sign_in(admin.token, "/admin/systems"), f"plans-{language}"
    page, password = visitor.page, "an invented password"
    resource = page.locator(".resource", has_text=name)

    def state():
        (found,) = named(site.resource_admin.list_resources(site.operator), name)
        return found["status"], found["stopped"]

    with Platform("reader", password) as platform:
        send(visitor, "set", "save", name=name, value=platform.url)
        page.locator("details[name=system] summary", has_text="agile").click()
        settings = {"url": f"${{var:{name}}}", "username": "somebody", "password": password}
        fields = {f"setting.{key}": value for key, value in settings.items()}
        send(visitor, "add", "add_resource", name=name, **fields)
        expect(page.get_by_role("alert")).to_contain_text("secret")
        assert password not in page.content()
        send(visitor, "add", "add_resource", **{"setting.password": f"${{secret:{name}}}"})
        send(visitor, "secret", "bed_enter_password", value=password)
        visitor.press("test", resource)
        assert state() == ("login_refused", True)
        resource.locator("summary").click()
        send(visitor, "change", "save", resource, **{"setting.username": "reader"})
        visitor.press("resume", resource)
        visitor.press("test", resource)
        assert (state(), len(platform.requests("login"))) == (("ok", False), 2)
    expect(resource.locator(".chip.good")).to_be_visible()
    with Client(site, admin.token) as client:
        assert password not in page.content() + client.get("/admin/activity").text
    visitor.press("remove", resource)
    visitor.press("remove", page.locator("#variables tr", has_text=name))
    assert site.resource_admin.list_resources(site.operator) == []
    assert site.resource_admin.list_variables(site.operator) == []


def test_a_product_is_added_given_a_build_and_removed(visit, language, site, admin):
    visitor, name = visit(language).sign_in(admin.token, "/admin/knowledge"), f"商店-{language}"
    send(visitor, "add-product", "add_product", name=name, pack="openapi")
    send(visitor, "import", "import", product=name, build="staging", files=[PET_SHOP])
    lock = site.knowledge.lock(name, "staging")
    assert site.knowledge.resolve(lock, ["GET /pets?limit=0"])[0].status == "invalid"
    row = visitor.page.locator("#products tbody tr", has_text=name)
    expect(row).to_contain_text("openapi")
    visitor.press("remove_product", row)
    expect(row).to_have_count(0)
    assert name not in [each["product"] for each in site.knowledge.products()]


def test_builds_are_imported_named_and_synced(visit, language, site, admin):
    visitor = visit(language).sign_in(admin.token, "/admin/knowledge")
    page, knowledge = visitor.page, site.knowledge
    minor = {"zh": 1, "en": 2}[language]
    first, second = (f"Rel_FAMX_10_{minor}_0_{number}" for number in (1, 2))

    send(visitor, "import", "import", product="famx", build=first, files=[TREE])
    expect(page.get_by_role("status")).to_contain_text(first)
    send(visitor, "alias", "add_alias", name=f"beta-{language}", build=f"famx {first}")
    assert knowledge.lock("famx", f"beta-{language}").root == knowledge.lock("famx", first).root

    listing = Listing(f"rel_famx_10_{minor}.html", [SiteBuild(second)])
    with BuildSite([listing], lambda _: TREE.read_bytes()) as builds:
        site.resource_admin.add_resource(site.operator, "site", "build-site", {"url": builds.url})
        visitor.press("sync_now")
        deadline = time.monotonic() + 30
        while second not in str(site.syncing.last_sync(site.operator, "famx")):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        site.resource_admin.remove_resource(site.operator, "site")
    assert knowledge.lock("famx", f"10.{minor}").build == second
    send(visitor, "current", "make_current", build=f"famx {first}")
    assert knowledge.lock("famx", f"10.{minor}").build == first
    expect(page.locator(".chip.produced")).to_have_text(re.compile(" 1$"))
    row = page.locator("#jobs tbody tr", has_text=SYNC_JOB).first
    send(visitor, "schedule", "save", row, when=f"{minor}d")
    times = {job["name"]: job["when"] for job in site.schedule.list_jobs(site.operator)}
    assert (times[SYNC_JOB], times["seal"]) == (f"{minor}d", "10m")


def test_a_personal_pack_is_shown_to_its_owner_alone_and_never_assigned(
    site, tester, admin, member_of, tmp_path
):
    wheel = pack_wheel(tmp_path, "private-notes")
    with Client(site, admin.token) as boss, Client(site, tester.token) as owner:
        sent = {"csrf": boss.csrf, "owner": tester.name}
        boss.post(
            "/admin/packs/install",
            data=sent,
            files={"wheel": (f"../{wheel.name}", wheel.read_bytes())},
        )
        with Client(site, member_of(site).token) as other:
            shown = ["private-notes" in each.get("/packs").text for each in (owner, other, boss)]
        assert shown == [True, False, False]
        assert "private-notes" not in boss.get("/admin/people").text
    site.pack_admin.remove(site.operator, "private-notes")
