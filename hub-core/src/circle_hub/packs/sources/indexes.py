"""Finding and downloading distributions: on a team's index, on the mirror, or in folders."""

import re
import ssl
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from packaging.specifiers import SpecifierSet

from circle_hub_contracts import HubError

from ...wording import MESSAGES
from .mirror import Mirror

if TYPE_CHECKING:
    from httpx2 import Request, Response
    from unearth import Link, PackageFinder

Logins = Callable[[str], tuple[str, str] | None]
"""Gives the user and the password for an index's address."""

_SECONDS = 60
_LOGIN_IN_URL = re.compile(r"(?<=://)[^/\s]*@")


@dataclass(frozen=True, slots=True)
class IndexAddress:
    url: str
    """With no user and no closing slash, so that one index has one spelling."""
    user: str | None

    @property
    def with_user(self) -> str:
        return self.url.replace("://", f"://{self.user}@", 1) if self.user else self.url

    @property
    def login_name(self) -> str:
        return unquote(self.user or "__token__")


def index_address(typed: str) -> IndexAddress:
    try:
        parts = urlsplit(typed.strip())
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_whole = False
    if not is_whole or parts.query or parts.fragment or re.search(r"\s", typed.strip()):
        raise MESSAGES.error("index_address_wrong")
    if parts.password is not None:
        raise MESSAGES.error("index_password_in_url")
    host = parts.netloc.rpartition("@")[2].lower()
    return IndexAddress(f"{parts.scheme}://{host}{parts.path.rstrip('/')}", parts.username)


def without_logins(text: str) -> str:
    return _LOGIN_IN_URL.sub("", text)


def not_fetched(cause: object) -> HubError:
    return MESSAGES.error("pack_not_fetched", cause=without_logins(str(cause))[:800])


def best_match(
    finder: "PackageFinder", name: str, wanted: SpecifierSet
) -> tuple["Link | None", list[str]]:
    """The best link, and all versions found. As with pip, a pre-release is the last resort."""
    match = finder.find_best_match(f"{name}{wanted}", allow_prereleases=True)
    versions = [*dict.fromkeys(str(each.version) for each in match.candidates)]
    fitting = set(wanted.filter(versions))
    return next((each.link for each in match.applicable if each.version in fitting), None), versions


@contextmanager
def on_index(index: str, logins: Logins, mirror: Mirror) -> Iterator["PackageFinder"]:
    """Looks at this index alone. Its password goes to no other origin, whatever it links to."""
    from httpx2 import URL, BasicAuth

    login, home = logins(index), URL(index)

    def sign(request: "Request") -> "Request":
        is_home = (request.url.scheme, request.url.netloc) == (home.scheme, home.netloc)
        return next(BasicAuth(*login).auth_flow(request)) if login and is_home else request

    def require_answer(response: "Response") -> None:
        """unearth would take a refusal for an index that lacks the name."""
        if response.status_code in (401, 403):
            key = "index_refuses_password" if login else "index_wants_password"
            raise MESSAGES.error(key, index=index)
        if response.is_error and response.status_code != 404:
            raise not_fetched(f"{index}: HTTP {response.status_code}")

    plain = [home.netloc.decode()] if home.scheme == "http" else []
    with _finder(mirror, [index], (), plain) as finder:
        finder.session.auth = sign  # type: ignore[attr-defined]
        finder.session.event_hooks = {"response": [require_answer]}  # type: ignore[attr-defined]
        yield finder


@contextmanager
def in_folders(folders: Sequence[Path], mirror: Mirror) -> Iterator["PackageFinder"]:
    with _finder(mirror, (), [str(folder.resolve()) for folder in folders]) as finder:
        yield finder


@contextmanager
def on_mirror(mirror: Mirror) -> Iterator["PackageFinder"]:
    plain = [urlsplit(without_logins(url)).netloc for url in mirror.indexes if url[:5] == "http:"]
    with _finder(mirror, mirror.indexes, mirror.find_links, plain) as finder:
        yield finder


@contextmanager
def _finder(
    mirror: Mirror, indexes: Sequence[str], links: Sequence[str], plain_hosts: Sequence[str] = ()
) -> Iterator["PackageFinder"]:
    """`plain_hosts` are those that an admin named with http://, which unearth would pass over."""
    from httpx2 import HTTPError, InvalidURL
    from unearth import PackageFinder, UnpackError
    from unearth.auth import MultiDomainBasicAuth
    from unearth.fetchers import PyPIClient

    try:
        with PyPIClient(
            trusted_hosts=[*mirror.trusted_hosts, *plain_hosts],
            verify=ssl.create_default_context(cafile=mirror.cert) if mirror.cert else True,
            proxy=mirror.proxy,
            timeout=_SECONDS,
            follow_redirects=True,
            auth=MultiDomainBasicAuth(prompting=False, index_urls=[*indexes, *links]),
        ) as session:
            finder = PackageFinder(
                session,  # type: ignore[arg-type]
                index_urls=indexes,
                find_links=links,
                only_binary=[":all:"],
            )
            if not (indexes or links):
                finder.sources.clear()  # Otherwise it falls back to the public index.
            yield finder
    except (
        HTTPError,
        InvalidURL,
        UnpackError,
        ValueError,
        ssl.SSLError,
        FileNotFoundError,
    ) as error:
        raise not_fetched(f"{', '.join(indexes)}: {error}" if indexes else error) from None
