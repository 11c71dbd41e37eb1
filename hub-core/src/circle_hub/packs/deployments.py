"""A deployment as a TOML file: the active packs, by their bytes, and their saved defaults."""

import tomllib
from typing import Literal, Self

import tomli_w
from pydantic import ConfigDict, Field, ValidationError, model_validator

from circle_hub_contracts import MIB, JsonObject, Shape

from ..wording import MESSAGES
from .results import first_fault
from .sources.origins import Wheel

BESIDE = "beside"
"""The source of a pack that pip or uv installed in the Hub's own environment."""
LARGEST_DEPLOYMENT = 4 * MIB


class FrozenPack(Shape):
    model_config = ConfigDict(extra="forbid")

    distribution: str
    version: str
    source: str
    file: str | None = None
    sha256: str
    """Of its wheel; for a pack beside the Hub, of its files."""
    defaults: JsonObject = Field(default_factory=dict)
    dependencies: tuple[Wheel, ...] = ()

    @property
    def wheels(self) -> tuple[Wheel, ...]:
        if self.source == BESIDE:
            return ()
        own = self.model_dump(include={"version", "source", "file", "sha256"})
        return (Wheel.model_validate(own | {"name": self.distribution}), *self.dependencies)

    @model_validator(mode="after")
    def _names_a_wheel(self) -> Self:
        _ = self.wheels
        return self


class Deployment(Shape):
    model_config = ConfigDict(extra="forbid")

    format: Literal[1]
    packs: dict[str, FrozenPack]

    def toml(self) -> str:
        try:
            return tomli_w.dumps(self.model_dump(mode="json", exclude_defaults=True))
        except TypeError:
            raise MESSAGES.error("deployment_has_null") from None


def read_deployment(data: bytes) -> Deployment:
    if len(data) > LARGEST_DEPLOYMENT:
        raise MESSAGES.error("deployment_wrong", cause=f"> {LARGEST_DEPLOYMENT // MIB} MiB")
    # PowerShell's `>` writes UTF-16.
    encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    try:
        return Deployment.model_validate(tomllib.loads(data.decode(encoding)))
    except ValidationError as error:
        raise MESSAGES.error("deployment_wrong", cause=first_fault(error)) from None
    except (ValueError, RecursionError) as error:
        raise MESSAGES.error("deployment_wrong", cause=str(error)[:200]) from None
