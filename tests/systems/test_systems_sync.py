import subprocess
import sys
import threading
from collections import Counter

import pytest
from hub_reviews import plain_map
from hub_systems import Admin, webdav, write_files

from circle_hub_contracts import HubError
from circle_hub_demo import ScratchHub
from circle_hub_demo.simulators import BuildSite, Listing, SiteBuild, invented_site
from circle_hub_pack_famx import samples

COMMANDS = samples.invent(seed=3, count=20)
FILES = {
    "cli/rel_famx_10_6/cli_cn/cli_cn.md": "# 手册\n\n## slb timeout\n\n最长 3600 秒。\n",
    "app/rel_famx_10_6/app_cn/app_cn.md": "# 应用手册\n",
    "spec/负载 均衡/连接 老化.md": "# 连接老化\n\n空闲连接每秒扫描一次。\n",
    "product/10.7/新 功能.md": "# 新功能\n",
    "product/empty.md": "",
    "qa/策略.md": "# 策略\n",
}


def tree_of(build):
    """Each has a command that is named for it."""
    return samples.command_tree([*COMMANDS, samples.Sample(("zz", build.lower()), ((),), "Own")])


def expected_statuses(listings):
    """From what was planted on the site, not from its pages."""
    builds = {
        b.name: b
        for each in listings
        if each.page.count("_") == 3 and "-" not in each.page
        for b in each.builds
    }
    bases = {each.based_on for each in builds.values() if each.is_released}

    def status(build):
        if not build.is_released and build.name not in bases:
            return "skipped"
        tree = builds[build.based_on].tree if build.based_on else build.tree
        good = "alias" if build.based_on else "produced"
        return {"good": good, "dead": "failed", "broken": "failed", None: "skipped"}[tree]

    return {name: status(build) for name, build in builds.items()}


def statuses(report):
    return {each["build"]: each["status"] for each in report["builds"]}


def trees_asked(site):
    return Counter(each.path.rpartition("-")[2][:-4] for each in site.requests("command_tree"))


