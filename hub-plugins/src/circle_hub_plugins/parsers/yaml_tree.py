"""YAML: a text, and an outline of its values like that of JSON, with each node's lines."""

from dataclasses import dataclass

import yaml

from circle_hub_contracts import Document, Limits, Outline, pointer

from .decoding import text_of, with_line_feeds
from .growing import GrowingOutline
from .original import Original
from .sections import text_document

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NULLS = ("", "~", "null", "Null", "NULL")
_ONLY_YAML_BREAKS_AT = str.maketrans("\x85\u2028\u2029", "   ")
_CHARACTERS_TO_A_NODE = 20


def read(original: Original) -> Document:
    text = with_line_feeds(text_of(original))
    original.check_piece_count(text.count("\n"))
    reader = _Reader(original.limits, text)
    try:
        # Reading events constructs no tagged objects, and lets us enforce the limits node by node.
        for event in yaml.parse(text.translate(_ONLY_YAML_BREAKS_AT), _LOADER):
            reader.take(event)
    except yaml.YAMLError as error:
        if "nesting depth" in str(error):
            raise original.limits.exceeded("depth") from None
        if "{{" in text:  # A YAML template doesn't parse, but can still be quoted as text.
            return text_document(original, text, ())
        mark = getattr(error, "problem_mark", None)
        raise original.failed(
            "parse_syntax",
            kind="YAML",
            line=mark.line + 1 if mark else 1,
            column=mark.column + 1 if mark else 1,
            cause=getattr(error, "problem", None) or str(error).partition("\n")[0],
        ) from None
    return text_document(original, text, (), reader.outline())


@dataclass(slots=True)
class _Open:
    """A mapping or a list whose end has not been read."""

    node: int
    is_mapping: bool
    anchor: str | None = None
    size: int = 0
    key: tuple[str, int] | None = None
    """The key that waits for its value, with its line."""


class _Reader:
    def __init__(self, limits: Limits, text: str) -> None:
        self._limits = limits
        self._tree = GrowingOutline(limits)
        self._last_line = text.removesuffix("\n").count("\n") + 1
        self._open = [_Open(-1, is_mapping=False)]
        self._anchors: dict[str, str | range] = {}
        self._copied = 0

    def take(self, event: yaml.Event) -> None:
        if isinstance(event, yaml.CollectionEndEvent):
            closed = self._open.pop()
            if closed.anchor:
                self._anchors[closed.anchor] = range(closed.node, len(self._tree.texts))
        if not isinstance(event, yaml.NodeEvent) or not event.start_mark or not event.end_mark:
            return
        line = min(event.start_mark.line + 1, self._last_line)
        if isinstance(event, yaml.ScalarEvent):
            value = "null" if not event.style and event.value in _NULLS else event.value
            value = value.replace("\0", "").encode(errors="replace").decode()
            if event.anchor:
                self._anchors[event.anchor] = value
            # A block of text ends at the start of the line after it.
            self._scalar(value, line, event.end_mark.line + bool(event.end_mark.column))
        elif isinstance(event, yaml.AliasEvent):
            named = self._anchors.get(event.anchor or "", f"*{event.anchor}")
            if isinstance(named, str):
                self._count_copies(len(named) // _CHARACTERS_TO_A_NODE)
                self._scalar(named, line, line)
            else:
                self._copy(named, line)
        else:
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            self._open.append(_Open(self._add(None, line, line), is_mapping, event.anchor))

    def outline(self) -> Outline:
        parents, last_lines = self._tree.parents, self._tree.last_lines
        for node in reversed(range(len(parents))):
            if (parent := parents[node]) >= 0:
                last_lines[parent] = max(last_lines[parent], last_lines[node])
        return self._tree.outline("ptr")

    def _scalar(self, value: str, line: int, last: int) -> None:
        holder = self._open[-1]
        if holder.is_mapping and holder.key is None:
            holder.key = (value, line)
        else:
            self._add(value, line, last)

    def _add(self, value: str | None, line: int, last: int) -> int:
        """A container's text is its key; a scalar's is `key: value`, or the value in a list."""
        tree, holder = self._tree, self._open[-1]
        key, first = holder.key or ("", line)
        place = ""
        if holder.node >= 0:
            place = tree.ids[holder.node] + (pointer(key) if holder.key else f"/{holder.size}")
        holder.key, holder.size = None, holder.size + 1
        tree.lines.append(first)
        tree.last_lines.append(max(first, min(last, self._last_line)))
        text = key if value is None else f"{key}: {value}" if key else value
        return tree.add(holder.node, text, place)

    def _copy(self, nodes: range, line: int) -> None:
        """Expand an alias into a copy of its anchor's nodes, placed on the alias's own line."""
        tree = self._tree
        sizes = sum(len(tree.texts[node]) + len(tree.ids[node]) for node in nodes)
        self._count_copies(len(nodes) + sizes // _CHARACTERS_TO_A_NODE)
        top = self._add(None, line, line)
        for node in nodes[1:]:
            place = tree.ids[top] + tree.ids[node][len(tree.ids[nodes[0]]) :]
            tree.add(tree.parents[node] + top - nodes[0], tree.texts[node], place)
            tree.lines.append(line)
            tree.last_lines.append(line)

    def _count_copies(self, count: int) -> None:
        """Aliases of aliases grow without bound, so their text counts towards the nodes too."""
        self._copied += count
        self._limits.hold("nodes", self._copied)
