"""A package's names are imported when they are first used."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

import circle_hub

SLOW = {"httpx2", "cryptography", "jinja2", "mcp", "circle_hub.admin.packs", "circle_hub.console"}


def test_every_name_that_a_stub_lists_can_be_imported():
    stubs = [*Path(circle_hub.__file__).parent.glob("*/__init__.pyi")]
    assert stubs
    for stub in stubs:
        package = import_module(f"circle_hub.{stub.parent.name}")
        assert package.__all__ and all(hasattr(package, name) for name in package.__all__)


def test_a_check_imports_nothing_for_servers_secrets_or_pages(tmp_path):
    (tmp_path / "a.csv").write_text("Title,Steps,Expected\nBoot,Switch it on,The lamp is green\n")
    words = ("-m", "circle_hub", "--data", tmp_path / "data", "check", tmp_path / "a.csv")
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *words], capture_output=True, text=True, check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "sqlalchemy" in imported and not imported & SLOW
