"""A lineage's records and cited sources in one signed zip, which can be checked with no Hub."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from sqlalchemy import Row, select

from circle_hub_contracts import Document, Problem, RunState, Scheme

from ..records import Kind, Record, Store, sha256, tables
from ..references import Content, DocumentHandle, Place, hits, mention
from ..runs import AcceptedResult, Run
from ..wording import MESSAGES
from .envelopes import opened_statement, signed_statement
from .keys import signing_key
from .seals import seal
from .verifying import check_seals

STATEMENT = "statement.dsse.json"
_KINDS = (Kind.RUN, Kind.SUBMISSION, Kind.CLAIM, Kind.VALIDATION_RESULT, Kind.ACTION, Kind.EFFECT)
_LARGEST = 1 << 30


@dataclass(frozen=True, slots=True)
class CheckedBundle:
    files: int
    quotations: int
    problems: tuple[Problem, ...]


def bundle(store: Store, run: Run, lineage: Sequence[Run]) -> bytes:
    files: dict[str, bytes] = {}
    places: dict[str, object] = {}
    if not run.is_whole:
        raise MESSAGES.error("export_withheld", run=run.id)
    _check_lineage(store, run.inputs.lineage)
    for each in lineage:
        _add(store, each, files, places)
    outcomes = {
        each.id: {
            "task": each.inputs.task,
            "state": each.state.value,
            "outcome": each.revision.outcome,
        }
        for each in lineage
    }
    predicate = {"run": run.id, "runs": outcomes, "places": places, "at": store.now()}
    seal(store)
    check_seals(store)
    key = signing_key(store)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in {STATEMENT: signed_statement(key, files, predicate), **files}.items():
            archive.writestr(name, data)
    return file.getvalue()


def _add(store: Store, run: Run, files: dict[str, bytes], places: dict[str, object]) -> None:
    records, citable = tables.records, run.citable()
    wanted = records.c.kind.in_([kind.value for kind in _KINDS]) & (records.c.subject == run.id)
    with store.read() as connection:
        rows = connection.execute(select(records).where(wanted).order_by(records.c.seq)).all()
    _check_index(run, [row for row in rows if row.kind == Kind.VALIDATION_RESULT])
    if not run.is_whole:
        # A signed record can't be cut, so only this run's outcome is given.
        return
    originals = {each.digest for each in filter(None, (run.inputs.target, *run.revision.made))}
    documents: dict[str, str] = {}
    for row in rows:
        files[f"records/{row.digest}.json"] = row.canonical
        body = Record.from_row(row).body
        if row.kind == Kind.SUBMISSION:
            files[f"submissions/{body['result']}.json"] = store.objects.get(body["result"])
        for ref, _, _ in _quotations(body) if row.kind == Kind.CLAIM else ():
            place = citable.place(ref)
            if place.base not in documents:
                data = place.document.model_dump_json().encode()
                documents[place.base] = f"documents/{sha256(data)}.json"
                files[documents[place.base]] = data
            places[ref] = [documents[place.base], place.first, place.last]
            originals |= {place.handle.digest} if ref.startswith(Scheme.SOURCE) else set()
    files |= {f"sources/{digest}": store.objects.get(digest) for digest in sorted(originals)}


def _check_lineage(store: Store, lineage: str) -> None:
    """Refuse if the index lacks a run of the lineage, which the bundle would then leave out."""
    recorded = {r.body["run"] for r in store.find(Kind.RUN) if r.body["lineage"] == lineage}
    with store.read() as connection:
        indexed = connection.scalars(
            select(tables.runs.c.id).where(tables.runs.c.lineage == lineage)
        )
        if missing := recorded - set(indexed):
            raise MESSAGES.error("run_not_as_recorded", run=min(missing))


def _check_index(run: Run, revisions: Sequence[Row[Any]]) -> None:
    """Check the state and outcome against the records, since the index is not sealed."""
    recorded = Record.from_row(revisions[-1]).body["state"] if revisions else RunState.OPEN
    was_continued = recorded == RunState.OPEN and run.state is RunState.HANDED_OFF
    is_latest = run.row is not None and run.row.latest == (
        revisions[-1].digest if revisions else None
    )
    if not is_latest or not (run.state == recorded or was_continued):
        raise MESSAGES.error("run_not_as_recorded", run=run.id)


def check_bundle(path: Path, keys: Sequence[Ed25519PublicKey]) -> CheckedBundle:
    files = _unpacked(path)
    # 1. The statement is signed by one of those keys.
    envelope = files.pop(STATEMENT, b"")
    statement = next(filter(None, (opened_statement(key, envelope) for key in keys)), None)
    if statement is None:
        return CheckedBundle(len(files), 0, (MESSAGES.problem("bundle_unsigned"),))

    # 2. The files are exactly those that it lists.
    listed = {each["name"]: each["digest"]["sha256"] for each in statement["subject"]}
    names = sorted(listed.keys() | files.keys())
    changed = [
        name for name in names if name not in files or sha256(files[name]) != listed.get(name)
    ]
    if changed:
        return CheckedBundle(
            len(files), 0, tuple(MESSAGES.problem("bundle_changed", name=name) for name in changed)
        )

    # 3. Every quotation of every claim appears verbatim at its place.
    contents = (json.loads(data) for name, data in files.items() if name.startswith("records/"))
    quotations = [
        q for each in contents if each["kind"] == Kind.CLAIM for q in _quotations(each["body"])
    ]
    documents = {
        n: Content(Document.model_validate_json(d))
        for n, d in files.items()
        if n.startswith("documents/")
    }
    problems = []
    for ref, quote, is_absent in quotations:
        name, first, last = statement["predicate"]["places"][ref]
        handle = DocumentHandle(ref, "", name, name, partial(documents.__getitem__, name))
        place = Place(handle, documents[name], ref, "cited", first, last)
        if mention(Place.whole(handle), quote) if is_absent else not any(hits(place, quote)):
            problems.append(MESSAGES.problem("bundle_misquotes", ref=ref, quote=quote[:200]))
    return CheckedBundle(len(files), len(quotations), tuple(problems))


def _quotations(body: Any) -> Iterator[tuple[str, str, bool]]:
    for claim in AcceptedResult.model_validate(body).claims:
        yield from ((each.ref, each.quote, each.absent) for each in claim.citations)


def _unpacked(path: Path) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if sum(each.file_size for each in members) > _LARGEST:
                raise ValueError(f"> {_LARGEST} bytes")
            files = {each.filename: archive.read(each) for each in members}
            # Duplicate names: another zip reader might pick the other file.
            if len(files) < len(members):
                raise ValueError("two members have one name")
            return files
    except (OSError, ValueError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise MESSAGES.error("archive_unreadable", path=path, cause=error) from None
