"""What packaging metadata says of the packs and of their dependencies. Nothing is imported."""

import logging
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import metadata
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from circle_hub_contracts import Text

from ..wording import MESSAGES
from .files import Files
from .launching import place_of, sdk_places

if TYPE_CHECKING:
    from packaging.requirements import Requirement

GROUP = "circle_hub.packs"
SDK = "circle-hub-plugins"
_REQUIRES = re.compile("^Requires-Dist: *(.+)", re.MULTILINE)
_NOT_OF_AN_EXTRA = re.compile(r"(?!.*;.*\bextra *==)\s*([\w.-]+)")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Candidate:
    """An entry point that may turn out to be a pack."""

    name: str
    distribution: str
    version: str
    files: Files
    problem: Text | None = None


def candidates(folder: Path | None = None) -> list[Candidate]:
    """The packs of this environment, or of one site folder.

    Each distribution is read separately, so that one with damaged metadata can't hide the others.
    """
    found: list[Candidate] = []
    seen: set[str] = set()
    for distribution in metadata.distributions(path=[str(folder)] if folder else sys.path):
        try:
            if GROUP not in (distribution.read_text("entry_points.txt") or ""):
                continue
            facts = distribution.metadata
        except (OSError, ValueError) as error:
            log.warning("A distribution's metadata can't be read: %s", error)
            continue
        name = re.sub(r"[-_.]+", "-", facts["Name"] or "?").lower()
        if name not in seen:
            seen.add(name)
            requires = tuple(facts.get_all("Requires-Dist") or ())
            found += _candidates_of(distribution, name, facts["Version"] or "0", requires)
    return found


def _candidates_of(
    distribution: metadata.Distribution, name: str, version: str, requires: tuple[str, ...]
) -> list[Candidate]:
    try:
        points = distribution.entry_points.select(group=GROUP)
        modules = _modules_of(distribution, [point.module for point in points])
    except Exception as error:
        problem = MESSAGES.text("pack_metadata_damaged", cause=error)
        return [Candidate(name, name, version, Files({}), problem)]
    return [
        Candidate(point.name, name, version, Files(modules, point.value, requires))
        for point in points
    ]


def sdk_files() -> Files:
    """The code that every worker runs."""
    return Files(sdk_places(), requires=(SDK,))


def site_folders() -> list[Path]:
    folders = map(Path, sys.path)
    return [each.resolve() for each in folders if each.name in ("site-packages", "dist-packages")]


def unmet_requirement(files: Files) -> Text | None:
    """Describes a dependency, such as the SDK, whose installed version the pack can't use."""
    for wanted, installed in _installed(files.requires):
        if not wanted.specifier.contains(installed.version, prereleases=True):
            key = "pack_sdk_unmet" if installed.name == SDK else "pack_dependency_unmet"
            return MESSAGES.text(key, wanted=wanted, installed=installed.version)
    return None


def modules_outside_site_folders(requires: Iterable[str]) -> dict[str, Path]:
    """The modules of these dependencies, and of theirs, that are editable or on `PYTHONPATH`."""
    sites = site_folders()
    modules: dict[str, Path] = {}
    seen: set[str] = set()
    waiting = list(requires)
    while waiting:
        wanted = _NOT_OF_AN_EXTRA.match(waiting.pop())
        if not wanted or (name := re.sub(r"[-_.]+", "-", wanted[1]).lower()) in seen:
            continue
        seen.add(name)
        for installed in islice(metadata.distributions(name=name), 1):
            waiting += _requirements(installed)
            is_in_site = Path(str(installed.locate_file(""))).resolve() in sites
            if not is_in_site or '"editable"' in (installed.read_text("direct_url.json") or ""):
                named = [point.module for point in installed.entry_points.select(group=GROUP)]
                modules |= _modules_of(installed, named or [name.replace("-", "_")])
    return modules


def _requirements(distribution: metadata.Distribution) -> list[str]:
    """The same as `requires`, which is slow: it parses the whole description."""
    head = (distribution.read_text("METADATA") or "").partition("\n\n")[0]
    return _REQUIRES.findall(head) if head else distribution.requires or []


def _installed(requires: Iterable[str]) -> Iterator[tuple["Requirement", metadata.Distribution]]:
    # Imported late: a start that finds every manifest in the cache never gets here.
    from packaging.requirements import InvalidRequirement, Requirement

    for text in requires:
        try:
            wanted = Requirement(text)
            if not wanted.marker or wanted.marker.evaluate({"extra": ""}):
                yield wanted, metadata.distribution(wanted.name)
        except (InvalidRequirement, metadata.PackageNotFoundError):
            continue  # If it is really needed, the import fails and says so.


def _modules_of(distribution: metadata.Distribution, named: Iterable[str]) -> dict[str, Path]:
    """The top-level modules that a distribution installed, and those of the `named` modules."""
    home = Path(str(distribution.locate_file("")))
    record = (distribution.read_text("RECORD") or "").splitlines()
    tops = [home / top for top in sorted({re.split("[/,]", line)[0] for line in record})]
    for path_file in [top for top in tops if top.suffix == ".pth" and top.is_file()]:
        for folder in map(Path, path_file.read_text(encoding="utf-8").splitlines()):
            # Only a `src` folder is taken. Any other is a whole checkout, with more than source in
            # it.
            if folder.name == "src" and folder.is_dir():
                tops += folder.iterdir()
    modules = {name: top.resolve() for top in tops if (name := _module_name(top, home))}
    for name in {module.partition(".")[0] for module in named} - modules.keys():
        beside = (place for place in (home / name, home / f"{name}.py") if place.exists())
        if place := next(beside, None) or place_of(name):
            modules[name] = place.resolve()
    return modules


def _module_name(top: Path, home: Path) -> str | None:
    name = top.name.partition(".")[0]
    is_code = top.suffix in (".py", ".so") or (not top.suffix and top != home and top.is_dir())
    return name if is_code and name.isidentifier() and not name.startswith("__") else None