@pytest.fixture(scope="module")
def synced(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sync")
    with (
        BuildSite(invented_site(builds=200, released=5), tree_of) as site,
        webdav(write_files(folder / "dav", FILES)) as (url, dav_log),
        Admin(folder / "data") as admin,
    ):
        admin.add("builds", "build-site", url=site.url)
        admin.add("manuals", "manual-store", url=url)
        yield admin, site, admin.syncing.sync(admin.caller, "famy"), dav_log


def test_a_sync_of_the_whole_site_reports_every_build_rightly(synced):
    admin, site, report, _ = synced
    assert len(site.listings) == 87
    assert statuses(report) == expected_statuses(site.listings)
    assert min(report["counts"].values()) > 10
    reasons = {each["build"]: each["reason"] for each in report["builds"]}
    assert "404" in reasons["Rel_FAMX_10_6_0_40"] and "truncated" in reasons["Rel_FAMX_10_6_0_80"]
    gaps = "\n".join(report["gaps"])
    assert all(words in gaps for words in ("rel_famx_7_0.html", "empty.md", "lines 8.6, 9.0"))
    assert site.requests("image") == site.requests("bank") == site.requests("arm") == []
    assert (
        admin.syncing.last_sync(admin.caller, "famx")["counts"]["alias"]
        == report["counts"]["alias"]
    )


def test_an_alias_locks_its_bases_root_and_a_build_with_a_tree_its_own(synced):
    known = synced[0].knowledge
    for name, tree in (
        ("Rel_FAMY_10_6_0_160", "Rel_FAMX_10_6_0_120"),
        ("Rel_FAMX_10_6_0_160", "Rel_FAMX_10_6_0_160"),
        ("Rel_FAMY_10_6_0_122", "Rel_FAMX_10_6_0_41"),
        ("Rel_FAMY_10_7_0_160", "Rel_FAMY_10_7_0_160"),
        ("10.6", "Rel_FAMX_10_6_0_200"),
    ):
        lock = known.lock("famx", name)
        assert lock.root == known.lock("famx", tree).root
        assert known.resolve(lock, [f"zz {tree.lower()}"])[0].status == "valid"
    with pytest.raises(HubError, match="BUILD_UNKNOWN"):
        known.lock("famx", "Rel_FAMY_10_6_0_200")


def test_a_review_gets_its_lines_manuals_and_design_documents(synced):
    admin = synced[0]
    target = admin.call("upload_file", name="a.km", text=plain_map(1))["ref"]

    def evidence(build):
        run = admin.review(target, product="famx", build=build)
        titles = {(s["group"], s["title"]) for s in run["sources"] if s["title"].endswith(".md")}
        return run, titles, {gap["group"] for gap in run["evidence_gaps"]} & {"manual", "design"}

    design = ("design", "spec/负载 均衡/连接 老化.md")
    run, titles, gaps = evidence("Rel_FAMY_10_6_0_160")
    assert (titles, gaps) == ({("manual", "cli_cn.md"), ("manual", "app_cn.md"), design}, set())
    assert "每秒扫描" in admin.call("get_nodes", run=run["run"], query="扫描")["nodes"][0]["text"]
    assert evidence("10.7")[1:] == ({design, ("design", "product/10.7/新 功能.md")}, {"manual"})


def test_a_second_sync_fetches_no_tree_and_no_document(synced):
    admin, site, first, dav_log = synced
    site.log.clear()
    dav_log.clear()
    second = admin.syncing.sync(admin.caller, "famx")
    assert statuses(second) == {
        b: s.replace("produced", "skipped") for b, s in statuses(first).items()
    }
    dead = {b.name for each in site.listings for b in each.builds if b.tree == "dead"}
    assert set(trees_asked(site)) == dead
    assert {method for method, _ in dav_log} == {"PROPFIND"}


def test_a_sync_that_is_killed_halfway_resumes(tmp_path, new_database):
    listings = [each for each in invented_site(40, 5) if "_10_6" in each.page]
    hub, reached, killed = ScratchHub(tmp_path / "data"), threading.Event(), threading.Event()
    url, last = new_database(), "Rel_FAMX_10_6_0_32"

    def hold(_request):
        reached.set()
        killed.wait(60)

    with BuildSite(listings, tree_of) as site, Admin(hub.data, url) as admin:
        admin.add("builds", "build-site", url=site.url)
        site.overrides[f"/32/command_tree-{last}.xml"] = hold
        command = [sys.executable, "-m", "circle_hub", "knowledge", "sync", "--product", "famx"]
        environment = hub.environment | {"CIRCLE_HUB_DATABASE_URL": url or ""}
        with subprocess.Popen(command, env=environment) as process:
            assert reached.wait(60)
            process.kill()
        killed.set()
        had = {each.build for each in admin.knowledge.builds("famx")}
        assert had == {"Rel_FAMX_10_6_0_9", "Rel_FAMX_10_6_0_24"}
        resumed = statuses(admin.syncing.sync(admin.caller, "famx"))
    assert resumed == expected_statuses(listings) | dict.fromkeys(had, "skipped")
    twice = {name for name, count in trees_asked(site).items() if count > 1}
    assert twice == {last, "Rel_FAMX_10_6_0_8"}  # The one under way, and the dead link.


def test_later_syncs_follow_the_site_and_the_manuals(tmp_path):
    old, base, broken = (SiteBuild(f"Rel_FAMX_10_6_0_{n}") for n in (5, 9, 3))
    base.is_released, broken.tree = False, "broken"
    alias = SiteBuild("Rel_FAMY_10_6_0_1", tree=None, based_on=base.name)
    branch = Listing("rel_famx-arm_10_5.html", [SiteBuild("Rel_FAMX-arm_10_5_0_1")])
    listings = [Listing("rel_famx_10_6.html", [old, base, broken, alias]), branch]
    with BuildSite(listings, tree_of) as site, Admin(tmp_path / "data") as admin:

        def produced(**options):
            found = statuses(admin.syncing.sync(admin.caller, "famx", **options))
            return {name for name in found if found[name] == "produced"}

        known = admin.knowledge
        assert "no build-site resource" in admin.syncing.sync(admin.caller, "famx")["gaps"][0]
        admin.add("builds", "build-site", url=site.url)
        assert produced() == {old.name, base.name}
        assert known.lock("famx", "10.6").build == old.name
        base.is_released, broken.tree = True, "good"
        assert produced() == set()
        assert known.lock("famx", "10.6").build == base.name
        assert produced(refetch=True) == {broken.name}
        admin.knowledge_admin.configure(admin.caller, "famx", {"sync.branches": "*-arm_*"})
        assert produced() == {branch.builds[0].name}
        manual = "cli/rel_famx_10_6/cli_cn/cli_cn.md"
        admin.add("repo", "folder", path=write_files(tmp_path / "repo", {manual: "# One\n"}))
        assert produced() == {old.name, base.name, broken.name}
        write_files(tmp_path / "repo", {manual: "# Second\n"})
        assert len(produced()) == 3
        (held,) = known.manuals(known.lock("famx", alias.name).root)
        assert held.open().document.prose.text == "# Second\n"
        assert trees_asked(site)[old.name] == 1
