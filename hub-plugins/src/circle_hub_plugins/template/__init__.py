"""What `pack new` writes."""

import json
import re
from pathlib import Path
from string import Template

from circle_hub_contracts import PackKind

from ..wording import MESSAGES
from .wheels import write_sdk_wheels

_FILES = Path(__file__).parent / "files"
_NAME = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")


def write_pack(name: str, kind: PackKind, folder: Path) -> Path:
    """Into a folder that is new or empty; into one that has files, as its subfolder `name`."""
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
        values = {
            "name": name,
            "module": module,
            "kind": kind.value,
            "sdk_sources": "\n".join(
                f"{k} = {{ path = {json.dumps(v)} }}" for k, v in wheels.items()
            ),
            "sdk_wheels": "\n    ".join(f"{{tox_root}}/{path}" for path in wheels.values()),
        }
        for source in (*(_FILES / "every").iterdir(), *(_FILES / kind.value).iterdir()):
            target = folder / places.get(source.stem, source.stem)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(Template(source.read_text("utf-8")).substitute(values), "utf-8")
        (folder / "src" / module / "py.typed").touch()
    except OSError as error:
        raise MESSAGES.error(
            "pack_folder_unwritable", folder=folder, cause=error.strerror
        ) from None
    return folder


def _has_files(folder: Path) -> bool:
    return folder.is_dir() and any(folder.iterdir())
