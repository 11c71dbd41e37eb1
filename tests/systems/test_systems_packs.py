import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from hub_reviews import case, mind_map, module, plain_map
from hub_systems import webdav, write_files

from circle_hub_contracts import HubError
from circle_hub_demo.simulators import Response, Simulator

DESIGN = "spec/负载 均衡/超时 #1 100%.md"


def groups(run, field="sources"):
    return [each["group"] for each in run[field]]


def test_a_review_fetches_the_map_and_the_defect_in_its_title(admin, platform):
    admin.connect(platform)
    run = admin.review()
    assert run["item_count"] == 2 and "defect" not in groups(run, "evidence_gaps")
    assert [(s["group"], s["role"], s["origin"]) for s in run["sources"]] == [
        ("target", "subject", "resource"),
        ("defect", "expected", "resource"),
    ]
    quote = "Open connections & sessions are dropped."
    (match,) = admin.call("resolve_reference", run=run["run"], quote=quote)["matches"]
    assert match["ref"].startswith(run["sources"][1]["ref"])
    again = admin.review(sources=[{"ref": "plm:bug:900123", "group": "defect"}])
    assert again["sources"] == run["sources"]


def test_a_requirement_is_bound_too_and_an_id_that_cant_be_had_is_a_gap(admin, platform):
    admin.connect(platform)
    platform.add_ticket("story", 900456, "Keepalive", "<p>Probes reset the timer.</p>")
    platform.add_document(4712, mind_map(module(1, case(1)), title="900456-保活"))
    run = admin.review("agile:mindmap:4712", parameters={"linked_ids": ["777"]})
    assert run["sources"][1]["title"] == "900456 Keepalive"
    (gap,) = (each for each in run["evidence_gaps"] if each["group"] == "defect")
    assert "777" in gap["reason"] and "900456" not in gap["reason"]


def test_a_defect_is_not_taken_for_the_requirement_with_its_number(admin, platform):
    admin.connect(platform)
    platform.add_ticket("story", 900123, "Another matter", "<p>Unrelated.</p>")
    platform.add_document(4712, mind_map(module(1, case(1)), title="需求 900123"))
    assert admin.review("agile:mindmap:4712")["sources"][1]["title"] == "900123 Another matter"
    assert "drops connections" in admin.review()["sources"][1]["title"]
    platform.overrides["/plmquery/bug/detail/"] = lambda _: Response(b"<html>")
    assert groups(admin.review()) == ["target"]


def test_a_system_that_is_down_leaves_a_gap_and_not_its_reason(admin, platform):
    admin.connect(platform)
    platform.overrides["/plmquery/bug/detail/"] = lambda _: Response(status=403)
    run = admin.review()
    assert run["errors"] == [] and groups(run) == ["target"]
    (gap,) = (each for each in run["evidence_gaps"] if each["group"] == "defect")
    assert gap["reason"] == "The target names 900123, which could not be read."


def test_a_defect_as_the_target_offers_the_documents_that_carry_its_id(admin, platform):
    admin.connect(platform)
    for number, title in ((4712, "900123-回归"), (4713, "19001234 other")):
        platform.add_document(number, mind_map(title=title))
    (error,) = admin.review("plm:bug:900123")["errors"]
    assert error["code"] == "TARGET_REQUIRED"
    assert [f"agile:mindmap:{n} " in error["fix"] for n in (4711, 4712, 4713)] == [
        True,
        True,
        False,
    ]
    assert admin.review("plm:bug:12")["errors"][0]["code"] == "TARGET_REQUIRED"


def test_a_tree_gives_every_leaf_with_its_id_and_path(admin, platform):
    def walk(nodes, path):
        for node in nodes:
            here = (*path, node["label"])
            yield from walk(node["children"], here) if node["children"] else [(node["id"], here)]

    admin.connect(platform)
    ref = admin.call("resolve_reference", ref="agile:tree:23")["matches"][0]["ref"]
    fetched = admin.fetch("agile:tree:23")
    outline = admin.packs.parse(None, fetched.name, fetched.data).document.outline
    found = [
        (marks["document"], tuple(outline.texts[n] for n in (*outline.ancestors(node), node)))
        for node, marks in outline.attributes.items()
    ]
    expected = [(f"agile:mindmap:{n}", path) for n, path in walk(platform.trees[23], ["FAMY"])]
    assert found == expected and len(found) > 3_000 and ref.startswith("src:")
    assert admin.review(found[-1][0])["title"] == found[-1][1][-1]


