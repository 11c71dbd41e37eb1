"""SQLite, and a PostgreSQL that the tests start for themselves."""

import json
import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path
from zlib import crc32

import psycopg
import pytest
from hub_programs import from_conda_forge

from circle_hub.records import Store
from circle_hub.settings import Settings

DATABASES = ("sqlite", "postgresql")


class Postgres:
    """A server in a folder of its own, on a private socket."""

    def __init__(self, durable=False):
        self.folder = Path(tempfile.mkdtemp(prefix="hub-pg-"))
        self._durable = durable
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        self._bin = self._find()
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "-U", "hub", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        self.start()

    def _find(self):
        system = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        found = system[-1] if system else shutil.which("initdb")
        return Path(found or from_conda_forge("postgresql", "initdb")).resolve().parent

    def _run(self, program, *arguments):
        command = [self._bin / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, check=True, capture_output=True, user=self._user, cwd=self.folder)

    def start(self):
        options = f"-k {self.folder} -c listen_addresses='' -c max_connections=300"
        fsync = "" if self._durable else " -c fsync=off"
        self._run("pg_ctl", "-w", "-l", self.folder / "log", "-o", options + fsync, "start")

    def stop(self):
        self._run("pg_ctl", "-w", "-m", "immediate", "stop")

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)

    def new_database(self):
        name = f"hub_{uuid.uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://hub@/{name}?host={self.folder}"


@pytest.fixture(scope="session")
def postgres():
    server = Postgres()
    yield server
    server.remove()


def pytest_collection_modifyitems(config, items):
    """A test marked `either_database` runs on one of the two, which its name decides."""

    def is_spared(item):
        database = item.callspec.params.get("new_database") if hasattr(item, "callspec") else None
        if not database or not item.get_closest_marker("either_database"):
            return False
        return database != DATABASES[crc32(item.name.replace(database, "").encode()) % 2]

    if not os.environ.get("BOTH_DATABASES"):
        config.hook.pytest_deselected(items=[each for each in items if is_spared(each)])
        items[:] = [each for each in items if not is_spared(each)]


def _sqlite():
    return None


@pytest.fixture(scope="session", params=DATABASES)
def new_database(request):
    """Makes an empty database and gives its URL, which is `None` for SQLite."""
    if request.param == "sqlite":
        return _sqlite
    return request.getfixturevalue("postgres").new_database


@pytest.fixture
def hub_settings(new_database, tmp_path):
    return Settings(data=tmp_path / "data", database_url=new_database())


@pytest.fixture
def store(hub_settings):
    opened = Store(hub_settings)
    yield opened
    opened.close()


def comparable(rows):
    """In no order of rows, nor of the keys of a JSON object in one."""

    def plain(cell):
        return json.loads(cell) if str(cell).startswith('{"') else cell

    return sorted(json.dumps([*map(plain, row)], sort_keys=True) for row in rows)
