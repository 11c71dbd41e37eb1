"""The build site: ISO-8859-1, attributes without quotes, and some dead links."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from .serving import Logged, Response, Simulator


@dataclass
class SiteBuild:
    name: str
    is_released: bool = True
    tree: Literal["good", "dead", "broken"] | None = "good"
    based_on: str | None = None


@dataclass
class Listing:
    page: str
    builds: list[SiteBuild] = field(default_factory=list)
    hub: str | None = None
    """The page that links it, if the index doesn't."""
    is_dead: bool = False


class BuildSite(Simulator):
    def __init__(self, listings: Sequence[Listing], tree_of: Callable[[str], bytes]) -> None:
        super().__init__()
        self.listings = list(listings)
        self._tree_of = tree_of

    def answer(self, request: Logged) -> Response:
        name = request.path.rpartition("/")[2]
        if name in ("", "index.html"):
            return _links(dict.fromkeys(each.hub or each.page for each in self.listings))
        if below := [each.page for each in self.listings if each.hub == name]:
            return _links(dict.fromkeys(["index.html", *below]))
        for listing in self.listings:
            if listing.page == name and not listing.is_dead:
                return _page("\n".join(map(_entry, reversed(listing.builds))))
            for build in listing.builds if name.startswith("command_tree-") else ():
                if name == f"command_tree-{build.name}.xml" and build.tree in ("good", "broken"):
                    tree = self._tree_of(build.name)
                    return Response(tree if build.tree == "good" else tree[: len(tree) // 2])
        return Response(b"\0" * 1024) if name == "image.bin" else super().answer(request)


def _entry(build: SiteBuild) -> str:
    name, folder = build.name, build.name.rpartition("_")[2]
    base = f"based on {build.based_on} " if build.based_on else ""
    released = "Released on 2026-06-27" if build.is_released else ""
    files = [f"command_tree-{name}.xml"] * bool(build.tree) + [f"Bugs_Fixed_with_{name}.html"]
    links = " ".join(f"<a href={folder}/{each}>{each}</a>" for each in files)
    heading = f"<font color=red>{name} (build on 2026-06-26 12:06:23 ): {base}{released}</font><br>"
    image = f"<a href={folder}/image.bin>image</a> 412 MB, SHA-256 {'0' * 64} "
    # Some aliases have no link at all.
    return heading if build.based_on and int(folder) % 2 else f"{heading}\n{image}{links}<br>"


def _links(pages: dict[str, None]) -> Response:
    return _page("\n".join(f"<li><a href={page}>{page}</a>" for page in pages))


def _page(body: str) -> Response:
    text = f"<html><body bgcolor=white>© Builds\xa0<hr>\n{body}"
    return Response(text.encode("iso-8859-1"), headers={"Content-Type": "text/html"})
