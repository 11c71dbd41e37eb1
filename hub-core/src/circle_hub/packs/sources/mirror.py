"""The machine's pip configuration. uv reads none of it, so it is handed over."""

import configparser
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from platformdirs import site_config_dir, user_config_path

from ...wording import MESSAGES

_PUBLIC_INDEX = "https://pypi.org/simple"


@dataclass(frozen=True, slots=True)
class Mirror:
    """Where dependencies come from. Its addresses may hold passwords."""

    index: str | None
    extra_indexes: tuple[str, ...]
    find_links: tuple[str, ...]
    trusted_hosts: tuple[str, ...]
    no_index: bool
    cert: str | None
    proxy: str | None

    @property
    def indexes(self) -> tuple[str, ...]:
        return () if self.no_index else (*self.extra_indexes, self.index or _PUBLIC_INDEX)

    def environment(self) -> dict[str, str]:
        """Environment variables for uv. As arguments, passwords would show in the process list."""
        wanted = {
            "UV_DEFAULT_INDEX": self.index,
            "UV_INDEX": " ".join(self.extra_indexes),
            "UV_FIND_LINKS": ",".join(self.find_links),
            "UV_INSECURE_HOST": " ".join(self.trusted_hosts),
            "SSL_CERT_FILE": self.cert,
            "HTTP_PROXY": self.proxy,
            "HTTPS_PROXY": self.proxy,
        }
        return {**os.environ, **{name: value for name, value in wanted.items() if value}}


def machine_mirror() -> Mirror:
    """An index that is named by uv's own variables comes before pip's."""
    pip, named = _pip_options(), os.environ.get
    extra = named("UV_INDEX") or named("UV_EXTRA_INDEX_URL") or pip.get("extra-index-url", "")
    links = (each if "://" in each else _folder(each) for each in pip.get("find-links", "").split())
    return Mirror(
        index=named("UV_DEFAULT_INDEX") or named("UV_INDEX_URL") or pip.get("index-url"),
        extra_indexes=tuple(extra.split()),
        find_links=tuple(filter(None, links)),
        trusted_hosts=tuple(pip.get("trusted-host", "").split()),
        no_index=pip.get("no-index", "").lower() in ("1", "true", "yes", "on"),
        cert=pip.get("cert") and str(Path(pip["cert"]).expanduser()),
        proxy=pip.get("proxy"),
    )


def _folder(name: str) -> str | None:
    """pip passes over a folder that is absent, where uv would fail."""
    path = Path(name).expanduser()
    return str(path.resolve()) if path.exists() else None


def _pip_options() -> dict[str, str]:
    parser = configparser.RawConfigParser()
    try:
        parser.read(_pip_files(), encoding="utf-8-sig")
    except (configparser.Error, UnicodeDecodeError) as error:
        # Not its message, which quotes a line that may hold a password.
        raise MESSAGES.error(
            "pip_config_wrong", file=getattr(error, "source", "pip.conf")
        ) from None
    pairs = [
        pair for name in ("global", "install") if name in parser for pair in parser.items(name)
    ]
    pairs += [(name[4:], value) for name, value in os.environ.items() if name.startswith("PIP_")]
    return {name.lower().replace("_", "-"): value for name, value in pairs if value}


def _pip_files() -> list[Path]:
    """In pip's order: a later file overrides an earlier one."""
    named = os.environ.get("PIP_CONFIG_FILE")
    if named == os.devnull:
        return []
    folders = [*map(Path, site_config_dir("pip", multipath=True).split(os.pathsep)), Path("/etc")]
    if not (named and Path(named).exists()):
        folders += [Path.home() / ".pip", Path.home() / ".config/pip", user_config_path("pip")]
    files = [folder / "pip.conf" for folder in (*folders, Path(sys.prefix))]
    return [*files, Path(named)] if named else files
