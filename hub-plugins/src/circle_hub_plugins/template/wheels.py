"""Builds wheels of the running SDK. It is on no package index, and a new pack's tests need it."""

import base64
import hashlib
import sys
import zipfile
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from ..host import Files, sdk_files

_WHEEL = b"Wheel-Version: 1.0\nGenerator: circle-hub\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_sdk_wheels(folder: Path) -> dict[str, Path]:
    """Each wheel's path, by its distribution's name."""
    folder.mkdir(parents=True, exist_ok=True)
    return {
        module.replace("_", "-"): _write(folder, metadata.distribution(module), {module: place})
        for module, place in sdk_files().modules.items()
    }


def write_pack_wheel(folder: Path, name: str, files: Files) -> Path:
    """An installed pack's wheel, for the tests of an extension. `name` is its distribution's."""
    path = [str(files.folder)] if files.folder else sys.path
    return _write(folder, next(iter(metadata.distributions(name=name, path=path))), files.modules)


def _write(folder: Path, distribution: metadata.Distribution, modules: Mapping[str, Path]) -> Path:
    stem = f"{distribution.name.replace('-', '_')}-{distribution.version}"
    files = {
        path.relative_to(place.parent).as_posix(): path.read_bytes()
        for place in modules.values()
        for path in (place, *sorted(place.rglob("*")))
        if path.is_file() and "__pycache__" not in path.parts
    }
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        if text := distribution.read_text(name):
            files[f"{stem}.dist-info/{name}"] = text.encode()
    files[f"{stem}.dist-info/WHEEL"] = _WHEEL
    record = f"{stem}.dist-info/RECORD"
    lines = (f"{name},sha256={_hash(data)},{len(data)}\n" for name, data in files.items())
    files[record] = f"{''.join(lines)}{record},,\n".encode()
    path = folder / f"{stem}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, data in files.items():
            wheel.writestr(name, data)
    return path


def _hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
