"""For system packs: reading replies, and saying why an id gives no document."""

from collections.abc import Iterable
from typing import TypeVar
from urllib.parse import quote

from pydantic import TypeAdapter, ValidationError

from circle_hub_contracts import HubError, Listed, Reply, Step

from .markup import escaped
from .wording import MESSAGES

T = TypeVar("T")


def read_json(reply: Reply, shape: type[T]) -> T:
    """Validate a JSON reply.

    An error names the bad field but not its value, which may be private.
    """
    try:
        return TypeAdapter(shape).validate_json(reply.body)
    except ValidationError as error:
        faults = error.errors(include_input=False)[:3]
        cause = "; ".join(f"/{'/'.join(map(str, each['loc']))}: {each['msg']}" for each in faults)
        raise unexpected(reply, cause) from None


def unexpected(reply: Reply, cause: str) -> HubError:
    return MESSAGES.error("reply_unexpected", url=reply.url, cause=cause)


def not_found(wanted: str) -> HubError:
    return MESSAGES.error("id_not_found", id=wanted[:200])


def unknown_id(wanted: str, forms: str) -> HubError:
    return MESSAGES.error("id_malformed", id=wanted[:200], forms=forms)


def listing(resource: str, title: str, entries: Iterable[Listed]) -> Step:
    """A document that lists others, each with the external id to read it by."""
    listed = tuple(entries)
    lines = [f"# {escaped(title)}", ""]
    for each in listed:
        plain_id = "".join(quote(char) if char in "`\r\n" else char for char in each.id)
        words = escaped(f"{each.text} {each.title}")
        lines.append(f"- {words} `{resource}:{plain_id}`" if each.id else f"- {words}")
    return Step(name="listing.md", text="\n".join(lines) + "\n", listed=listed)
