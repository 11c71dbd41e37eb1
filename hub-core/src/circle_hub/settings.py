"""Configuration, from `CIRCLE_HUB_*` and nowhere else."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from circle_hub_contracts import HubError, Language, Limits

from .wording import MESSAGES

PREFIX = "CIRCLE_HUB_"
ANSWER_BYTES = 10_000
"""The longest answer that every known client passes on whole."""
MOST_ANSWER_BYTES = 1_000_000
_RETIRED_PREFIX = "CIRCLE_SERVER_"
_RETIRED_KEYCHAIN = ("CIRCLE_HUB_KEYCHAIN_SERVICE", "CIRCLE_HUB_KEYCHAIN_ACCOUNT")
_TLS_OR_LOOPBACK = re.compile(
    r"https://[^/\s@]+(/\S*)?|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/\S*)?"
)

Names = Annotated[tuple[str, ...], NoDecode]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_nested_delimiter="_",
        env_nested_max_split=1,
        env_ignore_empty=True,
        frozen=True,
    )

    data: Path = Field(default=Path("~/.circle-hub"), validate_default=True)
    host: str = "127.0.0.1"
    port: int = Field(default=8731, ge=0, le=65535)
    url: str | None = None
    token: SecretStr = SecretStr("")
    database_url: str | None = None
    objects_url: str | None = None
    objects_key_id: str = ""
    objects_secret: SecretStr = SecretStr("")
    objects_region: str | None = Field(default=None, pattern=r"^[A-Za-z0-9_-]+$")
    objects_style: Literal["path", "virtual-hosted"] = "path"
    objects_seconds: float = Field(default=15, ge=0.1, le=3600)
    lost_keys: str | None = None
    otlp_url: str | None = Field(default=None, pattern=r"^https?://[^/\s]+\S*$")
    lang: Language = Language.ZH
    sandbox: Literal["on", "off"] = "on"
    public_url: str | None = Field(default=None, pattern=r"^https?://[^/\s]+")
    rate: NonNegativeFloat = 200
    answer_bytes: int = Field(default=ANSWER_BYTES, ge=ANSWER_BYTES, le=MOST_ANSWER_BYTES)
    client_key_seconds: NonNegativeFloat = 24 * 3600
    backups: Path | None = None
    backups_kept: int = Field(default=7, ge=1)
    log_days: int = Field(default=90, ge=0, le=36_500)
    oidc_issuer: str | None = None
    oidc_client_id: str = ""
    oidc_client_secret: SecretStr = SecretStr("")
    oidc_users: Names = ()
    oidc_groups: Names = ()
    oidc_packs: Names = ()
    oidc_scopes: str | None = None
    oidc_name_claim: str = "preferred_username"
    oidc_groups_claim: str = "groups"
    limit: Limits = Field(default_factory=Limits)

    @field_validator("data")
    @classmethod
    def _absolute(cls, data: Path) -> Path:
        return data.expanduser().resolve()

    @field_validator("lang", "sandbox", "objects_style", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("oidc_users", "oidc_groups", "oidc_packs", mode="before")
    @classmethod
    def _listed(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        return [name.strip() for name in re.split("[,，;\n]", value) if name.strip()]

    @field_validator("oidc_issuer")
    @classmethod
    def _issuer(cls, url: str | None) -> str | None:
        """Require TLS: over plain HTTP, an attacker on the network could substitute keys."""
        if url and not _TLS_OR_LOOPBACK.fullmatch(url := url.strip()):
            raise ValueError("it must begin with https://, unless the provider is on loopback")
        return url and url.removesuffix("/.well-known/openid-configuration").rstrip("/")

    @property
    def sandboxed(self) -> bool:
        return self.sandbox == "on"

    @property
    def backup_folder(self) -> Path:
        return self.backups.expanduser().resolve() if self.backups else self.data / "backups"

    @property
    def base_url(self) -> str:
        """Where clients reach this Hub."""
        if self.public_url:
            return self.public_url.rstrip("/")
        host = "127.0.0.1" if self.host in ("0.0.0.0", "::") else self.host
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"


def load_settings(**overrides: Any) -> Settings:
    """Load the settings from the environment. Any `overrides` that are not `None` win."""
    retired = [
        MESSAGES.problem("setting_retired", name=name, new=_replacement(name))
        if name.startswith(_RETIRED_PREFIX)
        else MESSAGES.problem("keychain_retired", name=name)
        for name in sorted(os.environ)
        if name.startswith(_RETIRED_PREFIX) or name in _RETIRED_KEYCHAIN
    ]
    if retired:
        raise HubError(*retired)
    try:
        settings = Settings(
            **{name: value for name, value in overrides.items() if value is not None}
        )
    except ValidationError as error:
        raise HubError(
            *(
                MESSAGES.problem(
                    "setting_invalid",
                    name=PREFIX + "_".join(map(str, each["loc"])).upper(),
                    cause=each["msg"],
                )
                for each in error.errors()
            )
        ) from None
    sign_in = (
        settings.oidc_issuer,
        settings.oidc_client_id,
        settings.oidc_users or settings.oidc_groups,
    )
    if any(sign_in) and not all(sign_in):
        raise MESSAGES.error("oidc_incomplete")
    return settings


def _replacement(name: str) -> str:
    return PREFIX + name.removeprefix(_RETIRED_PREFIX)
