"""The tutorial's own commands, on its own files."""

import os
import re
import subprocess
import sys
from pathlib import Path

from hub_programs import ROOT


def test_three_commands_lead_to_the_findings_that_the_tutorial_shows(tmp_path):
    page = (ROOT / "docs" / "products.md").read_text()
    script, shown = (re.findall(rf"```{kind}\n(.*?)```", page, re.S)[0] for kind in ("sh", "text"))
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "CIRCLE_HUB_DATA": str(tmp_path),
        "CIRCLE_HUB_LANG": "en",
    }
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=ROOT / "docs" / "examples",
        env=environment,
        capture_output=True,
        text=True,
    )
    assert len(script.splitlines()) == 3
    assert done.returncode == 1, done.stderr
    assert [line for line in shown.splitlines() if line.strip() not in done.stdout] == []
