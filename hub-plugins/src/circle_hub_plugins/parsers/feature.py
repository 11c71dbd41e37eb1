"""Gherkin: a text, and an outline of its feature, rules, scenarios, steps and examples.

Each node's attribute `kind` is `feature`, `rule`, `background`, `scenario` or `examples`; a
step's is `context`, `action`, `outcome`, `conjunction` or `unknown`, in every language.
"""

from collections.abc import Mapping
from typing import Any

from gherkin.errors import CompositeParserException, ParserException
from gherkin.parser import Parser

from circle_hub_contracts import Document

from .decoding import text_of, with_line_feeds
from .growing import GrowingOutline
from .original import Original
from .sections import Heading, text_document

_LEVELS = {"feature": 1, "rule": 2, "background": 3, "scenario": 3}
_LONGEST_CAUSE = 200


def read(original: Original) -> Document:
    text = with_line_feeds(text_of(original))
    original.check_piece_count(text.count("\n"))
    original.check_piece_count(text.count("|") + text.count("@"))
    lines = text.split("\n")
    original.limits.hold("nodes", len(lines) - lines.count(""))
    try:
        feature = Parser().parse(text).get("feature")
    except (CompositeParserException, ParserException) as error:
        first = error.errors[0] if isinstance(error, CompositeParserException) else error
        raise original.failed(
            "parse_syntax",
            kind="Gherkin",
            line=first.location["line"],
            column=first.location.get("column") or 1,
            cause=str(first).partition(": ")[2][:_LONGEST_CAUSE],
        ) from None
    tree, headings = GrowingOutline(original.limits), []

    def take(kind: str, part: Mapping[str, Any], parent: int) -> int:
        """Add a part to the outline, and return its last line."""
        line, tags = part["location"]["line"], part.get("tags", ())
        more, last = _argument(part, lines)
        name = part.get("name", part.get("text", ""))
        node = tree.add(parent, "\n".join(filter(None, (name, more))))
        tree.mark(node, "kind", kind)
        tree.lines.append(tags[0]["location"]["line"] if tags else line)
        tree.last_lines.append(last)
        if description := part.get("description"):
            tree.add_note(node, "\n".join(map(str.strip, description.split("\n"))))
            last = max(last, line + description.count("\n") + 1)
        if tags:
            tree.tags[node] = [tag["name"].removeprefix("@") for tag in tags]
        if kind in _LEVELS:
            headings.append(Heading(line, _LEVELS[kind], name or part["keyword"]))
        below = [
            *(each for child in part.get("children", ()) for each in child.items()),
            *((step["keywordType"].lower(), step) for step in part.get("steps", ())),
            *(("examples", each) for each in part.get("examples", ())),
        ]
        tree.last_lines[node] = max([last, *(take(its, each, node) for its, each in below)])
        return tree.last_lines[node]

    if feature:
        take("feature", feature, -1)
    return text_document(original, text, headings, tree.outline())


def _argument(part: Mapping[str, Any], lines: list[str]) -> tuple[str, int]:
    """The table or the block of text below a step or examples, and the line on which it ends."""
    last, texts = part["location"]["line"], []
    if block := part.get("docString"):
        texts.append(block["content"])
        last = block["location"]["line"] + 1
        while last < len(lines) and not lines[last - 1].lstrip().startswith(block["delimiter"]):
            last += 1
    rows = [part["tableHeader"], *part["tableBody"]] if part.get("tableHeader") else []
    for row in rows or part.get("dataTable", {}).get("rows", ()):
        texts.append(f"| {' | '.join(cell['value'] for cell in row['cells'])} |")
        last = max(last, row["location"]["line"])
    return "\n".join(texts), last
