"""The allow-list. Every request, link and redirect passes `is_allowed` in its final form."""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

from httpx2 import URL, InvalidURL

from circle_hub_contracts import Read, Route

_PLACEHOLDER = re.compile(r"\{(\w+)(\*?)\}")
# Some servers decode before they route, or drop what follows a semicolon.
_LEAVES_ITS_PLACE = re.compile(r"[/\\\x00-\x1f]|^\.\.?(;|$)")


def base_url(text: str, root: str = "") -> URL | None:
    """A resource's URL, ending in a slash; `None` for anything but plain HTTP(S)."""
    try:
        url = URL(text)
        if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
            return None
        if url.userinfo or url.query or url.fragment:
            return None
        return URL(f"{str(url).rstrip('/')}/{quote(root.strip('/'))}".rstrip("/") + "/")
    except InvalidURL:
        return None


def origin_of(url: URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def address(base: URL, read: Read) -> URL:
    def filled(placeholder: re.Match[str]) -> str:
        value = read.values.get(placeholder[1], "")
        # Escaped dots are not resolved on the way, so the check sees what was asked for.
        segments = value.split("/") if placeholder[2] else [value]
        return "/".join(
            "%2E" * len(each) if each in (".", "..") else quote(each, safe="") for each in segments
        )

    if read.link is not None:
        url = base.join(read.link)
    else:
        url = URL(str(base) + _PLACEHOLDER.sub(filled, read.path).removeprefix("/"))
    return url.copy_merge_params(read.query) if read.query else url


def is_allowed(base: URL, routes: Iterable[Route], method: str, url: URL) -> bool:
    if origin_of(url) != origin_of(base) or url.userinfo:
        return False
    above, segments = _segments(base)[:-1], _segments(url)
    below = segments[len(above) :]
    if segments[: len(above)] != above or not below or "" in below[:-1]:
        return False
    if any(_LEAVES_ITS_PLACE.search(each) for each in below):
        return False
    path = "/" + "/".join(below)
    return any(
        route.method == method
        and set(url.params) <= set(route.query)
        and re.fullmatch(_pattern(route.path), path)
        for route in routes
    )


def _segments(url: URL) -> list[str]:
    return [unquote(each) for each in url.raw_path.decode().partition("?")[0].split("/")[1:]]


def _pattern(template: str) -> str:
    pieces = _PLACEHOLDER.split(template)
    holes = [".+" if star else "[^/]+" for star in pieces[2::3]]
    return "".join(re.escape(a) + b for a, b in zip(pieces[::3], [*holes, ""], strict=True))
