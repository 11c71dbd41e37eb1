"""Which parser reads which file."""

from importlib import import_module

from circle_hub_contracts import Document, Format

from .original import Original

PLAIN_TEXT = "text/plain"
MARKDOWN = "text/markdown"
ZIP = "application/zip"
_OFFICE = "application/vnd.openxmlformats-officedocument"

_PARSERS: dict[str, tuple[str, tuple[str, ...]]] = {
    "application/vnd.kityminder+json": ("maps.kityminder", (".km",)),
    "application/json": ("json_tree", (".json",)),
    "application/vnd.xmind.workbook": ("maps.xmind", (".xmind",)),
    "application/x-freemind": ("maps.freemind", (".mm",)),
    "text/x-opml": ("maps.opml", (".opml",)),
    f"{_OFFICE}.spreadsheetml.sheet": ("sheets.workbook", (".xlsx", ".xlsm")),
    "application/vnd.ms-excel": ("sheets.workbook", (".xls",)),
    "application/vnd.oasis.opendocument.spreadsheet": ("sheets.ods", (".ods",)),
    "text/csv": ("sheets.delimited", (".csv",)),
    "text/tab-separated-values": ("sheets.delimited", (".tsv",)),
    "text/html": ("web_page", (".html", ".htm")),
    f"{_OFFICE}.wordprocessingml.document": ("docx.reader", (".docx",)),
    "application/pdf": ("pdfs.reader", (".pdf",)),
    "application/xml": ("xml_tree", (".xml",)),
    "application/yaml": ("yaml_tree", (".yaml", ".yml")),
    "text/x-gherkin": ("feature", (".feature",)),
    ZIP: ("archive", (".zip",)),
    MARKDOWN: ("markdown", (".md", ".markdown")),
    PLAIN_TEXT: ("plain_text", (".txt",)),
}
_BY_SUFFIX = {suffix: kind for kind, (_, suffixes) in _PARSERS.items() for suffix in suffixes}

FORMATS = tuple(
    Format(media_type=kind, suffixes=suffixes) for kind, (_, suffixes) in _PARSERS.items()
)
SUFFIXES = " ".join(_BY_SUFFIX)


def media_type_of(name: str) -> str:
    """The media type for a file's suffix. An unknown suffix means plain text."""
    _, dot, suffix = name.strip().lower().rpartition(".")
    return _BY_SUFFIX.get(dot + suffix, PLAIN_TEXT)


def has_a_parser(name: str) -> bool:
    """Whether its suffix is that of a built-in format."""
    return media_type_of(name) != PLAIN_TEXT or name.strip().lower().endswith(".txt")


def parse(original: Original) -> Document:
    original.limits.hold("file", len(original.data))
    if not original.data:
        raise original.failed("parse_empty")
    parser = import_module(f".{_PARSERS[original.media_type][0]}", __package__)
    try:
        document: Document = parser.read(original)
    except RecursionError:
        raise original.limits.exceeded("depth") from None
    return document
