"""The build site's pages, read by the order of their texts and links."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from urllib.parse import unquote

from circle_hub_contracts import Listed, Listings

_BUILD = r"[A-Za-z]+_FAM[XY](?:-[\w.-]{1,100}?)?(?:_\d+){1,20}"
_HEADING = re.compile(rf"(?<!\w)({_BUILD})\s*\(\s*build\s+on", re.IGNORECASE | re.ASCII)
_BASE = re.compile(rf"based\s+on\s*({_BUILD})", re.IGNORECASE | re.ASCII)
_RELEASED = re.compile(r"(?<![a-z])released\s+on", re.IGNORECASE)
_HUB_PAGE = re.compile(r"fam[xy]_\d+(?:[_.]\d+)*\.html?")
_MAINLINE = re.compile(r"rel_fam[xy]_\d+(?:[_.]\d+)*\.html?")
_ANY_LISTING = re.compile(r"(?:rel_)?fam[xy].*\.html?")


@dataclass
class SiteBuild:
    name: str
    text: str = ""
    """All the text between this build's name and the next one's."""
    tree: str | None = None
    """The external id of its own command tree."""

    @property
    def is_released(self) -> bool:
        return _RELEASED.search(self.text) is not None

    @property
    def base(self) -> str | None:
        found = _BASE.search(self.text)
        return found[1] if found else None


def pages(site: str, branches: Sequence[str], listings: Listings) -> list[str]:
    """The index, and the hub pages and listings that are known to be linked from it."""
    found = [f"{site}:index"]
    for page in found:
        if _file_name(page).startswith("rel_"):
            continue
        for link in listings.get(page, ()):
            name, linked = _file_name(link.id), f"{site}:{link.id}"
            is_chosen = _ANY_LISTING.fullmatch(name) and any(
                fnmatch(name, each) for each in branches
            )
            is_wanted = is_chosen or _HUB_PAGE.fullmatch(name) or _MAINLINE.fullmatch(name)
            if is_wanted and linked not in found:
                found.append(linked)
    return found


def builds_on(site: str, page: Sequence[Listed]) -> Iterator[SiteBuild]:
    build = SiteBuild("")
    for link in page:
        first, *rest = _HEADING.split(f"{link.text} {link.title}")
        build.text += f" {first}"
        for name, text in zip(rest[::2], rest[1::2], strict=True):
            if build.name:
                yield build
            build = SiteBuild(name, text)
        # A tree that is named for another build is not this one's own.
        if _file_name(link.id) == f"command_tree-{build.name.lower()}.xml":
            build.tree = f"{site}:{link.id}"
    if build.name:
        yield build


def _file_name(link: str) -> str:
    return unquote(re.split("[/:]", link)[-1]).lower()
