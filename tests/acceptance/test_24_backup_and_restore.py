import zipfile
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from hub_crashing import lost, review_until_cut_off
from hub_forking import ForkedHub
from hub_knowledge import add_files
from hub_reviews import drafted, verifying
from hub_serving import Served
from hub_wheels import pack_wheel

from circle_hub_demo import connect
from circle_hub_pack_famx import samples

BUILD = {"product": "famx", "build": "Rel_FAMX_10_6_0_1"}


def seen(hub, run):
    shown = hub.history.show_run(hub.operator, run)
    del shown["receipt"]["url"]  # Each Hub has its own address.
    return shown, hub.history.report_file(hub.operator, run, "md").data


def test_a_backup_while_writing_restores_on_the_other_database(
    new_database, postgres, tmp_path, member_of
):
    first_url = new_database()
    other_url = None if first_url else postgres.new_database()
    file, acknowledged, done = tmp_path / "backup.zip", [], Event()
    with Served(tmp_path / "first", first_url, rate=0) as first:
        add_files(
            first.knowledge,
            *BUILD.values(),
            {"tree.xml": samples.command_tree([samples.TIMEOUT])},
        )
        first.install(pack_wheel(tmp_path, "kept"))
        settings = {"url": "http://192.0.2.1", "username": "u", "password": "${secret:word}"}
        first.resource_admin.add_resource(first.operator, "site", "agile", settings)
        first.secret_admin.set_secrets(first.operator, {"word": "not a real secret"})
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
                first.backups.back_up(first.operator, file)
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
        assert (lost(second.admin, before), second.versions("kept")) == ([], {"1.0": True})
        with connect(second.url, member.token, "m", {"Circle-Session-Id": "s"}) as agent:
            assert agent.nodes(run=review.run, query="3600")
            assert drafted(agent, **BUILD)["state"] == "completed"