def test_the_roots_are_paged_by_their_total(admin, platform):
    admin.connect(platform)
    assert [each.id for each in admin.fetch("agile:roots").listed] == [
        f"tree:{n}" for n in range(1, 24)
    ]
    assert [json.loads(each.body)["page"] for each in platform.requests("root_node")] == [1, 2, 3]


def test_ids_and_dates_come_out_in_one_spelling(admin, platform):
    admin.connect(platform)
    for number in (30, 31, 32):
        platform.add_ticket("bug", number, "Title", "<p># not a heading</p>")
        text = admin.fetch(f"plm:bug:{number}").data.decode()
        assert text.startswith(f"# {number} Title\n") and "\n# not" not in text
        assert "- openedDate: 2026-06-05 09:30:00\n" in text
    builds = json.loads(admin.fetch("plm:builds:1").data)
    assert [each["id"] for each in builds] == [str(n) for n in range(1, 1_101)]


def test_a_page_is_read_by_the_order_of_its_texts_and_links(admin):
    page = b"<font color=red>\xa9 one" * 3_000 + b"<br>two<a href=1/a.xml>A</a> three <td>four"
    with Simulator() as site:
        site.overrides["/b/p.html"] = lambda _: Response(page)
        admin.add("builds", "build-site", url=f"{site.url}/b")
        link, rest = admin.fetch("builds:p.html").listed
    assert (link.id, link.title, link.text) == ("1/a.xml", "A", "© one" * 3_000 + " two")
    assert (rest.id, rest.text) == ("", "three four")


def test_the_manual_store_lists_and_reads_chinese_names_on_a_real_server(admin, tmp_path):
    write_files(tmp_path, {DESIGN: "# 超时\n\n默认 300 秒。\n", "private/a.md": "x"})
    with webdav(tmp_path) as (url, log):
        admin.add("manuals", "manual-store", url=url)
        assert admin.tried("manuals")["status"] == "ok"
        (folder,) = admin.fetch("manuals:spec/").listed
        (file,) = admin.fetch(f"manuals:{folder.id}").listed
        assert (folder.id, file.id) == ("spec/负载 均衡/", DESIGN) and file.version
        assert (
            "默认 300 秒"
            in admin.call("resolve_reference", ref=f"manuals:/{DESIGN}")["matches"][0]["text"]
        )
        for outside in ("private/a.md", "spec/../private/a.md"):
            with pytest.raises(HubError, match="ROUTE_REFUSED"):
                admin.fetch(f"manuals:{outside}")
        assert not [path for _, path in log if "private" in path]


def test_openkm_takes_one_401_as_a_failed_login_and_stays_below_its_root(admin, tmp_path):
    write_files(tmp_path, {"okm:root/docs/a.md": "# A\n", "other/b.md": "# B\n"})
    with webdav(tmp_path, {"tester": "right"}) as (url, log), ThreadPoolExecutor(20) as pool:
        admin.add("openkm", url=url, root="/okm:root/", secret="wrong")
        tried = list(pool.map(lambda _: admin.tried("openkm")["status"], range(20)))
        assert set(tried) == {"login_refused"} and len(log) == 1
        admin.enter("openkm", "right")
        assert admin.fetch("openkm:docs/a.md").data == b"# A\n"
        with pytest.raises(HubError, match="ROUTE_REFUSED"):
            admin.fetch("openkm:../other/b.md")


def test_a_folder_serves_its_files_and_has_no_way_out(admin, tmp_path):
    root = write_files(tmp_path / "git", {"cases/a.km": plain_map(3), ".git/config": "x"})
    outside = write_files(tmp_path, {"git-other/secret.md": "x"}) / "git-other"
    (root / "out").symlink_to(outside)
    (root / "out.md").symlink_to(outside / "secret.md")
    os.mkfifo(root / "pipe.md")
    admin.add("repo", "folder", path=root)
    assert admin.review("repo:cases/a.km")["item_count"] == 3
    assert [each.id for each in admin.fetch("repo:/").listed] == ["cases/"]
    assert admin.fetch("repo:pipe.md").data == b""
    for way in ("../git-other/secret.md", "out/secret.md", "out.md", "out/", ".git/config", "../"):
        with pytest.raises(HubError, match="ROUTE_REFUSED"):
            admin.fetch(f"repo:{way}")
    data = admin.hub.settings.data
    admin.resource_admin.change_resource(admin.caller, "repo", {"path": str(data.parent)})
    with pytest.raises(HubError, match="ROUTE_REFUSED"):
        admin.fetch(f"repo:{data.name}/hub.sqlite3")
