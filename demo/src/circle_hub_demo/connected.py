"""The demo's material, fetched from simulators of the business systems."""

import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from importlib.util import find_spec
from pathlib import Path

from .scratch import ScratchHub
from .simulators import BuildSite, Listing, Platform, SiteBuild

SAMPLES = Path(__file__).parent / "samples"
PRODUCT, BUILD, ALIAS = "famx", "Rel_FAMX_10_6_0_179", "Rel_FAMY_10_6_0_37"
_DOCUMENT, _DEFECT = 4711, 900123


def absent_packs(*packs: str) -> list[str]:
    names = (f"circle-hub-pack-{name}" for name in packs)
    return [name for name in names if find_spec(name.replace("-", "_")) is None]


@contextmanager
def connected(hub: ScratchHub, folder: Path, say: Callable[..., None]) -> Iterator[list[str]]:
    """Connects and syncs, and gives the arguments that start the review."""
    tree = (SAMPLES / f"command_tree-{BUILD}.xml").read_bytes()
    listings = [
        Listing("rel_famx_10_6.html", [SiteBuild(BUILD), SiteBuild("Rel_FAMX_10_6_0_180", False)]),
        Listing("rel_famy_10_6.html", [SiteBuild(ALIAS, tree=None, based_on=BUILD)]),
    ]
    manual = folder / "manuals" / "cli" / "rel_famx_10_6" / "cli_cn" / "cli_cn.md"
    manual.parent.mkdir(parents=True)
    shutil.copy(SAMPLES / manual.name, manual)
    with (
        Platform("demo", secrets.token_hex(8)) as platform,
        BuildSite(listings, lambda _: tree) as site,
    ):
        _fill(platform)
        for name, pack, *settings in (
            ("agile", "agile", f"url={platform.url}", "username=demo", "password=${secret:login}"),
            ("plm", "plm", f"url={platform.url}", "login_from=agile"),
            ("builds", "build-site", f"url={site.url}"),
            ("manuals", "folder", f"path={folder / 'manuals'}"),
        ):
            hub.command("resource", "add", name, "--pack", pack, "--set", *settings)
        hub.command("secret", "set", "login", "--for", "agile", stdin=platform.password)
        say("synced", **hub.command("knowledge", "sync", "--product", PRODUCT)["counts"])
        target = f"agile:mindmap:{_DOCUMENT}"
        say("asked", target=target, build=ALIAS)
        yield [target, "--product", PRODUCT, "--build", ALIAS]


def _fill(platform: Platform) -> None:
    platform.add_document(_DOCUMENT, (SAMPLES / "idle-timeout.km").read_text(encoding="utf-8"))
    title, *lines = (SAMPLES / f"bug-{_DEFECT}.md").read_text(encoding="utf-8").splitlines()
    steps = "".join(f"<p>{escape(line.lstrip('# '))}</p>" for line in lines if line)
    platform.add_ticket("bug", _DEFECT, title.removeprefix(f"# {_DEFECT} "), steps)
