"""The Beds page does what its forms say, against a device that speaks real SSH."""

import pytest
from hub_browsing import send
from hub_lab import add_bed, authorize, bed_state, free_port
from playwright.sync_api import expect

from circle_hub_demo.play import BUILD, PRODUCT
from circle_hub_demo.simulators.appliance import Appliance


@pytest.fixture(scope="module")
def appliance():
    with Appliance(BUILD) as started:
        yield started


@pytest.fixture
def bed(site, appliance, tester):
    """It allows two classes, and the tester is authorized for both."""
    given = {"port": appliance.port, "username": "hub", "host_key": appliance.host_key.fingerprint}
    build = {"product": PRODUCT, "build": BUILD}
    name = add_bed(site, "ssh", build, "read,config", appliance.password, pin=False, **given)
    authorize(tester, name, "read,config")
    yield name
    if site.lab.beds.get(name):
        site.bed_admin.remove_bed(site.operator, name)


@pytest.fixture
def visitor(visit, admin, bed):
    return visit().sign_in(admin.token, "/admin/beds")


def unfolded(visitor, action):
    form = visitor.page.locator(f".bed form[action$='/{action}']")
    if not form.is_visible():
        visitor.page.locator(f".bed details:has(form[action$='/{action}']) > summary").click()
    return form


def ticked(form):
    return form.locator("[name=class]:checked").evaluate_all("all => all.map(each => each.value)")


def authorized(site, bed):
    return {each["user"]: each["classes"] for each in bed_state(site, bed)["authorizations"]}


def test_a_refused_password_is_sent_once_until_it_is_replaced(visitor, site, bed, appliance):
    site.secret_admin.set_secrets(site.operator, {bed: "not-the-password"})
    appliance.passwords.clear()
    for _ in range(3):
        visitor.press("test")
    assert appliance.passwords == ["not-the-password"]
    expect(visitor.page.get_by_role("status")).to_contain_text("not sent again")
    assert bed_state(site, bed)["status"] == "blocked"

    send(visitor, "secret", "bed_enter_password", value=appliance.password)
    visitor.press("test")
    expect(visitor.page.get_by_role("status")).to_contain_text("SN-0042")
    assert bed_state(site, bed)["status"] == "free"


def test_a_form_with_no_class_ticked_is_refused_and_keeps_what_was_typed(
    visitor, site, bed, tester
):
    page = visitor.page
    form = unfolded(visitor, "authorize")
    form.locator("[value=read]").uncheck()
    send(visitor, "authorize", "bed_authorize", user=tester.name, reason="the release")
    expect(page.get_by_role("alert")).to_contain_text("No class")
    expect(form.locator("[name=reason]")).to_have_value("the release")
    expect(form.locator("[name=user]")).to_have_value(tester.name)
    assert authorized(site, bed) == {tester.name: ["read", "config"]}

    form = unfolded(visitor, "change")
    for name in ticked(form):
        form.locator(f"[value={name}]").uncheck()
    visitor.press("save", form)
    expect(page.get_by_role("alert")).to_contain_text("No class")
    expect(page.get_by_role("status")).to_have_count(0)
    assert bed_state(site, bed)["classes"] == ["read", "config"]


def test_a_form_opened_earlier_undoes_no_other_admins_change(visitor, site, bed):
    form = unfolded(visitor, "change")
    site.bed_admin.change_bed(site.operator, bed, classes=["read"])
    send(visitor, "change", "save", **{"setting.identity": "SN-7"})
    expect(visitor.page.get_by_role("alert")).to_contain_text("changed in the meantime")
    assert "identity" not in bed_state(site, bed)["settings"]

    assert ticked(form) == ["read"]
    visitor.press("save", form)
    state = bed_state(site, bed)
    assert (state["classes"], state["settings"]["identity"]) == (["read"], "SN-7")


def test_a_password_goes_only_to_the_address_that_its_form_showed(visitor, site, bed):
    unfolded(visitor, "secret")
    site.bed_admin.change_bed(site.operator, bed, settings={"port": str(free_port())})
    send(visitor, "secret", "bed_enter_password", value="for the first address")
    expect(visitor.page.get_by_role("alert")).to_contain_text("changed in the meantime")
    assert site.connectors.vault.get(bed).version == 1


def test_another_port_revokes_the_authorizations_for_good(visitor, site, bed, tester, appliance):
    unfolded(visitor, "change")
    send(visitor, "change", "save", **{"setting.port": str(free_port())})
    expect(visitor.page.get_by_role("status")).to_contain_text(f"are revoked: {tester.name}")
    unfolded(visitor, "change")
    send(visitor, "change", "save", **{"setting.port": str(appliance.port)})
    expect(visitor.page.get_by_role("status")).to_have_text("Saved.")
    assert authorized(site, bed) == {}


def test_a_variable_that_moves_a_bed_revokes_them_too(site, bed, tester, appliance):
    def set_port(port):
        return site.resource_admin.set_variable(site.operator, "port", port and str(port))

    set_port(appliance.port)
    site.bed_admin.change_bed(site.operator, bed, settings={"port": "${var:port}"})
    assert list(authorized(site, bed)) == [tester.name]
    assert set_port(free_port())["revoked"] == {bed: [tester.name]}
    set_port(appliance.port)
    assert authorized(site, bed) == {}
    set_port(None)


def test_remove_names_the_bed_and_who_is_authorized(visitor, site, bed, tester):
    visitor.press("remove")
    assert f"the bed {bed}" in visitor.question and tester.name in visitor.question
    expect(visitor.page.get_by_role("status")).to_have_text(f"{bed} is removed.")
    assert site.lab.beds.get(bed) is None
