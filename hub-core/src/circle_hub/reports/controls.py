"""Escaping a document's control characters, so that a report can't control a terminal."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LEGAL_BUT_ACTIVE = re.compile(r"[\r\x7f-\x9f]")


def for_reading(text: str) -> str:
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def for_json(text: str) -> str:
    """Escape the control characters that the JSON encoder leaves. The value is unchanged."""
    return _LEGAL_BUT_ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def for_xml(text: str) -> str:
    return _LEGAL_BUT_ACTIVE.sub(lambda found: f"&#{ord(found[0])};", xml_characters(text))


def xml_characters(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)
