"""Which objects a record or a pointer names, and which further ones those name."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

Fields: TypeAlias = Mapping[str, "Fields"]
"""Paths to digests in a JSON value, each with the fields of the object that it names.

A path's steps are keys, or `*` for every value. Lists are stepped through.
"""

_LAYER: Fields = {"buckets": {}, "definition": {}}
_ROOT: Fields = {"branches.*.layer": _LAYER, "branches.*.document": {}}
_ORIGINALS: Fields = {"layers.*.*.digest": {}, "layers.*.*.parsed": {}}
_TREE: Fields = {"root": _ROOT, "originals": _ORIGINALS}
_INDEXED: Fields = {"digest": {}, "layers.*.digest": {}}
_SNAPSHOT: Fields = {"documents.digest": {}, "documents.layers.*.digest": {}}

OF_RECORDS: Mapping[str, Fields] = {
    "source_artifact@1": {"digest": {}},
    "run@1": {
        "definition": {},
        "projection": {},
        "inherited": {},
        "findings": {},
        "script": {},
        "target.digest": {},
        "target.key": {},
        "sources.digest": {},
        "sources.key": {},
        "lock.root": _ROOT,
        "lock.index": _SNAPSHOT,
    },
    "submission@1": {"result": {}},
    "validation_result@1": {"refusal": {}, "assessment": {}, "made.digest": {}, "made.key": {}},
    "pack_version@1": {"archive": {}, "description": {}},
    "tree_node@1": {"layer": {}, "buckets": {}},
    "tree_root@1": _TREE,
    "original@1": {"digest": {}, "replies.digest": {}},
    "index@1": {"document": _INDEXED},
    "sync@1": {"report": {}},
    "seal@1": {"stretch": {}},
}
"""The fields of records, by schema."""

OF_POINTERS: Mapping[str, Fields] = {
    "parsed/": {"": {}},
    "knowledge/root/": _TREE,
    "knowledge/source/": {"digest": {}, "parsed": {}},
    "knowledge/index/": _INDEXED,
    "sync/file/": {"digest": {}},
    "sync/report/": {"": {}},
    "pack/": {"versions.*.archive": {}, "versions.*.description": {}},
    "objects-mark": {"": {}},
}
"""The fields of pointers, by the prefix of their names."""


def named_in(value: Any, fields: Fields) -> Iterator[tuple[str, Fields]]:
    for path, further in fields.items():
        values = [value]
        for step in filter(None, path.split(".")):
            values = [each for value in values for each in _under(value, step) if each]
        yield from ((digest, further) for digest in values if isinstance(digest, str))


def _under(value: Any, step: str) -> list[Any]:
    if not isinstance(value, dict):
        return []
    found = [*value.values()] if step == "*" else value.get(step)
    return found if isinstance(found, list) else [found]
