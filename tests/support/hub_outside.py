"""A Hub as its admin reaches it, by commands alone. The acceptance tests use nothing else."""

import base64
import json
import tempfile
import zipfile
from pathlib import Path

import zstandard

_PACKED_HEADER = 33


class Stored:
    """What a Hub has stored, read from the file that `circle-hub backup` writes."""

    def __init__(self, hub):
        with tempfile.TemporaryDirectory() as folder:
            hub.command("backup", path := Path(folder, "backup.zip"))
            with zipfile.ZipFile(path) as archive:
                self._files = {name: archive.read(name) for name in archive.namelist()}

    def records(self, kind, subject=None):
        """Their rows, each with its `body`."""
        rows = map(json.loads, self._files["tables/records.jsonl"].splitlines())
        return [
            row | {"body": json.loads(base64.b64decode(row["canonical"]))["body"]}
            for row in rows
            if row["kind"] == kind and subject in (None, row["subject"])
        ]

    def object(self, digest):
        if packed := self._files.get(f"objects/{digest}.zst"):
            return zstandard.decompress(packed[_PACKED_HEADER:])
        return self._files[f"objects/{digest}"]


def connect_platform(hub, platform, password):
    login = ("username=tester", "password=${secret:login}")
    hub.command("resource", "add", "agile", "--pack", "agile", f"url={platform.url}", *login)
    hub.command(
        "resource", "add", "plm", "--pack", "plm", f"url={platform.url}", "login_from=agile"
    )
    hub.command("secret", "set", "login", stdin=password)


def import_files(hub, product, build, files):
    with tempfile.TemporaryDirectory() as folder:
        for name, data in files.items():
            Path(folder, name).write_bytes(data.encode() if isinstance(data, str) else data)
        hub.command("knowledge", "import", folder, "--product", product, "--build", build)


def versions(hub, name):
    packs = hub.command("pack", "list")["packs"]
    return {each["version"]: each["active"] for each in packs if each["name"] == name}
