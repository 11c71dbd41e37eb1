"""The tutorial's own commands, from the server's start to the failed case."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hub_lab import free_port
from hub_programs import ROOT, from_conda_forge


@pytest.mark.slow
def test_the_tutorial_ends_as_it_says(tmp_path):
    page = (ROOT / "docs" / "automation.md").read_text()
    script = "\n".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    programs = (from_conda_forge("valkey-server", "valkey-server"), Path(sys.executable))
    path = ":".join([*(str(each.parent) for each in programs), os.environ["PATH"]])
    shell = subprocess.Popen(
        ["bash", "-eo", "pipefail", "-c", f"exec > said 2>&1\n{script}"],
        cwd=tmp_path,
        env=os.environ | {"PATH": path, "PORT": str(free_port())},
        start_new_session=True,
    )
    try:
        code = shell.wait(300)
    finally:
        with suppress(ProcessLookupError):  # The tutorial's server, if the script broke off.
            os.killpg(shell.pid, signal.SIGKILL)
    said = (tmp_path / "said").read_text()
    assert code == 0, said
    (shown,) = re.findall(r"```text\n(.*?)```", page, re.DOTALL)
    assert [line for line in (*shown.splitlines(), "A case failed.") if line not in said] == []
