"""`nox` lints, checks types and runs the tests; `nox -l` lists the other sessions."""

import os
import re
import shutil
import sys
import tempfile
import tomllib
from functools import cache
from pathlib import Path

import nox
import nox.command

nox.options.default_venv_backend = "none"
nox.options.sessions = ["lint", "types", "tests"]

ROOT = Path(__file__).parent
DIST = ROOT / "dist"
CONSTRAINTS = ROOT / "constraints.txt"
PINNED = ("--constraint", str(CONSTRAINTS))
PINNED_BUILD = ("--build-constraint", str(CONSTRAINTS))
SOURCES = sorted(str(path) for glob in ("*/src", "packs-*/*/src") for path in ROOT.glob(glob))
PROJECTS = [Path(source).with_name("pyproject.toml") for source in SOURCES]
# One more than the cores, since many tests wait for a server.
WORKERS = min((os.cpu_count() or 1) + 1, 9)
UV = os.environ.get("UV", "uv")
# `python -m uv` sets this, and each uv started further down would install into that Python.
os.environ.pop("UV_INTERNAL__PARENT_INTERPRETER", None)


def group_options(*names: str) -> list[str]:
    """For these dependency groups, in the workspace and in each member that has one."""
    return [
        f"--group={path}:{name}"
        for path in (ROOT / "pyproject.toml", *PROJECTS)
        for name in tomllib.loads(path.read_text()).get("dependency-groups", ())
        if name in names
    ]


@cache
def install_workspace(groups: tuple[str, ...]) -> None:
    """Into .venv, at the pinned versions. `uv sync` would take no constraints file."""
    members = [f"--editable={path.parent}" for path in PROJECTS]
    wanted = (*PINNED, *PINNED_BUILD, *members, *group_options(*groups))
    if not (ROOT / ".venv").exists():
        nox.command.run([UV, "venv", "--quiet", ".venv"], external=True)
    nox.command.run(
        [UV, "pip", "install", "--quiet", "--python=.venv", *wanted], external=True, log=False
    )


def in_workspace(session: nox.Session, *command: str, groups: tuple[str, ...] = ("dev",)) -> None:
    """Run a command in the workspace's environment, which is made or updated first."""
    install_workspace(groups)
    # The tests start hundreds of processes, each of which would compile the source again.
    session.env["PYTHONDONTWRITEBYTECODE"] = None
    session.run(UV, "run", "--quiet", "--no-sync", *command, external=True)


@nox.session
def lint(session: nox.Session) -> None:
    """ruff on all code, and import-linter on the layers."""
    in_workspace(session, "ruff", "check")
    in_workspace(session, "ruff", "format", "--check")
    in_workspace(session, "lint-imports")


@nox.session
def types(session: nox.Session) -> None:
    """mypy, strict, on the source of every wheel."""
    in_workspace(session, "mypy", *SOURCES)


@nox.session
def tests(session: nox.Session) -> None:
    """The suite, without the tests marked `slow`. It starts the servers that it needs."""
    usual = ["-q", "-m", "not slow", "-n", str(WORKERS), "--dist", "loadfile"]
    in_workspace(session, "pytest", *(session.posargs or usual))


@nox.session
def slow(session: nox.Session) -> None:
    """The tests that the suite leaves out, most of them tutorials followed step by step."""
    in_workspace(session, "pytest", "-q", "-m", "slow", "-n", str(WORKERS), *session.posargs)


@nox.session
def clients(session: nox.Session) -> None:
    """A review by each of the five real agent programs, with a scripted model on loopback."""
    session.env["ALL_CLIENTS"] = "1"
    in_workspace(session, "pytest", "-v", "tests/runner/test_runner_clients.py", *session.posargs)


@nox.session
def endurance(session: nox.Session) -> None:
    """Kills, restarts, a full disk, and 50 agents on two processes. `-- -k full` picks some."""
    options = ("-v", "-s", "-o", "python_files=endure_*.py")
    in_workspace(session, "pytest", *options, "tests/endurance", *session.posargs)


@nox.session
def bench(session: nox.Session) -> None:
    """Each speed goal beside its baseline. `-- review` runs only that group of rows."""
    in_workspace(session, "python", "tests/bench/run.py", *session.posargs, groups=("dev", "bench"))


@nox.session
def fuzz(session: nox.Session) -> None:
    """Mutated input for every reader. `-- --help` tells how to choose readers, seed and count."""
    in_workspace(session, "python", "tests/fuzz/fuzz_all.py", *session.posargs)


