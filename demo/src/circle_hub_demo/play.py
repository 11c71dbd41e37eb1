"""The demo, from an empty directory to a report."""

import json
import shlex
import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from circle_hub_contracts import Language

from .connected import BUILD, PRODUCT, SAMPLES, absent_packs, connected
from .scratch import HubFailedError, ScratchHub


def play(
    hub: ScratchHub, folder: Path, language: Language, say: Callable[..., None]
) -> dict[str, object]:
    if absent := absent_packs("case-review"):
        say("skipped", pack=absent[0])
        return {"run": None, "outcome": None, "report": None}
    absent = absent_packs(PRODUCT, "agile", "plm", "build-site", "folder")
    for pack in absent:
        say("skipped", pack=pack)
    story, report = folder / "story.jsonl", folder / "report.md"
    script = shlex.join([sys.executable, "-m", f"{__package__}.review", language, str(story)])
    agents = [f"--{part}=command:{script} {part}" for part in ("drafter", "verifier")]
    with nullcontext(_files(hub, say)) if absent else connected(hub, folder, say) as given:
        done = hub.run("review", *given, *agents, "--output", report, "--json")
    if done.returncode not in (0, 1):
        raise HubFailedError(done.stderr)
    for line in story.read_text().splitlines():
        key, values = json.loads(line)
        say(key, **values)
    say("summary", printed=done.stderr.strip())
    summary = json.loads(done.stdout)
    return {"run": summary["verification"], "outcome": summary["outcome"], "report": str(report)}


def _files(hub: ScratchHub, say: Callable[..., None]) -> list[str]:
    """The review's arguments where no business system can be connected."""
    manual = SAMPLES / "cli_cn.md"
    given = [str(SAMPLES / "idle-timeout.km"), f"--source=defect={SAMPLES / 'bug-900123.md'}"]
    if absent_packs(PRODUCT):
        return [*given, f"--source=manual={manual}"]
    build = ["--product", PRODUCT, "--build", BUILD]
    hub.command("knowledge", "import", *build, SAMPLES / f"command_tree-{BUILD}.xml", manual)
    say("imported", build=BUILD)
    return [*given, *build]
