"""A wheel's file."""

import re
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from ...records import sha256
from .indexes import not_fetched, without_logins
from .origins import Wheel

_ABOUT = re.compile(r"([\w.]+-[\w.+!]+)\.dist-info/WHEEL", re.ASCII)
_TAG = re.compile(r"^Tag: *([\w.]+)-([\w.]+)-([\w.]+)\s*$", re.ASCII | re.MULTILINE)
_LONGEST_ABOUT = 65_536


@dataclass(frozen=True, slots=True)
class WheelFile:
    wheel: Wheel
    path: Path

    @classmethod
    def at(cls, path: Path, source: str) -> Self:
        try:
            name, version, _, _ = parse_wheel_filename(path.name)
            wheel = Wheel(
                name=name,
                version=str(version),
                source=without_logins(source),
                file=path.name,
                sha256=sha256(path.read_bytes()),
            )
        except (InvalidWheelFilename, ValueError) as error:
            raise not_fetched(error) from None
        return cls(wheel, path)


def name_as_built(path: Path) -> str:
    """A browser saves a second download as `NAME (1).whl`. The wheel itself says what it is."""
    try:
        with zipfile.ZipFile(path) as archive:
            (about,) = filter(None, map(_ABOUT.fullmatch, archive.namelist()))
            with archive.open(about[0]) as file:
                tags = _TAG.findall(file.read(_LONGEST_ABOUT).decode())
        parts = (".".join(sorted(set(each))) for each in zip(*tags, strict=True))
        built = "-".join([about[1], *parts]) + ".whl"
        name, version, _, built_for = parse_wheel_filename(built)
    except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return path.name  # Unpacking it will report the error.
    with suppress(InvalidWheelFilename):
        said = parse_wheel_filename(path.name)
        if (said[0], said[1], said[3]) == (name, version, built_for):
            return path.name
    return built
