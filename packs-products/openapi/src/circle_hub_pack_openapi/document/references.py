"""Following `$ref` among the files that were given. Nothing is ever fetched."""

import posixpath
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import unquote

from circle_hub_contracts import BuildFile, Limits

from .loading import loaded

_LONGEST_CHAIN = 50


class Node(NamedTuple):
    """A value, with the slot of the file against which its references are resolved."""

    file: str
    value: Any

    def get(self, key: str) -> "Node":
        return Node(self.file, self.value.get(key) if isinstance(self.value, dict) else None)

    def text(self, key: str) -> str:
        value = self.get(key).value
        return "" if value is None or isinstance(value, dict | list) else str(value)

    def members(self) -> dict[str, "Node"]:
        return {key: self.get(key) for key in self.value} if isinstance(self.value, dict) else {}

    def elements(self) -> list["Node"]:
        values = self.value if isinstance(self.value, list) else []
        return [Node(self.file, each) for each in values]


class Files:
    """A file is read when a reference first leads to it, so a stray one does no harm."""

    def __init__(self, files: Sequence[BuildFile], limits: Limits) -> None:
        self._files = {each.slot: each for each in files}
        self._slots = {each.name: each.slot for each in files}
        self._limits = limits
        self._values: dict[str, Any] = {}
        self.unread: set[str] = set()
        """The references that lead nowhere."""
        self.lacking: dict[str, str] = {}
        """By file, a top-level section that it refers to and does not have."""

    def root(self, slot: str) -> Node:
        if slot not in self._values:
            file = self._files[slot]
            self._values[slot] = loaded(file.name, file.data, self._limits)
        return Node(slot, self._values[slot])

    def target(self, file: str, ref: str) -> tuple[str, Node] | None:
        """What a reference in a file names, with a key that is the same for every spelling."""
        address, _, fragment = ref.partition("#")
        name = self._file(file, unquote(address)) if address else file
        steps = [s.replace("~1", "/").replace("~0", "~") for s in unquote(fragment).split("/")]
        value = None if name is None or steps[0] else self.root(name).value
        if not address and steps[1:] and isinstance(value, dict) and steps[1] not in value:
            self.lacking[self._files[file].name] = steps[1]
        for step in steps[1:] if fragment != "/" else ():
            if isinstance(value, list):
                value = {str(at): each for at, each in enumerate(value)}
            value = value.get(step) if isinstance(value, dict) else None
        if name is None or value is None:
            self.unread.add(ref)
            return None
        return f"{name}#{unquote(fragment)}", Node(name, value)

    def followed(self, node: Node) -> Node | None:
        """The object that a node is, or refers to; None where the reference leads nowhere."""
        for _ in range(_LONGEST_CHAIN):
            if not (ref := node.text("$ref")):
                return node
            if (found := self.target(node.file, ref)) is None:
                return None
            node = found[1]
        self.unread.add(node.text("$ref"))
        return None

    def _file(self, beside: str, address: str) -> str | None:
        """Find the file that an address means. Files given one by one have lost their folders."""
        if "://" in address or address.startswith("//"):
            return None
        folder = posixpath.dirname(self._files[beside].name)
        wanted = posixpath.normpath(posixpath.join(folder, address))
        steps = [each for each in wanted.split("/") if each != ".."]
        tails = ("/".join(steps[at:]) for at in range(len(steps)))
        if shorter := next((each for each in tails if each in self._slots), None):
            return self._slots[shorter]
        longer = [
            slot for name, slot in self._slots.items() if name.endswith("/" + "/".join(steps))
        ]
        return longer[0] if len(longer) == 1 else None
