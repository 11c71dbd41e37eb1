"""Plays the demo, and writes its run's page to docs/run-page.png or to the path that is given."""

import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).with_name("support")))

from hub_browsing import Visitor, chromium
from hub_programs import ROOT

from circle_hub_contracts import Language
from circle_hub_demo import ScratchHub
from circle_hub_demo.play import play


def main(path=ROOT / "docs" / "run-page.png"):
    with (
        tempfile.TemporaryDirectory() as folder,
        ScratchHub(Path(folder, "data"), {"CIRCLE_HUB_LANG": "en"}) as hub,
    ):
        run = play(hub, Path(folder), Language.EN, lambda *_, **__: None)["run"]
        with chromium() as browser:
            visitor = Visitor(browser, hub.url)
            visitor.sign_in(hub.command("token", "create", "operator")["token"], f"/runs/{run}")
            visitor.page.locator(".node.major").first.click()
            visitor.page.locator(".chosen").wait_for()
            visitor.page.screenshot(path=path)
    if visitor.faults:
        sys.exit("\n".join(visitor.faults))
    print(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
