"""Damaged records, indexes, objects and keys are named, and never served, signed or backed up."""

import hashlib
import json
import shutil
import sqlite3
import tarfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from threading import Event

import pytest
from hub_crashing import review_until_cut_off
from hub_forking import ForkedHub
from hub_reviews import drafted, plain_map, verifying
from hub_serving import Member, Served
from hub_test_base import map_of_lines
from sqlalchemy import text

ENGLISH = {"CIRCLE_HUB_LANG": "en"}
REVIEWED = plain_map().encode()
DIGEST = hashlib.sha256(REVIEWED).hexdigest()


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A stopped Hub with a draft that was shared, and whose verification is a FAIL."""
    with Served(tmp_path_factory.mktemp("damage") / "data") as hub, ExitStack() as stack:
        member = Member(hub, stack)
        review = verifying(member.agent("verifying", "model-b"), drafted(member.agent()))
        review.complete(review.verification("FAIL"))
        hub.command("run", "share", review.run, Member(hub, stack).name)
    return hub.data, review.run


@pytest.fixture
def hub(original, tmp_path):
    return ForkedHub(shutil.copytree(original[0], tmp_path / "data"), ENGLISH)


@pytest.fixture
def run(original):
    return original[1]


def edit(hub, *statements):
    with closing(sqlite3.connect(hub.data / "hub.sqlite3")) as database, database:
        database.create_function("sha256", 1, lambda data: hashlib.sha256(data).hexdigest())
        for change in ("update", "delete"):
            database.execute(f"DROP TRIGGER IF EXISTS records_refuse_{change}")
        for statement in statements:
            assert database.execute(statement).rowcount, statement


def refusal(hub, *command):
    done = hub.run(*command)
    assert done.returncode == 1, done
    return done.stdout + done.stderr


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[-5] ^= 1
    path.write_bytes(data)


TO_PASS = (
    "UPDATE records SET canonical = CAST(replace(CAST(canonical AS TEXT), '\"FAIL\"', '\"PASS\"') "
    "AS BLOB) WHERE kind IN ('claim', 'validation_result')"
)


def test_a_changed_record_is_not_read(hub, run, tmp_path):
    assert "FAIL" in hub.run("run", "report", run).stdout
    edit(hub, TO_PASS)
    for command in (["report", run], ["show", run], ["export", run, "--output", tmp_path / "z"]):
        said = refusal(hub, "run", *command)
        assert "was changed" in said and "PASS" not in said


@pytest.mark.parametrize(
    ("statements", "cause"),
    [
        (
            [
                "UPDATE records SET canonical = CAST(replace(CAST(canonical AS TEXT), '\"FAIL\"', "
                "'\"PASS\"') AS BLOB) WHERE kind = 'validation_result'",
                "UPDATE records SET digest = sha256(canonical)",
                "UPDATE runs SET latest = (SELECT digest FROM records "
                "WHERE kind = 'validation_result' AND subject = runs.id)",
            ],
            "was changed",
        ),
        (["DELETE FROM records WHERE kind = 'submission'"], "was removed"),
        (["UPDATE records SET subject = 'hidden' WHERE kind = 'submission'"], "was changed"),
        (["UPDATE runs SET state = 'cancelled'"], "does not match its records"),
        (["DELETE FROM runs WHERE takes IS NULL"], "does not match its records"),
    ],
    ids=["new digest", "removed", "hidden", "index", "run left out"],
)
def test_only_what_was_sealed_is_signed(hub, run, tmp_path, statements, cause):
    edit(hub, *statements)
    assert cause in refusal(hub, "run", "export", run, "--output", tmp_path / "run.zip")
    assert not (tmp_path / "run.zip").exists()


def test_a_backup_replaces_only_a_backup(hub, tmp_path):
    (tmp_path / "cases.csv").write_text("Title,Steps\n")
    with zipfile.ZipFile(tmp_path / "cases.xlsx", "w") as book:
        book.writestr("xl/workbook.xml", "<workbook/>")
    for path in (tmp_path / "cases.csv", tmp_path / "cases.xlsx"):
        before, done = path.read_bytes(), hub.run("backup", path)
        assert done.returncode == 2 and path.read_bytes() == before
    assert [hub.run("backup", tmp_path / "hub.zip").returncode for _ in range(2)] == [0, 0]


def test_a_seal_never_goes_on_from_a_forged_one(hub, tmp_path):
    seal = json.loads((hub.data / "seal.json").read_text())
    (hub.data / "seal.json").write_text(json.dumps(seal | {"count": seal["count"] + 1}))
    assert "not signed by a trusted key" in refusal(hub, "backup", tmp_path / "hub.zip")


def test_verify_names_each_index_row_that_the_records_do_not_imply(hub, run):
    edit(
        hub,
        f"DELETE FROM runs WHERE id != '{run}'",
        "UPDATE runs SET outcome = replace(outcome, 'FAIL', 'PASS'), target = 'other'",
        f"INSERT INTO shares VALUES ('stranger', '{run}')",
        f"UPDATE sources SET origin = 'resource' WHERE digest = '{DIGEST}'",
        f"DELETE FROM reads WHERE run = '{run}'",
    )
    said = refusal(hub, "verify")
    for expected in (
        "runs lacks a row",
        f"the row {run} differs from the records in: target, outcome",
        f"shares has a row that no record implies: stranger {run}",
        f"{DIGEST} differs from the records in: origin",
        f"reads lacks a row that the records imply: {run}",
        "circle-hub rebuild",
    ):
        assert expected in said
    hub.command("rebuild")
    assert hub.command("verify")["ok"]


def test_the_indexes_raise_no_alarm_while_the_hub_writes(new_database, tmp_path, member_of):
    acknowledged, done = [], Event()
    with Served(tmp_path / "data", new_database(), rate=0) as hub, ThreadPoolExecutor(1) as pool:
        member = member_of(hub)
        for name in ("first.km", "second.km"):
            member.agent().upload(name, plain_map(3))
        with hub.store.write() as connection:  # As if the two had committed the other way.
            connection.execute(text("UPDATE sources SET name = 'first.km'"))
        given = (hub.url, member.token, acknowledged, done.is_set)
        writing = pool.submit(review_until_cut_off, *given)
        try:
            while len(acknowledged) < 10 and not writing.done():
                assert hub.command("verify")["ok"]
        finally:
            done.set()
        writing.result()
        with hub.store.write() as connection:
            connection.execute(text("UPDATE runs SET owner = 'stranger'"))
        assert "in: owner" in refusal(hub, "verify")


def test_verify_reads_the_objects_of_the_test_bases_index(hub, tmp_path):
    (tmp_path / "base.km").write_text(map_of_lines({"One": ["slb timeout 1"]}))
    before = set(hub.data.glob("objects/*/*"))
    hub.command("knowledge", "index", tmp_path / "base.km", "--product", "famx")
    (listing,) = (
        path
        for path in set(hub.data.glob("objects/*/*")) - before
        if b'"layers"' in path.read_bytes()
    )
    layer = next(iter(json.loads(listing.read_bytes())["layers"].values()))["digest"]
    flip_a_byte(next(hub.data.glob(f"objects/*/{layer}*")))
    assert layer in refusal(hub, "verify")


def test_a_damaged_object_fails_the_backup_until_it_is_uploaded_again(hub, tmp_path):
    hub.command("backup", file := tmp_path / "hub.zip")
    good = file.read_bytes()
    flip_a_byte(next(hub.data.glob(f"objects/*/{DIGEST}")))
    assert DIGEST in refusal(hub, "backup", file)
    assert file.read_bytes() == good
    assert DIGEST in refusal(hub, "backup", tmp_path / "rest.zip", "--even-damaged")
    assert zipfile.is_zipfile(tmp_path / "rest.zip")

    (tmp_path / "again.km").write_bytes(REVIEWED)
    hub.run("check", tmp_path / "again.km")
    hub.command("backup", file)
    assert ForkedHub(tmp_path / "restored").command("restore", file)["ok"]


def test_a_failed_scheduled_backup_rotates_nothing_out_and_fails_doctor(hub):
    (hub.data / "backups").mkdir()
    hub.command("backup", good := hub.data / "backups" / "circle-hub-20200101T000000.0Z.zip")
    flip_a_byte(next(hub.data.glob(f"objects/*/{DIGEST}")))
    hub.command("schedule", "set", "backup", "1s")
    hub.environment["CIRCLE_HUB_BACKUPS_KEPT"] = "1"
    deadline = time.monotonic() + 60
    with hub:
        while good.exists() and "No backup was written" not in hub.run("schedule", "list").stdout:
            assert time.monotonic() < deadline
    assert list(hub.data.glob("backups/*.zip")) == [good]
    assert "scheduled backup failed" in refusal(hub, "doctor")


def test_a_backup_does_not_overwrite_the_database(hub):
    assert hub.run("backup", hub.data / "hub.sqlite3").returncode == 2
    assert hub.command("verify")["ok"]


def released(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "releases" / "1.0.0.tar.xz") as archive:
        archive.extractall(tmp_path / "released", filter="tar")
    return ForkedHub(tmp_path / "released" / "data", ENGLISH)


@pytest.mark.parametrize("is_public_key_known", [True, False])
def test_lost_keys_are_replaced_only_when_an_admin_says_so(hub, tmp_path, is_public_key_known):
    hub = hub if is_public_key_known else released(tmp_path)
    shutil.rmtree(hub.data / "keys")
    for command in (["key", "show"], ["backup", tmp_path / "hub.zip"], ["doctor"]):
        said = refusal(hub, *command)
        assert "signing.key is missing" in said
    assert "signing.key is missing" in refusal(hub, "serve", "--port", "0")
    assert not list(hub.data.glob("keys/*"))

    confirmed = {"CIRCLE_HUB_LOST_KEYS": said.partition("LOST_KEYS=")[2][:12]}
    said = ForkedHub(hub.data, ENGLISH | confirmed).run("doctor").stdout
    assert "signing.key" not in said
    assert ("The secret login can't be decrypted" in said) == (not is_public_key_known)
    hub.command("backup", tmp_path / "hub.zip")
    assert ForkedHub(tmp_path / "restored").command("restore", tmp_path / "hub.zip")["ok"]


def test_a_restored_hub_has_sound_indexes_and_trusts_its_own_bundles(hub, run, tmp_path):
    hub.command("run", "export", run, "--output", bundle := tmp_path / "run.zip")
    edit(hub, "DELETE FROM runs")
    hub.command("backup", tmp_path / "hub.zip")
    restored = ForkedHub(tmp_path / "restored")
    restored.command("restore", tmp_path / "hub.zip")
    assert restored.command("run", "show", run)
    assert restored.command("verify", bundle)["ok"]
    assert "not signed by this key" in refusal(released(tmp_path), "verify", bundle)
