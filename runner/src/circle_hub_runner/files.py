"""The user's files: what is uploaded, and where the report may go."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from circle_hub_contracts.operations import GivenSource, HubDescription, IsInput
from circle_hub_plugins.local import printable, read_file_or_folder

from .client import Hub
from .wording import MESSAGES

_EXTERNAL_ID = re.compile(r"[A-Za-z][\w-]+:[^/\\].*")
_GROUP = re.compile(r"([a-z_]+)=(.+)")
_FORMATS = {"xml": "junit", "htm": "html", "markdown": "md", "": "md"}
_FORMATS |= {name: name for name in ("md", "html", "xlsx", "km", "xmind", "sarif", "junit")}


def local_path(name: str) -> Path | None:
    """The local path, or None for a business system's id, which the Hub fetches itself."""
    path = Path(name).expanduser()
    return None if _EXTERNAL_ID.fullmatch(name) and not path.exists() else path


def split_source(text: str) -> tuple[str | None, str]:
    """`GROUP=PATH`, or a path alone."""
    named = _GROUP.fullmatch(text)
    return (named[1], named[2]) if named and not Path(text).exists() else (None, text)


@dataclass(frozen=True)
class Uploader:
    hub: Hub
    about: HubDescription

    def ref(self, name: str) -> str:
        if (path := local_path(name)) is None:
            return name
        about = self.about
        return self.hub.upload(*read_file_or_folder(path, about.limits, lambda: about.suffixes))

    def source(self, text: str) -> GivenSource:
        group, name = split_source(text)
        return GivenSource(ref=self.ref(name), group=group)


def format_for(output: Path, inputs: Sequence[str]) -> str:
    """Choose and check the report's format, before any agent runs and costs money."""
    kind = _FORMATS.get(output.suffix.lower().removeprefix("."))
    if kind is None:
        raise MESSAGES.error("output_format_unknown", path=output)
    if output.is_dir() or not output.parent.is_dir():
        raise MESSAGES.error("output_has_no_folder", path=output)
    real = output.resolve()
    for path in filter(None, map(local_path, inputs)):
        is_same = output.exists() and path.exists() and output.samefile(path)
        # The next round would read any other report as cases, or as a source.
        if is_same or (real.is_relative_to(path.resolve()) and kind != "sarif"):
            raise MESSAGES.error("output_is_reviewed", path=output, reviewed=path)
    return kind


def refuse_if_input(hub: Hub, run: str, output: Path) -> None:
    """A round inherits sources that no flag names, so only the Hub knows all of its files."""
    try:
        data = output.read_bytes() if output.is_file() else b""
    except OSError as error:
        raise MESSAGES.error("output_unwritable", path=output, cause=error.strerror) from None
    names = [printable(each.name) for each in (output, output.resolve())]
    if data and hub.ask(IsInput(run=run, names=names, sha256=sha256(data).hexdigest())):
        raise MESSAGES.error("output_was_given", path=output)


def save(output: Path, data: bytes) -> None:
    try:
        output.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        output.write_bytes(data)
    except OSError as error:
        raise MESSAGES.error("output_unwritable", path=output, cause=error.strerror) from None
