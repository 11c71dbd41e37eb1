"""Checking that every referenced object is intact. Each is read once, several in parallel."""

import json
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from ..records import Objects
from .naming import Fields, named_in

_READERS = 4
_AT_A_TIME = 256


class RecordChecks:
    def __init__(self, objects: Objects) -> None:
        self._objects = objects
        self.sound: dict[str, bool] = {}
        """By digest, whether each object that has been read is intact."""
        self._further: dict[tuple[str, int], list[tuple[str, Fields]]] = {}
        self._lost: dict[tuple[str, int], tuple[str, ...]] = {}

    def read(self, named: Iterable[tuple[str, Fields]]) -> None:
        """Read these objects, and all the objects that they refer to."""
        waiting = {(digest, id(fields)): (digest, fields) for digest, fields in named}
        with ThreadPoolExecutor(_READERS) as threads:
            while some := [waiting.pop(key) for key in list(islice(waiting, _AT_A_TIME))]:
                for further in threads.map(self._read, *zip(*some, strict=True)):
                    waiting |= {
                        (digest, id(fields)): (digest, fields) for digest, fields in further
                    }

    def unsound(self) -> set[str]:
        return {digest for digest, is_sound in self.sound.items() if not is_sound}

    def lost(self, digest: str, fields: Fields) -> tuple[str, ...]:
        """The missing or changed objects among this one and all that it refers to."""
        key = (digest, id(fields))
        if not self.sound[digest]:
            return (digest,)
        if fields and key not in self._lost:
            self._lost[key] = tuple(each for n in self._further[key] for each in self.lost(*n))
        return self._lost.get(key, ())

    def _read(self, digest: str, fields: Fields) -> list[tuple[str, Fields]]:
        key = (digest, id(fields))
        if key in self._further or (digest in self.sound and not fields):
            return []
        data = self._objects.find(digest)
        self.sound[digest] = data is not None
        if data is None or not fields:
            return []
        self._further[key] = [*named_in(json.loads(data), fields)]
        return self._further[key]
