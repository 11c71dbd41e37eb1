"""Databases and object stores as people really have them."""

import sqlite3
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psycopg
import pytest
from hub_forking import ForkedHub

from circle_hub.cli import main


def test_an_old_sqlite_is_refused_with_the_version_needed(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    words = ["--data", str(tmp_path / "data"), "--lang", "en", "user", "add", "tester"]
    monkeypatch.setattr("sys.argv", ["circle-hub", *words])
    with pytest.raises(SystemExit) as ended:
        main()
    assert ended.value.code == 2
    assert "SQLite 3.34.1, and the Hub needs 3.35" in capfd.readouterr().err


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_postgresql_in_another_encoding_is_refused(postgres, tmp_path, encoding):
    url = postgres.new_database()
    with psycopg.connect(url, autocommit=True) as connection:
        name = f"{connection.info.dbname}_other"
        connection.execute(f"CREATE DATABASE {name} ENCODING '{encoding}' TEMPLATE template0")
    settings = {"CIRCLE_HUB_LANG": "en", "CIRCLE_HUB_DATABASE_URL": url.replace("?", "_other?")}
    done = ForkedHub(tmp_path / "data", settings).run("user", "add", "tester")
    assert done.returncode == 2
    assert f"{encoding}, and the Hub needs UTF8" in done.stderr and "createdb" in done.stderr


def test_only_its_owner_reads_the_database_in_a_folder_that_was_open(tmp_path):
    (tmp_path / "data").mkdir(mode=0o755)
    ForkedHub(tmp_path / "data").command("user", "add", "tester")
    assert (tmp_path / "data" / "hub.sqlite3").stat().st_mode & 0o077 == 0


class VirtualHostedOnly(BaseHTTPRequestHandler):
    """A store that refuses a bucket's name in the path."""

    def answer(self):
        stored = self.server.stored
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not self.path.startswith("/prefix/"):
            status, body = 403, b"<Error><Code>SecondLevelDomainForbidden</Code></Error>"
        elif self.command == "PUT":
            status, body, stored[self.path] = 200, b"", sent
        else:
            status, body = (200, stored[self.path]) if self.path in stored else (404, b"")
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", '"0"')
        self.send_header("Last-Modified", self.date_time_string())
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    do_GET = do_HEAD = do_PUT = answer  # noqa: N815

    def log_message(self, *_):
        pass


def test_a_bucket_can_be_addressed_by_its_host_name(tmp_path):
    def add_user(url, style):
        place = {"URL": url, "KEY_ID": "tester", "SECRET": "invented", "STYLE": style}
        settings = {f"CIRCLE_HUB_OBJECTS_{name}": value for name, value in place.items()}
        hub = ForkedHub(tmp_path / "data", settings | {"CIRCLE_HUB_LANG": "en"})
        return hub.run("user", "add", "tester")

    with ThreadingHTTPServer(("127.0.0.1", 0), VirtualHostedOnly) as server:
        server.stored, port = {}, server.server_port
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            by_address = f"http://127.0.0.1:{port}/hub/prefix"
            assert "STORAGE_FAILED" in add_user(by_address, "path").stderr
            assert "is an IP address" in add_user(by_address, "virtual-hosted").stderr
            # The bucket 127 before the host 0.0.1 is this server, with no name to look up.
            done = add_user(f"http://0.0.1:{port}/127/prefix", "Virtual-Hosted")
        finally:
            server.shutdown()
    assert done.returncode == 0, done.stderr
    assert any(path.startswith("/prefix/objects/") for path in server.stored)
