"""For system packs: files and folders over WebDAV. An id is a path; a folder's ends in a slash."""

from collections.abc import Iterator, Mapping
from urllib.parse import unquote, urlsplit

from lxml import etree

from circle_hub_contracts import Listed, Read, Reply, Step

from .replies import listing, unexpected

_DAV = "{DAV:}"
_VERSION = ("getetag", "getlastmodified", "getcontentlength")


def read_webdav(resource: str, wanted: str, replies: Mapping[str, Reply]) -> Step:
    path = wanted.lstrip("/")
    if path and not path.endswith("/"):
        read = Read(path="/{path*}", values={"path": path})
        return Step(name=path.rpartition("/")[2], download=read)
    if not replies:
        read = Read(method="PROPFIND", path="/{path*}", values={"path": path})
        return Step(reads={"folder": read})
    members = sorted(_members(replies["folder"], path), key=lambda each: each.id)
    return listing(resource, f"/{path}", members)


def _members(reply: Reply, folder: str) -> Iterator[Listed]:
    try:
        root = etree.fromstring(reply.body, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise unexpected(reply, f"XML: {error.msg}") from None
    if root.tag != f"{_DAV}multistatus":
        raise unexpected(reply, f"<{root.tag}> ≠ <multistatus>")
    found = [(_path(each), each) for each in root.iterfind(f"{_DAV}response")]
    # Behind a proxy the server's paths differ from the URL's. The shortest is the folder itself.
    own = min((path for path, _ in found), key=len, default="")
    for path, response in found:
        if path != own:
            name = path.rpartition("/")[2]
            slash = "" if response.find(f".//{_DAV}collection") is None else "/"
            marks = (response.findtext(f".//{_DAV}{each}") for each in _VERSION)
            yield Listed(
                id=folder + name + slash, title=name, version=" ".join(filter(None, marks))
            )


def _path(response: etree._Element) -> str:
    return unquote(urlsplit((response.findtext(f"{_DAV}href") or "").strip()).path).rstrip("/")
