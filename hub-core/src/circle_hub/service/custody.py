"""Proving the records, and keeping them safe."""

import re
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from circle_hub_contracts import JsonObject, Language, Problem

from .. import proof
from ..records import tables, timestamp
from ..runs import Caller, Engine, opened, rows, run_for, visible_to
from ..settings import Settings
from .calls import problem_json
from .hub import Hub
from .people import hold_to_admin

_SHOWN = 100


def verify_records(engine: Engine, caller: Caller) -> JsonObject:
    """What is found sound is then sealed."""
    hold_to_admin(caller)
    found = proof.verify(engine.store)
    if not found.problems:
        proof.seal(engine.store)
    counts = {
        "records": found.records,
        "objects": found.objects,
        "seals": found.seals,
        "sealed": found.sealed,
    }
    return {**counts, **_findings(found.problems, caller.language)}


def verify_bundle(path: Path, pem: bytes, language: Language) -> JsonObject:
    found = proof.check_bundle(path, proof.from_pem(pem))
    return {
        "files": found.files,
        "quotations": found.quotations,
        **_findings(found.problems, language),
    }


def export_run(engine: Engine, caller: Caller, run_id: str) -> bytes:
    """With those runs of its lineage that the caller may read."""
    run = run_for(engine, caller.user, run_id, None)
    lineage = rows(engine, visible_to(caller.user), tables.runs.c.lineage == run.locked.lineage)
    return proof.bundle(run, [opened(engine, row) for row in reversed(lineage)])


def public_key(engine: Engine) -> str:
    return proof.as_pem(proof.signing_key(engine.store.settings.data).public_key())


def back_up(engine: Engine, caller: Caller, path: Path) -> JsonObject:
    hold_to_admin(caller)
    counts = proof.back_up(engine.store, path)
    return {"file": str(path), "records": counts["records"], "objects": counts["objects"]}


def restore(settings: Settings, path: Path) -> JsonObject:
    proof.restore(settings, path)
    with closing(Hub(settings)) as hub:
        secrets = [secret.name for secret in hub.engine.connectors.vault.all()]
        return verify_records(hub.engine, hub.local_caller()) | {"secrets": [*secrets]}


def seal(engine: Engine, *_: object) -> None:
    proof.seal(engine.store)


def scheduled_backup(engine: Engine, caller: Caller, _: JsonObject) -> None:
    settings = engine.store.settings
    folder = settings.backups or settings.data / "backups"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    back_up(engine, caller, folder / f"circle-hub-{re.sub('[-:]', '', engine.store.now())}.zip")
    for old in sorted(folder.glob("circle-hub-*Z.zip"))[: -settings.backups_kept]:
        old.unlink()


def prune_logs(engine: Engine, *_: object) -> None:
    """The files only: each call stays as a record."""
    store = engine.store
    if store.settings.log_days:
        oldest = timestamp(store.clock() - timedelta(days=store.settings.log_days))[:10]
        for path in store.settings.data.glob("logs/calls-*.jsonl"):
            if path.stem < f"calls-{oldest}":
                path.unlink(missing_ok=True)


def _findings(problems: tuple[Problem, ...], language: Language) -> JsonObject:
    errors = [problem_json(problem, language) for problem in problems[:_SHOWN]]
    return {"ok": not problems, "errors": [*errors], "errors_total": len(problems)}
