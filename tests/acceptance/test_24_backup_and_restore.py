import zipfile
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from hub_crashing import lost, review_until_cut_off
from hub_forking import ForkedHub
from hub_outside import import_files, versions
from hub_reviews import drafted, verifying
from hub_serving import Served
from hub_wheels import pack_wheel

from circle_hub_demo import connect
from circle_hub_pack_famx import samples

BUILD = {"product": "famx", "build": "Rel_FAMX_10_6_0_1"}


def seen(hub, run):
    shown = hub.command("run", "show", run)
    del shown["receipt"]["url"]  # Each Hub has its own address.
    return shown, hub.run("run", "report", run).stdout


def test_a_backup_while_writing_restores_on_the_other_database(
    new_database, postgres, tmp_path, member_of
):
    first_url = new_database()
    other_url = None if first_url else postgres.new_database()
    file, acknowledged, done = tmp_path / "backup.zip", [], Event()
    with Served(tmp_path / "first", first_url, rate=0) as first:
        import_files(
            first,
            *BUILD.values(),
            {"tree.xml": samples.command_tree([samples.TIMEOUT])},
        )
        first.command("pack", "install", pack_wheel(tmp_path, "kept"))
        settings = ("url=http://192.0.2.1", "username=u", "password=${secret:word}")
        first.command("resource", "add", "site", "--pack", "agile", *settings)
        first.command("secret", "set", "word", stdin="not a real secret")
        member = member_of(first)
        review = verifying(member.agent("other", "model-b"), drafted(member.agent(), **BUILD))
        review.complete(review.verification())
        with ThreadPoolExecutor(1) as pool:
            writing = pool.submit(
                review_until_cut_off, first.url, member.token, acknowledged, done.is_set
            )
            while len(acknowledged) < 3 and not writing.done():
                done.wait(0.01)
            before = list(acknowledged)
            try:
                first.command("backup", file)
            finally:
                done.set()
        writing.result()
        shown = seen(first, review.run)

    keys = [path.read_bytes() for path in first.data.glob("keys/*.key")]
    with zipfile.ZipFile(file) as archive:
        assert len(keys) == 2 and not any(
            key in archive.read(name) for key in keys for name in archive.namelist()
        )
    empty = ForkedHub(tmp_path / "second", {"CIRCLE_HUB_DATABASE_URL": other_url or ""})
    assert empty.command("restore", file)["secrets"] == ["word"]
    assert empty.run("restore", file).returncode == 2

    with Served(empty.data, other_url) as second:
        assert shown == seen(second, review.run)
        assert (lost(second, member.token, before), versions(second, "kept")) == ([], {"1.0": True})
        with connect(second.url, member.token, "m", {"Circle-Session-Id": "s"}) as agent:
            assert agent.nodes(run=review.run, query="3600")
            assert drafted(agent, **BUILD)["state"] == "completed"
