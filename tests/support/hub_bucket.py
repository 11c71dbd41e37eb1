"""A MinIO that the tests start for themselves, on loopback."""

import http.client
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest
from hub_programs import from_conda_forge


class Minio:
    def __init__(self):
        self._program = from_conda_forge("minio-server", "minio")
        self.folder = Path(tempfile.mkdtemp(prefix="hub-minio-"))
        (self.folder / "data" / "hub").mkdir(parents=True)  # It takes a folder for a bucket.
        self._secret = secrets.token_hex(16)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.address = f"127.0.0.1:{free.getsockname()[1]}"
        self.start()

    def start(self):
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "MINIO_ROOT_USER": "tester",
            "MINIO_ROOT_PASSWORD": self._secret,
            "MINIO_BROWSER": "off",
            "MINIO_UPDATE": "off",  # Or it would ask its makers for a newer release.
        }
        command = [self._program, "server", "--quiet", "--address", self.address, "data"]
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                command, cwd=self.folder, env=environment, stdout=log, stderr=log
            )
        while not self._is_ready():
            assert self.process.poll() is None, (self.folder / "log").read_text()
            time.sleep(0.05)

    def _is_ready(self):
        with suppress(OSError), closing(http.client.HTTPConnection(self.address)) as connection:
            connection.request("GET", "/minio/health/cluster")
            return connection.getresponse().status == 200
        return False

    def stop(self):
        self.process.kill()
        self.process.wait()

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)

    def new_place(self):
        """The settings of an empty prefix."""
        return {
            "objects_url": f"http://{self.address}/hub/{secrets.token_hex(4)}",
            "objects_key_id": "tester",
            "objects_secret": self._secret,
        }


@pytest.fixture(scope="session")
def minio():
    server = Minio()
    yield server
    server.remove()
