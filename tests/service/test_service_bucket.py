"""The object store's settings and failures, and moving a Hub into it and out of it."""

import os
import socket
import subprocess
import sys
from contextlib import closing

import pytest
from sqlalchemy import text

from circle_hub import proof
from circle_hub.hub import Hub, restore_hub
from circle_hub.records import Bucket, Folder, Kind, Provenance, Store
from circle_hub.settings import Settings
from circle_hub.tools import Channel
from circle_hub_contracts import HubError

KEYS = {"objects_key_id": "tester", "objects_secret": "not a real secret"}


@pytest.fixture(autouse=True)
def listener(monkeypatch):
    """It never answers. Every address that a client might fall back on leads to it."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for name in ("AWS_METADATA_ENDPOINT", "AWS_ENDPOINT_URL"):
            monkeypatch.setenv(name, url_of(server))
        yield server


def url_of(server):
    return f"http://127.0.0.1:{server.getsockname()[1]}"


def assert_nobody_called(listener):
    with pytest.raises(BlockingIOError):
        listener.accept()


def upload(hub, words):
    return hub.tools.call(
        "upload_file", {"name": "a.txt", "text": words}, Channel(hub.local_caller())
    ).body


@pytest.mark.parametrize("given", [{}, {"objects_key_id": "a"}, {"objects_secret": "b"}])
def test_without_credentials_no_request_is_made(listener, tmp_path, given):
    with pytest.raises(HubError, match="no usable credentials"):
        Store(Settings(data=tmp_path / "data", objects_url="s3://hub", **given))
    assert_nobody_called(listener)
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("url", ["hub", "s3://", "{}", "{}/", "{}/hub/../x", "{}/hub?x=1", "/a/b"])
def test_a_wrong_url_is_named(listener, url):
    with pytest.raises(HubError, match="not the address of a bucket"):
        Bucket(Settings(objects_url=url.format(url_of(listener)), **KEYS))


def test_the_usual_variables_of_s3_clients_work_too(minio, listener, monkeypatch):
    place = minio.new_place()
    Bucket(Settings(**place)).write("ab12", large := os.urandom(11 << 20))
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{minio.address}")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", place["objects_key_id"])
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", place["objects_secret"])
    bucket = Bucket(Settings(objects_url=f"s3://hub/{place['objects_url'][-8:]}/"))
    assert (bucket.keys(), bucket.read("ab12") == large) == (["ab12"], True)
    assert (bucket.has("ab12"), bucket.has("ab13"), bucket.read("ab13")) == (True, False, None)
    assert_nobody_called(listener)


def test_a_store_that_fails_is_an_error_with_its_cause(minio, listener, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for changes, cause in (
            ({"objects_url": f"{url_of(deaf)}/hub", "objects_seconds": 0.5}, "Connection refused"),
            ({"objects_url": f"{url_of(listener)}/hub", "objects_seconds": 0.2}, "TimedOut"),
            ({"objects_url": f"http://{minio.address}/absent"}, "NoSuchBucket"),
            ({"objects_secret": "not the secret"}, "403 Forbidden"),
        ):
            with pytest.raises(HubError) as raised:
                Store(Settings(data=tmp_path, **minio.new_place() | changes))
            assert raised.value.problems[0].message.en == f"The object store failed: {cause}."


def test_a_hub_with_no_bucket_and_no_collector_imports_neither_library(tmp_path):
    code = (
        "import sys; from circle_hub.hub import Hub; from circle_hub.settings import Settings;"
        "Hub(Settings(data=sys.argv[1])).close();"
        "print({'obstore', 'opentelemetry.sdk'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True) == "set()\n"


def test_a_hub_moves_into_a_bucket_once_its_objects_are_copied(minio, tmp_path):
    with closing(Hub(Settings(data=tmp_path))) as hub:
        digest = upload(hub, "Kept.")["sha256"]
    moved = Settings(data=tmp_path, **minio.new_place())
    with pytest.raises(HubError, match="not where this process looks"):
        Store(moved)
    folder, bucket = Folder(tmp_path / "objects"), Bucket(moved)
    for key in folder.keys():  # noqa: SIM118
        bucket.write(key, folder.read(key))
    with closing(Store(moved)) as store:
        assert store.objects.get(digest) == b"Kept."


def test_a_second_data_directory_on_postgresql_needs_a_bucket(postgres, tmp_path):
    url = postgres.new_database()
    Store(Settings(data=tmp_path / "a", database_url=url)).close()
    with pytest.raises(HubError, match="not where this process looks"):
        Store(Settings(data=tmp_path / "b", database_url=url))


def test_a_backup_goes_from_a_bucket_to_a_folder_and_to_a_new_bucket(minio, tmp_path):
    file, place = tmp_path / "backup.zip", minio.new_place()
    with closing(Hub(Settings(data=tmp_path / "first", **place))) as hub:
        digest = upload(hub, "Kept.")["sha256"]
        hub.backups.back_up(hub.local_caller(), file)
    with pytest.raises(HubError, match="the Hub of another database"):
        restore_hub(Settings(data=tmp_path / "same", **place), file)
    for name, where in (("folder", {}), ("bucket", minio.new_place())):
        settings = Settings(data=tmp_path / name, **where)
        assert restore_hub(settings, file)["ok"]
        with closing(Store(settings)) as store:
            assert store.objects.get(digest) == b"Kept."


def test_a_cut_off_tail_shows_on_a_machine_that_never_sealed(minio, tmp_path):
    with closing(Store(Settings(data=tmp_path, **minio.new_place()))) as store:
        with store.write() as connection:
            record = store.append(connection, Kind.ACTION, {}, Provenance())
        proof.seal(store)
        (tmp_path / "seal.json").unlink()
        with store.write() as connection:
            connection.execute(text("DROP TRIGGER records_refuse_delete"))
            connection.execute(text("DELETE FROM records"))
        (problem,) = proof.verify(store).problems
        assert problem.message.en == f"The record {record.id} was removed."


def test_a_store_that_is_down_is_not_taken_for_lost_objects(minio, listener, tmp_path):
    settings = Settings(data=tmp_path, **minio.new_place())
    with closing(Hub(settings)) as hub:
        upload(hub, "Kept.")
        silent = {"objects_url": f"{url_of(listener)}/hub", "objects_seconds": 0.2}
        hub.store.objects.place = Bucket(settings.model_copy(update=silent))
        with pytest.raises(HubError, match="The object store failed"):
            proof.verify(hub.store)


def test_lost_keys_are_replaced_only_on_the_admins_word(minio, postgres, tmp_path):
    shared = {"database_url": postgres.new_database(), **minio.new_place()}
    with closing(Hub(Settings(data=tmp_path / "burnt", **shared))) as hub:
        proof.seal(hub.store)
    with pytest.raises(HubError) as raised:
        Hub(Settings(data=tmp_path / "new", lost_keys="yes", **shared))
    lost = raised.value.problems[0].fix.en.partition("LOST_KEYS=")[2][:12]
    with closing(Hub(Settings(data=tmp_path / "new", lost_keys=lost, **shared))) as hub:
        found = hub.integrity.verify_records(hub.local_caller())
        assert (found["ok"], found["seals"]) == (True, 1)
    with pytest.raises(HubError, match="not those of this Hub's other processes"):
        Hub(Settings(data=tmp_path / "burnt", lost_keys=lost, **shared))
