"""Real wheels of small packs, made without a build backend so that a test can have many."""

import base64
import hashlib
import zipfile
from string import Template

from hub_programs import ROOT

TEMPLATE = ROOT / "hub-plugins/src/circle_hub_plugins/template/files/workflow/pack.py.tmpl"
EXTENSIONS = ROOT / "packs-case-review/review/src/circle_hub_pack_case_review/templates"


def wheel(folder, distribution, version, files, requires=(), entry_point=None):
    stem = f"{distribution.replace('-', '_')}-{version}"
    needs = "".join(f"Requires-Dist: {each}\n" for each in requires)
    info = {
        "METADATA": f"Metadata-Version: 2.1\nName: {distribution}\nVersion: {version}\n{needs}",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        **({"entry_points.txt": f"[circle_hub.packs]\n{entry_point}\n"} if entry_point else {}),
    }
    files = files | {f"{stem}.dist-info/{name}": text for name, text in info.items()}
    record = "".join(
        f"{name},sha256={_hash(text)},{len(text.encode())}\n" for name, text in files.items()
    )
    files[f"{stem}.dist-info/RECORD"] = f"{record}{stem}.dist-info/RECORD,,\n"
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{stem}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


def pack_wheel(
    folder, name, version="1.0", *edits, requires=("circle-hub-plugins>=1,<2",), distribution=None
):
    """The template's workflow pack, with each `(old, new)` edit made to its source."""
    source = Template(TEMPLATE.read_text()).substitute(name=name)
    for old, new in edits:
        assert old in source, old
        source = source.replace(old, new, 1)
    distribution = distribution or f"circle-hub-pack-{name}"
    module = distribution.replace("-", "_")
    return wheel(
        folder, distribution, version, {f"{module}.py": source}, requires, f"{name} = {module}"
    )


def _extension_source(name, kind, *edits):
    source = Template((EXTENSIONS / kind / "pack.py.tmpl").read_text()).substitute(name=name)
    for old, new in edits:
        assert old in source, old
        source = source.replace(old, new, 1)
    return source


def extension(folder, name, *edits, kind="rules", version="1.0"):
    module = f"circle_hub_pack_{name}"
    files = {f"{module}.py": _extension_source(name, kind, *edits)}
    requires = ["circle-hub-pack-case-review"]
    return wheel(folder, f"circle-hub-pack-{name}", version, files, requires, f"{name} = {module}")


def on_import(code):
    return "PROCEDURE = ", f"{code}\nPROCEDURE = "


def outcome(expression):
    return '{"comments": len(submission.claims)}', expression


def in_manifest(arguments):
    return "tasks=[task]", f"tasks=[task], {arguments}"


def review(agent, name, text="It is fast.\n"):
    """Starts a run of such a pack and reads it; gives the run's object."""
    started = agent.call("start_run", task=f"{name}.review", target=agent.upload("a.txt", text))
    if started["run"]:
        agent.nodes(run=started["run"])
    return started


def finish(agent, started):
    return agent.submit(started["run"], {"comments": []})


def _hash(text):
    return base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()).decode().rstrip("=")
