"""The SDK that is running, as wheels: it is on no index, and a new pack's tests need it."""

import base64
import hashlib
import zipfile
from importlib import metadata
from pathlib import Path

from ..host import sdk_files

_WHEEL = b"Wheel-Version: 1.0\nGenerator: circle-hub\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_sdk_wheels(folder: Path) -> dict[str, Path]:
    """Each wheel's path, by its distribution's name."""
    folder.mkdir(parents=True, exist_ok=True)
    return {
        module.replace("_", "-"): _write(folder, module, place)
        for module, place in sdk_files().modules.items()
    }


def _write(folder: Path, module: str, place: Path) -> Path:
    distribution = metadata.distribution(module)
    stem = f"{module}-{distribution.version}"
    files = {
        f"{module}/{path.relative_to(place).as_posix()}": path.read_bytes()
        for path in sorted(place.rglob("*"))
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
