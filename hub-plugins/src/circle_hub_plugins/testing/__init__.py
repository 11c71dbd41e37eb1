"""The pytest plugin for pack authors. It loads by itself wherever the SDK is installed."""

import os
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path

import pytest

from .sandboxed import SandboxedPack
from .shell_hub import ShellHub

__all__ = ["SandboxedPack", "ShellHub"]


@pytest.fixture(scope="session")
def pack() -> Iterator[Callable[[str], SandboxedPack]]:
    """Gives an installed pack by its name. Its hooks are called in the real sandbox."""
    opened: dict[str, SandboxedPack] = {}

    def named(name: str) -> SandboxedPack:
        if name not in opened:
            opened[name] = SandboxedPack(name, os.environ.get("CIRCLE_HUB_SANDBOX") != "off")
        return opened[name]

    yield named
    for each in opened.values():
        each.close()


@pytest.fixture
def hub(tmp_path: Path) -> ShellHub:
    """A Hub in a temporary directory, for tests of whole runs."""
    if find_spec("circle_hub") is None:
        pytest.skip("circle-hub is not installed")
    return ShellHub(tmp_path / "hub")
