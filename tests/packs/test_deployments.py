import hashlib
import random
import shutil
from contextlib import closing, suppress

import pytest
from hub_wheels import pack_wheel, wheel

from circle_hub.hub import Hub
from circle_hub.packs import read_deployment
from circle_hub.records import pointers
from circle_hub.settings import Settings
from circle_hub.tools import Channel
from circle_hub_contracts import HubError


def install(hub, path, owner=None):
    return hub.pack_admin.install(hub.local_caller(), str(path), [path.parent], owner)


def freeze(hub, wheels=None):
    return hub.pack_deployments.freeze(hub.local_caller(), wheels).toml()


def sync(hub, text, *folders, dry_run=False):
    wanted = read_deployment(text.encode())
    changes = hub.pack_deployments.sync(hub.local_caller(), wanted, folders, dry_run)
    return [(each["name"], each["action"]) for each in changes]


def needing_words(folder, name, version):
    wheel(folder, "words", version, {"words.py": f"# {folder.name}"})
    return pack_wheel(folder, name, requires=["words"])


@pytest.fixture(scope="module")
def frozen(tmp_path_factory):
    """The file and the wheels of a Hub whose two packs need other bytes under one file name."""
    root = tmp_path_factory.mktemp("frozen")
    with closing(Hub(Settings(data=root / "data"))) as hub:
        for name in ("alpha", "beta"):
            install(hub, needing_words(root / name, name, "1"))
            shutil.rmtree(root / name)
        hub.pack_admin.configure(hub.local_caller(), "case-review", {"case_rule": "leaves"})
        hub.pack_admin.configure(hub.local_caller(), "famx", {"sync.resources": "存档"})
        return freeze(hub, root / "wheels"), root / "wheels"


@pytest.fixture
def hub(tmp_path):
    with closing(Hub(Settings(data=tmp_path / "data", lang="en"))) as opened:
        yield opened


def test_a_sync_from_a_folder_makes_another_hub_match(frozen, hub, tmp_path):
    text, wheels = frozen
    assert all(hashlib.sha256(p.read_bytes()).hexdigest() in text for p in wheels.rglob("*.whl"))
    install(hub, needing_words(tmp_path / "floated", "alpha", "2"))
    install(hub, pack_wheel(tmp_path, "extra"))
    install(hub, pack_wheel(tmp_path, "mine"), owner="operator")
    before = freeze(hub)
    differences = [
        ("alpha", "replace"),
        ("beta", "install"),
        ("case-review", "configure"),
        ("extra", "remove"),
        ("famx", "configure"),
    ]
    assert sync(hub, text, dry_run=True) == differences and freeze(hub) == before
    assert sync(hub, text, wheels) == differences and freeze(hub) == text
    assert (hub.packs.named("alpha").files.folder / "words.py").read_text() == "# alpha"
    assert hub.knowledge.settings("famx") == {"sync.resources": "存档"} and hub.packs.named("mine")
    assert sync(hub, text) == []
    install(hub, pack_wheel(tmp_path, "beta", "1.1"))
    assert sync(hub, text) == [("beta", "activate")] and freeze(hub) == text


def test_a_sync_that_fails_anywhere_changes_nothing(frozen, hub, tmp_path):
    def call(tool, **arguments):
        return hub.tools.call(tool, arguments | {"session": "s"}, Channel(hub.local_caller())).body

    text, wheels = frozen
    install(hub, pack_wheel(tmp_path, "extra"))
    before = freeze(hub)
    swapped = shutil.copytree(wheels, tmp_path / "swapped")
    pack_wheel(swapped, "beta", "1.0", ("Comment on each line", "Other words"))
    review_digest = hub.packs.named("case-review").digest
    for edited, folders, cause in (
        (text, [swapped], "other bytes"),
        (text, [], "can't be taken from"),
        (text.replace('"leaves"', '"colour"'), [wheels], "INVALID_ARGUMENT"),
        (text.replace("packs.alpha", "packs.gamma"), [wheels], "alpha 1.0 ≠ gamma 1.0"),
        (text.replace(review_digest, "0" * 64), [wheels], "beside the Hub differ"),
    ):
        with pytest.raises(HubError, match=cause):
            sync(hub, edited, *folders)
        assert freeze(hub) == before
    call(
        "start_run", task="extra.review", target=call("upload_file", name="a.txt", text="a")["ref"]
    )
    with pytest.raises(HubError, match="Unfinished runs use extra"):
        sync(hub, text, wheels)
    assert freeze(hub) == before


def test_the_file_is_read_as_editors_and_shells_save_it(frozen):
    text = frozen[0]
    for saved in (text.encode("utf-16"), text.replace("\n", "\r\n").encode("utf-8-sig")):
        assert read_deployment(saved).toml() == text
    for wrong in (
        "",
        "format = 1",
        text.replace("format = 1", "format = 2"),
        text.replace("defaults", "default"),
        text.replace('file = "words', 'file = "../words'),
        text.replace('file = "circle', 'file = "/circle'),
        " " * 5_000_000,
    ):
        with pytest.raises(HubError, match="not a valid deployment file"):
            read_deployment(wrong.encode())


def test_a_damaged_file_is_read_or_refused(frozen):
    chance, data, refused = random.Random(1), frozen[0].encode(), 0
    for _ in range(200):
        at = chance.randrange(len(data))
        refused += 1
        with suppress(HubError):
            read_deployment(data[:at] + chance.randbytes(1) + data[at + chance.randrange(9) :])
            refused -= 1
    assert 100 < refused < 200


def test_a_pack_whose_wheels_were_not_kept_is_frozen_after_one_more_install(hub, tmp_path):
    path = pack_wheel(tmp_path, "early")
    install(hub, path)
    with hub.store.write() as connection:  # As release 1.0.0 left it.
        pack_entry = pointers.get(connection, "pack/early")
        del pack_entry["versions"]["1.0"]["wheels"], pack_entry["index"]
        pointers.put(connection, "pack/early", pack_entry)
    with pytest.raises(HubError, match="before the Hub kept wheels"):
        freeze(hub)
    install(hub, path)
    assert hashlib.sha256(path.read_bytes()).hexdigest() in freeze(hub)
