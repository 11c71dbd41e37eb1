"""`circle-hub service`."""

import getpass
import plistlib
import sys
from enum import StrEnum
from typing import Annotated

import typer

from ..shell import opened


class Supervisor(StrEnum):
    SYSTEMD = "systemd"
    LAUNCHD = "launchd"


def service(context: typer.Context, supervisor: Annotated[Supervisor, typer.Argument()]) -> None:
    """Print a unit file that runs `serve` on this data directory. It holds no other setting."""
    with opened(context) as shell:
        data = str(shell.settings.data)
        command = [sys.executable, "-m", "circle_hub", "--data", data, "serve"]
        if supervisor is Supervisor.LAUNCHD:
            job = {
                "Label": "circle-hub",
                "ProgramArguments": command,
                "RunAtLoad": True,
                "KeepAlive": True,
            }
            shell.write(plistlib.dumps(job).decode().strip())
            return
        lines = (
            "[Unit]",
            "Description=Circle Hub",
            "After=network.target postgresql.service",
            "\n[Service]",
            f"User={getpass.getuser()}",
            "# CIRCLE_HUB_* settings go in this file; a database URL may hold a password.",
            "EnvironmentFile=-/etc/circle-hub.env",
            f"ExecStart={' '.join(map(_quoted, command))}",
            "Restart=on-failure",
            "UMask=0077",
            "NoNewPrivileges=yes",
            "\n[Install]",
            "WantedBy=multi-user.target",
        )
        shell.write("\n".join(lines))


def _quoted(word: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%", "$": "$$"}
    return '"' + word.translate(str.maketrans(escapes)) + '"'
