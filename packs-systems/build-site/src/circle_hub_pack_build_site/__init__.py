"""The system pack for the build site. It gives a page's texts and links, and knows no product."""

from collections.abc import Iterator
from urllib.parse import unquote, urldefrag, urljoin

from lxml import etree

from circle_hub_contracts import (
    ExampleCall,
    Examples,
    Listed,
    Manifest,
    PackKind,
    PackSettings,
    Read,
    Reply,
    Route,
    Setting,
    Step,
    System,
)
from circle_hub_plugins import hookimpl
from circle_hub_plugins.replies import listing, unexpected

from .wording import MESSAGES

# No route allows downloading a build's image.
SYSTEM = System(
    settings=(Setting(name="index", title=MESSAGES.text("index"), default=""),),
    routes=tuple(
        Route(method="GET", path=path)
        for path in ("/", "/{folder*}/", "/{page*}.html", "/{page*}.htm", "/{file*}.xml")
    ),
    probe="index",
)


@hookimpl
def hub_manifest() -> Manifest:
    return Manifest(
        name="build-site", kind=PackKind.SYSTEM, title=MESSAGES.text("title"), system=SYSTEM
    )


@hookimpl
def hub_examples() -> Examples:
    return Examples(
        calls=(
            ExampleCall(
                hook="hub_connect",
                arguments={
                    "resource": "r",
                    "wanted": "index",
                    "settings": {"url": "http://192.0.2.1", "index": ""},
                    "replies": {},
                },
            ),
        )
    )


@hookimpl
def hub_connect(
    resource: str, wanted: str, settings: PackSettings, replies: dict[str, Reply]
) -> Step:
    link = settings["index"].lstrip("/") if wanted == "index" else wanted
    if link.endswith(".xml"):
        return Step(name=unquote(link.rpartition("/")[2]), download=Read(link=link))
    if not replies:
        return Step(reads={"page": Read(link=link)})
    entries = list(_in_order(replies["page"], settings["url"].rstrip("/") + "/"))
    if wanted == "index" and not any(each.id for each in entries):
        raise unexpected(replies["page"], "<a href> × 0")
    return listing(resource, wanted, entries)


def _in_order(page: Reply, site: str) -> Iterator[Listed]:
    """Each link with the text since the link before it. The markup around them means nothing."""
    # Events, not a tree: a page that never closes its tags would be too deep for one.
    parser = etree.HTMLParser(encoding="iso-8859-1", target=_Pieces())  # type: ignore[arg-type]
    pieces: list[tuple[str | None, list[str]]] = etree.fromstring(page.body or b" ", parser)  # type: ignore[assignment]
    before = ""
    for href, texts in pieces:
        text = " ".join("".join(texts).split())
        if href is None:
            before = f"{before} {text}".strip()
        else:
            yield Listed(id=_target(page.url, href).removeprefix(site), title=text, text=before)
            before = ""
    if before:
        yield Listed(text=before)


def _target(url: str, href: str) -> str:
    try:
        return urldefrag(urljoin(url, href.strip())).url
    except ValueError:
        return ""


class _Pieces:
    """A parser's target that keeps runs of text, each with the link that it is in."""

    def __init__(self) -> None:
        self._pieces: list[tuple[str | None, list[str]]] = [(None, [])]

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "a" and "href" in attributes:
            self._pieces.append((attributes["href"], []))
        elif tag in ("br", "p", "div", "li", "td", "tr", "hr"):
            self._pieces.append((None, []))

    def end(self, tag: str) -> None:
        if tag == "a":
            self._pieces.append((None, []))

    def data(self, text: str) -> None:
        self._pieces[-1][1].append(text)

    def close(self) -> list[tuple[str | None, list[str]]]:
        return self._pieces
