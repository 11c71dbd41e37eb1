"""`verify` misses no object, whoever names it."""

from hub_knowledge import add_files
from hub_reviews import plain_map
from hub_test_base import Base, map_of_lines

from circle_hub import proof
from circle_hub.knowledge.sync_report import SyncReport, keep_report
from circle_hub.records import Provenance
from circle_hub.tools import Channel
from circle_hub_pack_famx import samples


def test_the_loss_of_any_one_object_is_found(tmp_path):
    base = Base(tmp_path / "data")
    store, channel = base.store, Channel(base.caller)
    files = {"tree.xml": samples.command_tree([samples.TIMEOUT]), "cli_cn.md": "# Manual\n\nText."}
    add_files(base.knowledge, "famx", "Rel_FAMX_10_6_0_1", files)
    for line in ("slb timeout 1", "slb timeout 2"):  # The first is then named by no pointer.
        (tmp_path / "a.km").write_text(map_of_lines({"One": [line]}))
        assert base.index("famx", tmp_path / "a.km")[0]["entries"] == 1
    base.run("traceability.matrix", "famx", "Rel_FAMX_10_6_0_1")
    ref = base.hub.tools.call("upload_file", {"name": "b.km", "text": plain_map()}, channel).body[
        "ref"
    ]
    assert base.hub.tools.call("get_nodes", {"ref": ref}, channel).body["nodes"]
    report = SyncReport(product="famx", started_at="", ended_at="", builds=(), gaps=())
    keep_report(store, report, Provenance())
    proof.seal(store)
    base.hub.close()
    assert proof.verify(store).problems == ()

    paths, said = list(store.settings.data.glob("objects/*/*")), {}
    for path in paths:
        path.rename(tmp_path / "aside")
        problems = proof.verify(store).problems
        said[path.stem] = problems[0].message.en if problems else ""
        (tmp_path / "aside").rename(path)
    store.close()
    assert len(paths) > 15
    assert [store.objects.get(d)[:200] for d, message in said.items() if not message] == []
    assert any(message.startswith("The pointer parsed/") for message in said.values())
