"""The built-in parsers, as a plugin. A parser's libraries are imported when it is first used."""

from circle_hub_contracts import Document, Limits

from ..hookspecs import hookimpl
from .formats import FORMATS, ZIP, has_a_parser, media_type_of, parse
from .original import Original

__all__ = ["FORMATS", "ZIP", "Original", "has_a_parser", "hub_parse", "media_type_of"]


@hookimpl
def hub_parse(data: bytes, media_type: str, name: str, limits: Limits) -> Document | None:
    if all(each.media_type != media_type for each in FORMATS):
        return None
    return parse(Original(data, name, media_type, limits))
