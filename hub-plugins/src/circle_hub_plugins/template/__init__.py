"""What `pack new` writes."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from string import Template

from circle_hub_contracts import PackKind, PackTemplate

from ..host import Files
from ..wording import MESSAGES
from .wheels import write_pack_wheel, write_sdk_wheels

_FILES = Path(__file__).parent / "files"
_NAME = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")
KINDS = (PackKind.WORKFLOW, PackKind.PRODUCT, PackKind.SYSTEM)
"""The SDK has a template for each of these. An extension's comes from the pack that it extends."""


@dataclass(frozen=True)
class ExtensionTemplate:
    """A template, with the pack that offers it. The new pack depends on that one."""

    template: PackTemplate
    distribution: str
    version: str
    files: Files


def write_pack(name: str, kind: PackKind | ExtensionTemplate, folder: Path) -> Path:
    """Write a new pack into `folder`, or into its subfolder `name` if `folder` is not empty."""
    if not _NAME.fullmatch(name):
        raise MESSAGES.error("pack_name_wrong", name=name)
    if _has_files(folder) and folder.name != name:
        folder /= name
    if _has_files(folder) or folder.is_file():
        raise MESSAGES.error("pack_folder_taken", folder=folder)
    module = f"circle_hub_pack_{name.replace('-', '_')}"
    places = {
        "pack.py": f"src/{module}/__init__.py",
        "test.py": f"tests/test_{module}.py",
        "gitignore": ".gitignore",
    }
    try:
        wheels = {
            name: f"sdk/{path.name}" for name, path in write_sdk_wheels(folder / "sdk").items()
        }
        texts = _texts("every")
        requires = ["circle-hub-contracts>=1.1,<2", "circle-hub-plugins>=1.1,<2"]
        if isinstance(kind, ExtensionTemplate):
            wheel = write_pack_wheel(folder / "sdk", kind.distribution, kind.files)
            wheels[kind.distribution] = f"sdk/{wheel.name}"
            texts |= {"pack.py": kind.template.source, "test.py": kind.template.tests}
            requires.append(f"{kind.distribution}>={kind.version}")
        else:
            texts |= _texts(kind.value)
        values = {
            "requires": json.dumps(requires),
            "name": name,
            "module": module,
            "what": f"A {kind.value} pack" if isinstance(kind, PackKind) else "An extension",
            "sdk_sources": "\n".join(
                f"{k} = {{ path = {json.dumps(v)} }}" for k, v in wheels.items()
            ),
            "sdk_wheels": "\n    ".join(f"{{tox_root}}/{path}" for path in wheels.values()),
        }
        for file, text in texts.items():
            target = folder / places.get(file, file)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(Template(text).safe_substitute(values), "utf-8")
        (folder / "src" / module / "py.typed").touch()
    except OSError as error:
        raise MESSAGES.error(
            "pack_folder_unwritable", folder=folder, cause=error.strerror
        ) from None
    return folder


def _texts(kind: str) -> dict[str, str]:
    return {path.stem: path.read_text("utf-8") for path in (_FILES / kind).iterdir()}


def _has_files(folder: Path) -> bool:
    return folder.is_dir() and any(folder.iterdir())
