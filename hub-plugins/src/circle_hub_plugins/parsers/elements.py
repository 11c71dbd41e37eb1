"""XML bytes to elements, with nothing expanded and nothing fetched."""

from lxml import etree

from .original import Original

Element = etree._Element


def check_markup_size(markup: bytes, original: Original) -> None:
    original.check_piece_count(markup.count(b"<") - markup.count(b"</"))
    original.check_piece_count(markup.count(b'="') + markup.count(b"='"), 20)


def load_xml(original: Original) -> Element:
    check_markup_size(original.data, original)
    # `huge_tree` lifts libxml2's own depth of 256: a map nests three elements for each topic.
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        root = etree.fromstring(original.data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        cause = str(error.msg).partition(", line ")[0].strip()
        if "Excessive depth" in cause:
            raise original.limits.exceeded("depth") from None
        raise original.failed(
            "parse_syntax", kind="XML", line=error.lineno, column=error.offset, cause=cause
        ) from None
    # lxml would expand a declared entity in an attribute, whatever the parser was told.
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():  # type: ignore[union-attr]
        raise original.failed("parse_entities")
    return root


def local_name(element: Element) -> str:
    """The tag without its namespace; an entity reference has none."""
    tag = element.tag
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""