@nox.session
def oracles(session: nox.Session) -> None:
    """3,000 requests against a real Gitea, and 1,000 option lines each for gzip, sort and curl."""
    in_workspace(session, "python", "tests/support/gitea_oracle.py", "3000")
    in_workspace(session, "python", "tests/support/options_oracle.py", "1000")


@nox.session
def limits(session: nox.Session) -> None:
    """Each limit at its default, just inside and just past, under caps on memory and time."""
    in_workspace(session, "pytest", "-q", "tests/limits/at_full_size.py", *session.posargs)


@nox.session
def demo(session: nox.Session) -> None:
    """Play a whole review with scripted agents."""
    in_workspace(session, "circle-hub", "--lang", "en", "demo", groups=())


@nox.session
def constraints(session: nox.Session) -> None:
    """Pin what is new in constraints.txt. `-- --upgrade` also moves every pin to its latest."""
    with tempfile.TemporaryDirectory() as folder:
        # uv prefers the versions that its output file has already.
        pins = Path(
            shutil.copy(CONSTRAINTS, folder) if CONSTRAINTS.exists() else f"{folder}/pins.txt"
        )
        ours = (tomllib.loads(path.read_text())["project"]["name"] for path in PROJECTS)
        session.run(
            *(UV, "pip", "compile", "--quiet", "--universal", "--python-version=3.11"),
            *("--no-header", "--no-annotate", "--output-file", pins, *PROJECTS),
            *group_options("dev", "bench", "tools"),
            *(f"--no-emit-package={name}" for name in ours),
            *session.posargs,
            external=True,
            log=False,
        )
        lines = (line for line in pins.read_text().splitlines() if line[:1].isalnum())
        header = "# Written by `nox -s constraints`. Don't edit it."
        CONSTRAINTS.write_text("\n".join((header, *lines, "")))


@nox.session
def docs(session: nox.Session) -> None:
    """Write docs/reference, and add to the snapshot of the public surface."""
    in_workspace(session, "python", "tests/support/hub_reference.py")


@nox.session
def screenshot(session: nox.Session) -> None:
    """Play the demo, and take the README's picture of its run."""
    in_workspace(session, "python", "tests/screenshot.py")


@nox.session
def build(session: nox.Session) -> None:
    """Build every wheel into dist/."""
    shutil.rmtree(DIST, ignore_errors=True)
    session.run(
        UV,
        "build",
        "--quiet",
        *PINNED_BUILD,
        "--all-packages",
        "--wheel",
        "-o",
        str(DIST),
        external=True,
    )
    pins = (f"{path.name.partition('-')[0]} @ {path.as_uri()}\n" for path in DIST.glob("*.whl"))
    (DIST / "constraints.txt").write_text("".join(sorted(pins)))


@nox.session(requires=["build"])
def matrix(session: nox.Session) -> None:
    """Test each built wheel alone, with tox."""
    session.run(
        UV, "tool", "run", *PINNED, "--with", "tox-uv", "tox", *session.posargs, external=True
    )


@nox.session(requires=["build"])
def install(session: nox.Session) -> None:
    """Install as the README says, from wheels and from this repository's last commit."""
    with tempfile.TemporaryDirectory() as folder, session.chdir(folder):
        hub = Path(folder, "hub", "bin", "circle-hub")
        session.env["CIRCLE_HUB_DATA"] = str(Path(folder, "data"))
        session.run(sys.executable, "-m", "venv", "hub", external=True)
        pip = ("hub/bin/pip", "install", "--quiet", *PINNED, "--find-links", str(DIST))
        wheels = sorted(map(str, DIST.glob("*.whl")))
        core = [each for each in wheels if not re.search("_pack_|_demo-|_runner-", each)]

        session.run(*pip, *core, external=True)
        alone = session.run(str(hub), "--lang", "en", "pack", "list", external=True, silent=True)
        if "circle-hub pack install" not in str(alone):
            session.error(f"The Hub alone does not say how to install a pack: {alone}")
        session.run(*pip, *wheels, external=True)
        session.run(str(hub), "--lang", "en", "demo", external=True)

        session.env.update(UV_TOOL_DIR=f"{folder}/tools", UV_TOOL_BIN_DIR=f"{folder}/bin")
        source = f"circle-hub[demo] @ git+{ROOT.as_uri()}#subdirectory=hub-core"
        session.run(UV, "tool", "install", "--quiet", *PINNED, source, external=True)
        session.run(f"{folder}/bin/circle-hub", "--lang", "en", "demo", external=True)
