"""The built-in parsers, as a plugin. A parser's libraries are imported when it is first used."""

from circle_hub_contracts import Document, Limits

from ..hookspecs import hookimpl
from .formats import FORMATS, ZIP, has_a_parser, media_type_of, parse
from .original import Original

__all__ = [
    "FORMATS",
    "ZIP",
    "Original",
    "has_a_parser",
    "hub_parse",
    "media_type_of",
    "members_of",
    "text_in",
]


@hookimpl
def hub_parse(data: bytes, media_type: str, name: str, limits: Limits) -> Document | None:
    if all(each.media_type != media_type for each in FORMATS):
        return None
    return parse(Original(data, name, media_type, limits))


def text_in(data: bytes, name: str) -> str:
    """Decode a text file as the parsers do, normalising line ends, or raise `PARSE_FAILED`."""
    from .decoding import text_of, with_line_feeds

    return with_line_feeds(text_of(Original(data, name, media_type_of(name), Limits())))


def members_of(
    data: bytes, name: str, suffixes: tuple[str, ...], limits: Limits
) -> dict[str, bytes]:
    """The files with these suffixes in a zip. An uploaded folder is a zip too."""
    from .packages import Package

    package = Package(Original(data, name, ZIP, limits))
    wanted = (each for each in sorted(package.entries) if each.lower().endswith(suffixes))
    return {each: package.unpack(package.entries[each]) for each in wanted}
