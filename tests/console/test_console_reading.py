"""Dropping several files or a folder, and mending a reading on its page."""

import tomllib

from axe_playwright_python.sync_playwright import Axe
from hub_console import HOSTILE, Client
from hub_folders import folder_of, written
from hub_reviews import mind_map, node
from playwright.sync_api import expect

ODD = (
    f'Title,Alpha,"{HOSTILE[0]}",Owner\n'
    "Pay by card,Press the Pay button,The order number is shown,Ann\n"
)


def send(visitor, files):
    visitor.open("/check")
    chosen = [{"name": k, "mimeType": "", "buffer": v.encode()} for k, v in files.items()]
    visitor.page.locator(".drop input").set_input_files(chosen)
    visitor.press("check")


def items(tester, page):
    return tester.agent().nodes(run=page.url.partition("/runs/")[2][:30])


def test_several_files_and_a_folder_each_give_one_run(visit, tester, tmp_path):
    visitor = visit().sign_in(tester.token)
    page = visitor.page
    send(visitor, {"b.md": written(2, expected=""), "a.md": written(1)})
    assert [item["file"] for item in items(tester, page)] == ["a.md", "b.md"]
    expect(visitor.node("b.md")).to_be_visible()

    files = {"cart/a.md": written(1), "old/b.md": written(2), ".gitignore": "old/\n"}
    folder = folder_of(tmp_path / "shop", files | {".cache/c.md": written(3), "README.md": "# Hi"})
    visitor.open("/check")
    page.get_by_label(visitor.says("or_a_folder")).set_input_files(folder)
    visitor.press("check")
    assert [item["file"] for item in items(tester, page)] == ["cart/a.md"]

    visitor.open("/check")
    dragged = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
    with page.expect_navigation():
        tools = visitor.context.new_cdp_session(page)
        for step in ("dragEnter", "dragOver", "drop"):
            tools.send(
                "Input.dispatchDragEvent", {"type": step, "x": 700, "y": 300, "data": dragged}
            )
    assert [item["file"] for item in items(tester, page)] == ["cart/a.md"]
    page.get_by_role("link", name=visitor.says("reading_tab")).click()
    expect(page.locator("h1")).to_contain_text("shop.zip")
    expect(page.get_by_text("README.md")).to_be_visible()


def test_a_tester_picks_the_columns_reads_again_and_saves_them(visit, site, tester, member_of):
    visitor = visit().sign_in(tester.token)
    page = visitor.page
    send(visitor, {"monday.csv": ODD})
    expect(page.get_by_role("alert")).to_contain_text("PROJECTION_FAILED")
    page.locator("[name='column.steps']").select_option("Alpha")
    page.locator("[name='column.expected']").select_option(HOSTILE[0])
    visitor.press("read_again")
    page.reload()
    expect(page.locator("article li")).to_have_text(
        "Press the Pay button → The order number is shown"
    )
    expect(page.get_by_role("row", name="Owner")).to_contain_text("Left out")
    wanted = {"columns": {"steps": "Alpha", "expected": HOSTILE[0]}}
    assert tomllib.loads(page.locator("pre").inner_text()) == {"parameters": wanted}
    found = Axe().run(page).response["violations"]
    assert [each["id"] for each in found if each["impact"] in ("serious", "critical")] == []
    visitor.press("save_reading")

    send(visitor, {"tuesday.csv": ODD.replace("card", "cash")})
    expect(page.get_by_text(visitor.says("done_reading_used"))).to_be_visible()
    assert items(tester, page)[0]["steps"][0]["expected"] == ["The order number is shown"]
    target = items(tester, page)[0]["ref"].partition("#")[0]
    send(visitor, {"plain.csv": "Title,Steps,Expected\nShip,Press Ship,It is sent\n"})
    assert items(tester, page)[0]["title"] == "Ship"

    with Client(site, member_of(site).token) as other:
        asked = {"task": "case-review.check", "target": target}
        assert other.get("/reading", params=asked).status_code == 404
        assert other.get("/reading", params=asked | {"settings": "["}).status_code in (400, 404)
        sent = other.post("/check", data={"csrf": other.csrf}, files={"file": ("a.csv", ODD)})
        assert "PROJECTION_FAILED" in sent.text


def test_a_map_is_read_by_another_rule(visit, tester):
    visitor = visit("zh").sign_in(tester.token)
    page = visitor.page
    send(visitor, {"a.km": mind_map(node("Cart", node("Add an item", node("Press Add", "Added"))))})
    page.locator("[name=rule]").select_option("depth")
    page.locator("[name='number.case_depth']").select_option("1")
    visitor.press("check")
    assert [item["title"] for item in items(tester, page)] == ["Cart"]
    page.get_by_role("link", name=visitor.says("reading_tab")).click()
    expect(page.locator("[name=rule]")).to_have_value("depth")
    page.locator("[name='number.case_depth']").select_option("2")
    visitor.press("check")
    assert [item["title"] for item in items(tester, page)] == ["Add an item"]
