"""Packs that exist only for one test: a module and a `.dist-info` folder on `sys.path`."""

import textwrap

PREAMBLE = """
import os, sys
from circle_hub_contracts import *
from circle_hub_plugins import hookimpl

@hookimpl
def hub_manifest():
    return Manifest(name={name!r}, kind="workflow", title=Text.plain("A pack"), {manifest})
"""


def write_pack(folder, name, body="", *, manifest="", distribution=None, requires=()):
    """Returns the path of the pack's module."""
    distribution = distribution or f"circle-hub-pack-{name}"
    module = distribution.replace("-", "_")
    info = folder / f"{module}-1.2.3.dist-info"
    info.mkdir(parents=True, exist_ok=True)
    needs = "".join(f"Requires-Dist: {each}\n" for each in requires)
    (info / "METADATA").write_text(
        f"Metadata-Version: 2.1\nName: {distribution}\nVersion: 1.2.3\n{needs}"
    )
    (info / "entry_points.txt").write_text(f"[circle_hub.packs]\n{name} = {module}\n")
    source = folder / f"{module}.py"
    source.write_text(PREAMBLE.format(name=name, manifest=manifest) + textwrap.dedent(body))
    return source
