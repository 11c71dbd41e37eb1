"""A wheel, known by its bytes, and where it came from."""

import re
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from pydantic import Field, field_validator

from circle_hub_contracts import Shape

from ...records import sha256
from .indexes import not_fetched, without_logins

MIRROR = "mirror"
FROM_INDEX = "index+"
_ABOUT = re.compile(r"([\w.]+-[\w.+!]+)\.dist-info/WHEEL", re.ASCII)
_TAG = re.compile(r"^Tag: *([\w.]+)-([\w.]+)-([\w.]+)\s*$", re.ASCII | re.MULTILINE)
_LONGEST_ABOUT = 65_536


class Wheel(Shape):
    name: str
    version: str
    source: str
    """`index+URL`, `mirror`, or the path or URL of the wheel or of what it was built from."""
    file: str = Field(pattern=r"^[A-Za-z0-9_.+!-]{1,240}\.whl$")
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")
    """Also the name of the object that holds it."""

    @field_validator("sha256", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        return value.lower() if isinstance(value, str) else value

    @property
    def index(self) -> str | None:
        return self.source.removeprefix(FROM_INDEX) if self.source.startswith(FROM_INDEX) else None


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
