"""A wheel, known by its bytes, and where it came from."""

from pydantic import Field, field_validator

from circle_hub_contracts import Shape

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
