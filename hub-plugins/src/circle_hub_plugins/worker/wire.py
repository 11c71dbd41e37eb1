"""What the Hub and a worker say to each other.

A message is a list of byte strings: a JSON envelope, then the values that it names. Values are sent
separately, so that neither side has to parse or escape a large one twice.
"""

import struct
from collections.abc import Sequence
from io import BytesIO
from typing import Literal

from circle_hub_contracts import Limits, Manifest, Needs, Problem, Shape

_NUMBER = struct.Struct("!Q")
_MOST_PARTS = 64

Cause = Literal["raised", "memory", "shape", "unconfined"]


class Plan(Shape):
    """How a worker sets itself up."""

    site_folders: tuple[str, ...]
    modules: dict[str, str]
    """Top-level modules, each with its file or folder."""
    readable: tuple[str, ...]
    sandboxed: bool
    limits: Limits


class Request(Shape):
    action: Literal["load", "parse", "read", "project", "members", "folder", "call", "answer"]
    subject: str = ""
    """The entry point to load, the file's name or the hook's."""
    arguments: tuple[str, ...] = ()
    """The names of the values that follow."""


class Reply(Shape):
    """A worker's reply. If no field is set, the request succeeded and its results follow."""

    needs: Needs | None = None
    problems: tuple[Problem, ...] = ()
    failure: Cause | None = None
    detail: str = ""
    traceback: str = ""


class Description(Shape):
    """All that the Hub knows of a pack's code."""

    manifest: Manifest
    hooks: dict[str, tuple[str, ...]]
    """Each hook that it implements, with the arguments that it names."""


def frame(envelope: Shape, values: Sequence[bytes] = ()) -> list[bytes]:
    """A message, as the pieces to write: the count, the sizes and the parts."""
    head = envelope.model_dump_json(exclude_defaults=True).encode()
    sizes = (len(values) + 1, len(head), *map(len, values))
    return [b"".join(map(_NUMBER.pack, sizes)) + head, *values]


class Frames:
    """Collects the bytes of one message."""

    def __init__(self) -> None:
        self._start = b""
        self._sizes: list[int] = []
        self._parts: list[bytes] = []
        self._part = BytesIO()  # Unlike a bytearray, it gives its bytes without a copy.
        self.announced = 0
        """The size of the whole message, once its header has been read."""

    def feed(self, chunk: bytes) -> list[bytes] | None:
        """The message's parts, once all have come. `ValueError` for bytes that are no message."""
        if not self._sizes:
            self._start += chunk
            if not self._read_sizes():
                return None
            chunk = self._start[self.announced - sum(self._sizes) :]
        rest = memoryview(chunk)
        for size in self._sizes[len(self._parts) :]:
            rest = rest[self._part.write(rest[: size - self._part.tell()]) :]
            if self._part.tell() < size:
                return None
            self._parts.append(self._part.getvalue())
            self._part = BytesIO()
        if rest:
            raise ValueError("bytes follow the message")
        return self._parts

    def _read_sizes(self) -> bool:
        if len(self._start) < _NUMBER.size:
            return False
        (count,) = _NUMBER.unpack_from(self._start)
        if not 0 < count <= _MOST_PARTS:
            raise ValueError("the bytes are no message")
        end = _NUMBER.size * (count + 1)
        if len(self._start) < end:
            return False
        self._sizes = [size for (size,) in _NUMBER.iter_unpack(self._start[_NUMBER.size : end])]
        self.announced = end + sum(self._sizes)
        return True
