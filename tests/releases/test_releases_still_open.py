"""What each release stored opens, whole: in place on either database, and from its backup."""

import json
import shutil
import sqlite3
import tarfile
from contextlib import closing, redirect_stdout
from io import StringIO
from pathlib import Path

import pytest
from hub_databases import comparable
from sqlalchemy import MetaData, insert, select, text

from circle_hub.admin import verify_bundle
from circle_hub.cli import main
from circle_hub.hub import Hub, restore_hub
from circle_hub.records import Database, migrate, revision_of
from circle_hub.settings import Settings
from circle_hub.tools import Channel
from circle_hub_contracts import Language

RELEASES = sorted(Path(__file__).parent.glob("*.tar.xz"))
WORDING = {"next", "next_call", "url", "fix"}
"""Made anew for each answer, and free to change."""


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def stored(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="tar")
    return tmp_path


def lost(then, now, at=""):
    """Where an answer lacks or changes what it had. It may have gained fields."""
    if isinstance(then, dict) and isinstance(now, dict):
        kept = then.keys() - WORDING
        return [each for key in kept for each in lost(then[key], now.get(key, ...), f"{at}/{key}")]
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [
            each
            for n, pair in enumerate(zip(then, now, strict=True))
            for each in lost(*pair, f"{at}/{n}")
        ]
    return [] if then == now else [at]


def copy_unmigrated(data, database_url):
    """The same rows in PostgreSQL, at the format that their release had."""
    old, new = (
        Database(Settings(data=data)),
        Database(Settings(data=data, database_url=database_url)),
    )
    with closing(old), closing(new), old.read() as source:
        migrate(new, revision_of(source))
        with new.write() as target:
            (tables := MetaData()).reflect(target)
            for name, table in tables.tables.items():
                rows = (
                    source.execute(select(table)).mappings().all() if name not in NOT_COPIED else []
                )
                if rows:
                    target.execute(insert(table), [*map(dict, rows)])
            target.execute(text("SELECT setval('records_seq_seq', max(seq)) FROM records"))


NOT_COPIED = ("alembic_version", "passages", "indexed_documents")


def corrected(known):
    """1.0.0 went on counting a fault in the run in which it was waived."""
    waived_in = "run_01maq2yswn9xkkhmvwxqasy3pb"
    for words, then in known["commands"]:
        if words == ["run", "show", waived_in]:
            then["receipt"]["requirements"][0] |= {"satisfied": 3, "violated": 0}
    for arguments, then in known["nodes"]:
        if arguments == {"run": waived_in, "view": "states"}:
            then[2]["requirements"]["literal"] = "satisfied"
    return known


def require_what_was_known(settings, stored, monkeypatch):
    known = corrected(json.loads((stored / "known.json").read_text()))
    monkeypatch.setenv("CIRCLE_HUB_DATABASE_URL", settings.database_url or "")
    for words, then in known["commands"]:
        monkeypatch.setattr(
            "sys.argv",
            ["circle-hub", "--data", str(settings.data), "--lang", "en", *words, "--json"],
        )
        with redirect_stdout(printed := Printed()), pytest.raises(SystemExit) as ended:
            main()
        assert not ended.value.code and lost(then, json.loads(printed.getvalue())) == [], words
    with closing(Hub(settings)) as hub:
        caller = hub.local_caller(known["user"])
        assert hub.accounts.holder(known["token"])[0] == caller.user
        for arguments, then in known["nodes"]:
            now = hub.tools.call("get_nodes", arguments, Channel(caller)).body
            assert lost(then, now["nodes"]) == [], arguments
        runs = {arguments["run"] for arguments, _ in known["nodes"]}
        reports = [hub.history.report_file(caller, run, "md").data.decode() for run in runs]
        assert any("from 1 to 3600 seconds" in each for each in reports)
        # A run that was open goes on, on the pack that the admin had installed.
        ending = {"run": known["open"], "result": {"comments": []}, "model": "m"}
        assert hub.tools.call("submit_result", ending, Channel(caller)).body["state"] == "completed"
        assert hub.integrity.verify_records(hub.local_caller())["ok"]


class Printed(StringIO):
    """Commands print bytes."""

    def write(self, data):
        return super().write(data.decode() if isinstance(data, bytes) else data)


def test_there_is_a_release_and_a_loss_would_be_seen():
    assert RELEASES
    assert lost({"a": [1, {"b": 2}], "next": 1}, {"a": [1, {"b": 2, "c": 3}]}) == []
    assert sorted(lost({"a": [1, {"b": 2}], "d": None}, {"a": [1, {"b": 3}]})) == ["/a/1/b", "/d"]


def test_the_data_directory_opens(stored, new_database, monkeypatch):
    settings = Settings(data=stored / "data", database_url=new_database(), lang="en")
    if settings.database_url:
        copy_unmigrated(settings.data, settings.database_url)
    require_what_was_known(settings, stored, monkeypatch)
    with closing(Hub(settings)) as hub:
        vault, key = hub.connectors.vault, hub.integrity.public_key()
        assert vault.reveal(vault.get("login"), "agile", "http://192.0.2.8") == "fixture-pass-3306"
    assert verify_bundle(stored / "run.zip", key.encode(), Language.EN)["ok"]


def test_the_backup_restores(stored, monkeypatch):
    settings = Settings(data=stored / "restored", lang="en")
    restore_hub(settings, stored / "backup.zip")
    with closing(Hub(settings)) as hub:
        (resource,) = hub.resource_admin.list_resources(hub.local_caller())
        assert resource["status"] == "misconfigured"
    # A backup has no key, so its secrets open only once the vault's key is back.
    shutil.copy(stored / "data" / "keys" / "vault.key", settings.data / "keys")
    require_what_was_known(settings, stored, monkeypatch)


def test_the_indexes_follow_from_its_records_unless_one_was_changed(stored, monkeypatch):
    def rows(*statements):
        with closing(sqlite3.connect(stored / "data" / "hub.sqlite3")) as database, database:
            return [comparable(database.execute(each)) for each in statements]

    def rebuild():
        monkeypatch.setattr("sys.argv", ["circle-hub", "--data", str(stored / "data"), "rebuild"])
        with redirect_stdout(Printed()), pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code

    names = ("sources", "runs", "shares", "reads")
    listings = [f"SELECT * FROM {name}" for name in names]
    before = rows(*listings)
    rows(*(f"DELETE FROM {name}" for name in names))
    assert not rebuild() and all(before) and rows(*listings) == before

    rows("DROP TRIGGER records_refuse_update")
    rows("UPDATE records SET canonical = x'00' WHERE kind = 'validation_result'")
    assert rebuild() and rows(*listings) == before
