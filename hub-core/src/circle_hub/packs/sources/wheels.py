"""A wheel, known by its bytes, and where it came from."""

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
