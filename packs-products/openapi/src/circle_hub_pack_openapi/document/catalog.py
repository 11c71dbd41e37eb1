"""Which files belong to an API document, and the catalog that they make."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256

from circle_hub_contracts import (
    BuildFile,
    Command,
    Entry,
    Filing,
    HubError,
    Limits,
    LineSyntax,
    Produced,
    Signature,
)
from circle_hub_plugins.parsers import members_of

from ..api import POOL, Api, Schema
from ..signatures import Signatures
from ..wording import MESSAGES
from .loading import loaded
from .operations import Described, DocumentReader, is_document
from .references import Files, Node
from .schemas import Schemas

_TEXTS = (".json", ".yaml", ".yml")
SUFFIXES = (*_TEXTS, ".zip")
_PRODUCER = "openapi"
_VERSION_KEY = re.compile(rb"""(^|[{,])\s{0,9}["']?(openapi|swagger)["']?\s*:\s*["']?[23]""", re.M)
_REFERENCE = re.compile(rf'"{re.escape(POOL)}(\d+)"')
_SHOWN = 10


def filing_of(name: str, data: bytes) -> Filing | None:
    """Any other JSON or YAML file may be a part that a document refers to."""
    if name.lower().endswith(".zip"):
        has_one = any(each.slot.startswith("document/") for each in _unzipped(name, data, Limits()))
        return (
            Filing(producer=_PRODUCER, slot=f"zip/{name}", stands_alone=True) if has_one else None
        )
    seems_one = bool(_VERSION_KEY.search(data.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")))
    part = Filing(producer=_PRODUCER, slot=f"part/{name}")
    is_named = name.lower().endswith(_TEXTS)
    if not seems_one or name.lower().endswith((".md", ".markdown", ".html", ".htm")):
        return part if is_named else None
    try:
        root = Node(name, loaded(name, data, Limits()))
    except HubError:
        if is_named:
            raise
        return None
    if not (is_document(root.value) and root.get("paths").value):
        return part if is_named else None
    # Another file of the same API replaces the earlier one, whatever it is called.
    files = Files((), Limits())
    bases = DocumentReader(root, files, Schemas(files)).bases()
    slot = f"document/{root.get('info').text('title')}{''.join(bases[:1])}"
    return Filing(producer=_PRODUCER, slot=slot, stands_alone=True)


def catalog_of(given: Sequence[BuildFile], limits: Limits) -> Produced:
    zips = [each for each in given if each.slot.startswith("zip/")]
    given = [*given, *(file for each in zips for file in _unzipped(each.name, each.data, limits))]
    roots = [each for each in given if each.slot.startswith("document/")]
    if not roots:
        raise MESSAGES.error("no_document", files=_listed(each.name for each in given))
    files = Files(given, limits)
    schemas = Schemas(files)
    readers = [DocumentReader(files.root(each.slot), files, schemas) for each in roots]
    try:
        described = _named_apart([each for reader in readers for each in reader.operations()])
    except RecursionError:
        raise limits.exceeded("depth") from None
    for file, section in files.lacking.items():
        if section in ("components", "definitions"):
            raise MESSAGES.error("document_cut_off", file=file, section=section)
    if not described:
        raise MESSAGES.error("no_operations", files=_listed(each.name for each in roots))
    api = Api(
        operations=tuple(each.operation for each in described),
        schemas=schemas.pool,
        hosts=tuple(sorted({host for each in readers for host in each.hosts()})),
        key_names=tuple(sorted({name for each in readers for name in each.key_names()})),
        unread_paths=tuple(path for each in readers for path in each.unread_paths),
    )
    signatures, digests = Signatures(schemas.pool), _Digests(schemas.pool)
    unread = MESSAGES.text("unread_references", count=len(files.unread), refs=_listed(files.unread))
    return Produced(
        entries=tuple(_entry(each, signatures, digests) for each in described),
        syntax=LineSyntax(),
        repairs=(unread,) if files.unread else (),
        definition=api.model_dump_json(exclude_defaults=True),
    )


def _unzipped(name: str, data: bytes, limits: Limits) -> Iterator[BuildFile]:
    for member, content in members_of(data, name, _TEXTS, limits).items():
        if filing := filing_of(member, content):
            yield BuildFile(name=member, slot=f"{filing.slot}/{name}/{member}", data=content)


def _named_apart(described: list[Described]) -> list[Described]:
    """Two documents may have one path. Each is then named with its base path, or a number."""
    counts, seen = Counter(each.operation.name for each in described), Counter[str]()
    renamed = []
    for each in described:
        operation, name = each.operation, each.operation.name
        if counts[name] > 1:
            base = "".join(operation.bases[:1]).replace(" ", "%20")
            name = f"{operation.method} {base}{operation.path}"
        seen[name] += 1
        name += f"#{seen[name]}" if seen[name] > 1 else ""
        renamed.append(
            Described(operation.model_copy(update={"name": name}), each.text, each.responses)
        )
    return renamed


class _Digests:
    """Digests of an operation's schemas that don't depend on their numbers in the pool."""

    def __init__(self, pool: dict[str, Schema]) -> None:
        texts = {key: json.dumps(schema, sort_keys=True) for key, schema in pool.items()}
        self._refs = {key: _REFERENCE.findall(text) for key, text in texts.items()}
        self._own = {key: _digest(text) for key, text in texts.items()}

    def of(self, value: object) -> str:
        text = json.dumps(value, sort_keys=True)
        reached = _REFERENCE.findall(text)
        seen = set(reached)
        for key in reached:
            fresh = [each for each in dict.fromkeys(self._refs.get(key, ())) if each not in seen]
            seen.update(fresh)
            reached += fresh
        return _digest(text + "".join(self._own.get(key, "") for key in reached))


def _digest(text: str) -> str:
    return sha256(_REFERENCE.sub("", text).encode()).hexdigest()[:16]


def _entry(described: Described, signatures: Signatures, digests: _Digests) -> Entry:
    operation = described.operation
    # Never shown. It lets a diff notice changes nested below the listed fields.
    whole = digests.of([operation.model_dump(include={"parameters", "body"}), described.responses])
    lines = (
        *signatures.of_request(operation),
        *signatures.of_responses(described.responses),
        Signature(shown=whole, tolerated=True),
    )
    command = Command(path=tuple(operation.name.split(" ")), signatures=lines, complete=False)
    return Entry.defining(command, described.text)


def _listed(names: Iterable[str]) -> str:
    ordered = sorted(names)
    return ", ".join(each[:200] for each in ordered[:_SHOWN]) + (", …" if ordered[_SHOWN:] else "")
