"""Finding, or fetching, the real programs that tests run."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

ROOT = Path(__file__).parents[2]
SHARED_DATA = ROOT.parent / "shared" / "data"


def missing(program, how):
    """Skip for want of a program. In CI that is a failure."""
    message = f"{program} is not installed: {how}"
    if os.environ.get("CI"):
        pytest.fail(message)
    pytest.skip(message)


def from_conda_forge(package, program):
    """A program of a conda-forge package, which is kept under `.cache`."""
    prefix = ROOT / ".cache" / "programs" / package
    path = prefix / "bin" / program
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{prefix}.lock"):
        if not path.exists() and (micromamba := shutil.which("micromamba")):
            create = [micromamba, "create", "-qy", "-p", prefix, "-c", "conda-forge", package]
            subprocess.run(create, check=False, capture_output=True)
    if not path.exists():
        missing(program, f"install it, or micromamba so that the tests can fetch {package}")
    return path


def from_npm(package, program):
    """The folder with a program of an npm package, which is kept under `.cache`."""
    prefix = ROOT / ".cache" / "programs" / program
    folder = prefix / "node_modules" / ".bin"
    prefix.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{prefix}.lock"):
        if not (folder / program).exists() and (npm := shutil.which("npm")):
            install = [npm, "install", "--no-audit", "--no-fund", "--prefix", prefix, package]
            subprocess.run(install, check=False, capture_output=True)
    if not (folder / program).exists():
        missing(program, f"install Node.js and npm, so that the tests can fetch {package}")
    return folder
