"""`nox` lints, checks types and runs the tests; `nox -l` lists the other sessions."""

from pathlib import Path

import nox

nox.options.default_venv_backend = "none"
nox.options.sessions = ["lint", "types", "tests"]

ROOT = Path(__file__).parent
SOURCES = sorted(str(path) for glob in ("*/src", "packs-*/*/src") for path in ROOT.glob(glob))


def in_workspace(session: nox.Session, *command: str) -> None:
    """Run a command in the workspace's environment, which uv makes or updates first."""
    # The tests start hundreds of processes, each of which would compile the source again.
    session.env["PYTHONDONTWRITEBYTECODE"] = None
    session.run("uv", "run", "--quiet", "--all-packages", *command, external=True)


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
    """The whole suite. It starts the servers that it needs."""
    in_workspace(session, "pytest", *(session.posargs or ["-q", "-n", "auto"]))


@nox.session
def bench(session: nox.Session) -> None:
    """Each speed goal beside its baseline. `-- review` runs only that group of rows."""
    in_workspace(session, "--group", "bench", "python", "tests/bench/run.py", *session.posargs)
