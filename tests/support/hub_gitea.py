"""A real Gitea on loopback, with SQLite in a scratch folder. It reaches no other host."""

import getpass
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import httpx2
from hub_programs import from_conda_forge

ADMIN = "hub-admin"

_SETTINGS = """\
RUN_MODE = prod
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$100$32
DISABLE_WEBHOOKS = true
[oauth2]
JWT_SIGNING_ALGORITHM = {signing}
[migrations]
ALLOWED_DOMAINS = nowhere.invalid
[mirror]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
"""


class Gitea:
    """`with Gitea() as gitea:` gives `url`, the admin's `password` and `token`, and `api`, a
    client that is signed in as `ADMIN` and takes paths below `/api/v1`."""

    def __init__(self, signing="ES256"):
        """`signing` is the algorithm of its OpenID tokens. An RSA key takes seconds to make."""
        self._program = from_conda_forge("gitea", "gitea")
        self._folder = Path(tempfile.mkdtemp(prefix="hub-gitea-"))
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        self._settings = self._folder / "app.ini"
        self._settings.write_text(_SETTINGS.format(folder=self._folder, port=port, signing=signing))
        path = f"{self._program.parent}{os.pathsep}{os.defpath}"
        self._environment = {"HOME": str(self._folder), "PATH": path, "USER": getpass.getuser()}
        self.run("migrate")
        self.password = self.add_user(ADMIN, "--admin")
        asked = ("--username", ADMIN, "--scopes", "all", "--raw")
        self.token = self.run("admin", "user", "generate-access-token", *asked).split()[-1]
        self.api = httpx2.Client(
            base_url=f"{self.url}/api/v1",
            headers={"Authorization": f"token {self.token}"},
            timeout=60,
            trust_env=False,
        )
        self._process = subprocess.Popen(
            [self._program, "--config", self._settings, "web"],
            env=self._environment,
            stdout=subprocess.DEVNULL,
        )
        try:
            self._wait_until_it_answers()
        except BaseException:
            self.close()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.api.close()
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)

    def run(self, *arguments):
        """What a `gitea` command prints."""
        command = [self._program, "--config", self._settings, *arguments]
        done = subprocess.run(command, env=self._environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def add_user(self, name, *flags):
        """Returns the password."""
        password = secrets.token_hex(12)
        account = ("--username", name, "--password", password, "--email", f"{name}@example.com")
        self.run("admin", "user", "create", *account, "--must-change-password=false", *flags)
        return password

    def swagger(self):
        """Its own description of its API, as bytes."""
        return self.api.get(f"{self.url}/swagger.v1.json").raise_for_status().content

    def _wait_until_it_answers(self):
        deadline = time.monotonic() + 120
        while True:
            assert self._process.poll() is None and time.monotonic() < deadline
            try:
                self.api.get("/version").raise_for_status()
            except httpx2.TransportError:
                time.sleep(0.1)
            else:
                return
