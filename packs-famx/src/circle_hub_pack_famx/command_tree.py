"""From `command_tree-<build>.xml` to the catalog."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf

from charset_normalizer import from_bytes
from lxml import etree

from circle_hub_contracts import (
    BuildFile,
    Command,
    Entry,
    LineSyntax,
    PackSettings,
    Produced,
    Signature,
    Text,
)

from .repair import DOUBTFUL, repaired
from .spellings import read_argument
from .wording import MESSAGES

Element = etree._Element

SYNTAX = LineSyntax(
    separators=" \t\u00a0\u3000",
    escape="\\",
    case_counts=False,
    abbreviations=True,
    prompt_endings="#>",
)
_MOST_WORDS = 32
_ENCODINGS = ["utf_8", "utf_16", "gb18030"]
_DECLARATION = re.compile(r"\A[\s\ufeff]*<\?xml[^>]*\?>")


@dataclass
class _Found:
    """All items of one path."""

    signatures: list[Signature] = field(default_factory=list)
    helps: set[str] = field(default_factory=set)
    complete: bool = True


def read_command_tree(file: BuildFile, settings: PackSettings) -> Produced:
    root, repairs = _parse(file)
    commands: dict[tuple[str, ...], _Found] = {}
    is_complete = True
    for path, item in _items(root, ()):
        if len(path) > _MOST_WORDS:
            raise MESSAGES.error(
                "tree_path_too_long", file=file.name, line=item.sourceline, most=_MOST_WORDS
            )
        if _words(item):
            _add(commands.setdefault(path, _Found()), item, settings)
        else:
            is_complete = False
            repairs.append(MESSAGES.text("item_unnamed", file=file.name, line=item.sourceline))
    if not commands:
        raise MESSAGES.error("tree_empty", file=file.name)
    entries = tuple(
        Entry.defining(
            Command(path=path, signatures=tuple(found.signatures), complete=found.complete),
            "\n".join(sorted(found.helps)),
        )
        for path, found in commands.items()
    )
    return Produced(entries=entries, syntax=SYNTAX, complete=is_complete, repairs=tuple(repairs))


def _parse(file: BuildFile) -> tuple[Element, list[Text]]:
    # Turn off the library's heuristics, which would read UTF-8 full of symbols as GB18030.
    matches = from_bytes(
        file.data, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False
    )
    decoded = min(matches, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if decoded is None:
        raise MESSAGES.error("tree_not_text", file=file.name)
    text = _DECLARATION.sub(lambda match: "\n" * match[0].count("\n"), str(decoded))
    if "<commands" not in text:
        raise MESSAGES.error("tree_foreign", file=file.name)
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities=False, no_network=True, remove_comments=True
    )
    notes = []
    try:
        root = etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError:
        text, repairs = repaired(text)
        notes = [
            MESSAGES.text("tag_repaired", file=file.name, **each._asdict()) for each in repairs
        ]
        try:
            root = etree.fromstring(text.encode(), parser)
        except etree.XMLSyntaxError as error:
            key = "tree_damaged" if re.search(r"</commands\s*>", text) else "tree_cut_off"
            raise MESSAGES.error(key, file=file.name, line=error.lineno, cause=error.msg) from None
    if root.tag != "commands":
        raise MESSAGES.error("tree_foreign", file=file.name)
    return root, notes


def _items(parent: Element, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Element]]:
    for child in parent.iterchildren("scope", "menu", "item"):
        below = path if child.tag == "scope" else (*path, *_words(child))
        if child.tag == "item":
            yield below, child
        yield from _items(child, below)


def _add(found: _Found, item: Element, settings: PackSettings) -> None:
    found.helps.add(_help(item))
    found.complete &= all(each.get(DOUBTFUL) is None for each in item.iter("item", "arg"))
    for holder in item.findall("arguments") or [item]:
        elements = holder.findall("arg")
        arguments = [read_argument(_attributes(each), settings) for each in elements]
        found.signatures.append(Signature(parts=tuple(each.part for each in arguments)))
        found.complete &= all(each.is_presence_known for each in arguments)
        found.helps |= {f"<{each.get('name')}>: {_help(each)}" for each in elements if _help(each)}
    found.helps.discard("")


def _attributes(element: Element) -> dict[str, str]:
    return {str(name): str(value) for name, value in element.items()}


def _words(element: Element) -> list[str]:
    return element.get("name", "").split()


def _help(element: Element) -> str:
    texts = (text for name, text in sorted(_attributes(element).items()) if name.startswith("help"))
    return " ".join(" ".join(texts).split())
