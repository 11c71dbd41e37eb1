"""The demo, from an empty directory to a report."""

from collections.abc import Callable
from pathlib import Path

from circle_hub_contracts import Language

from .agent import Agent, connect
from .connected import BUILD, PRODUCT, SAMPLES, absent_packs, connected
from .review import DRAFT, Script
from .scratch import ScratchHub
from .wording import MESSAGES


def play(
    hub: ScratchHub, folder: Path, language: Language, say: Callable[..., None]
) -> dict[str, object]:
    token = hub.command("token", "create", "operator")["token"]
    headers = {"Accept-Language": language.value}
    script = Script(say, lambda key: MESSAGES.say(language, f"agent_{key}"))
    with (
        connect(
            hub.url, token, "scripted-drafter", headers | {"Circle-Session-Id": "demo-1"}
        ) as drafter,
        connect(
            hub.url, token, "scripted-verifier", headers | {"Circle-Session-Id": "demo-2"}
        ) as verifier,
    ):
        offered = drafter.call("list_task_packs")
        if DRAFT not in {task["task"] for task in offered["tasks"]}:
            say("skipped", pack="circle-hub-pack-case-review")
            return {"run": None, "outcome": None, "report": None}
        has_product = PRODUCT in {product["product"] for product in offered["products"]}
        if has_product and not absent_packs():
            with connected(hub, folder, say) as start:
                draft = script.draft(drafter, start)
        else:
            for pack in absent_packs():
                say("skipped", pack=pack)
            draft = script.draft(drafter, _material(hub, drafter, has_product, say))
        receipt = script.verify(drafter, verifier, draft)
    report = folder / "report.md"
    hub.command("run", "report", receipt["run"], "--format", "md", "--output", report)
    say("report", path=report)
    return {"run": receipt["run"], "outcome": receipt["outcome"], "report": str(report)}


def _material(
    hub: ScratchHub, agent: Agent, has_product: bool, say: Callable[..., None]
) -> dict[str, object]:
    def upload(name: str) -> str:
        return agent.upload(name, (SAMPLES / name).read_bytes())

    sources = [{"ref": upload("bug-900123.md"), "group": "defect"}]
    start: dict[str, object] = {"target": upload("idle-timeout.km"), "sources": sources}
    if not has_product:
        say("skipped", pack="circle-hub-pack-famx")
        sources.append({"ref": upload("cli_cn.md"), "group": "manual"})
        return start
    files = (SAMPLES / f"command_tree-{BUILD}.xml", SAMPLES / "cli_cn.md")
    hub.command("knowledge", "import", "--product", PRODUCT, "--build", BUILD, *files)
    say("imported", build=BUILD)
    return start | {"product": PRODUCT, "build": BUILD}
