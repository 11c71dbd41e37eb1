"""Proving that the records are unchanged, and exporting signed bundles."""

from collections.abc import Sequence
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from circle_hub_contracts import JsonObject, Language, Problem

from .. import proof
from ..access import Audit, Caller, require_admin
from ..records import Store
from ..runs import RunFilter, RunIndex, Runs, rebuild_indexes
from ..wiring import wired
from ..wording import problem_json

_SHOWN = 100


@wired
class Integrity:
    store: Store
    audit: Audit
    index: RunIndex
    runs: Runs

    def verify_records(self, caller: Caller) -> JsonObject:
        """Verify the records, and seal them if they are intact."""
        require_admin(caller)
        return self._concluded(caller, proof.verify(self.store))

    def verify_own_bundle(self, path: Path, language: Language) -> JsonObject:
        """Verify a bundle against this Hub's key, or a key that it had before a restore."""
        return _bundle_checked(path, proof.trusted(self.store).keys, language)

    def export_run(self, caller: Caller, run_id: str) -> bytes:
        """Bundle a run with the runs of its lineage that the caller may read."""
        run = self.runs.get(caller.user, run_id, None)
        lineage = self.runs.find(caller.user, RunFilter(lineage=run.inputs.lineage))
        return proof.bundle(self.store, run, [self.runs.open(each) for each in reversed(lineage)])

    def public_key(
        self,
    ) -> str:
        return proof.as_pem(proof.signing_key(self.store).public_key())

    def rebuild(self, caller: Caller) -> JsonObject:
        with self.audit.admin_action(caller, "rebuild") as connection:
            rebuild_indexes(connection)
        return {"runs": self.index.count(caller.user, RunFilter())}

    def require_key(
        self,
    ) -> None:
        """Raise if the signing key is lost, since the Hub could then seal no new record."""
        proof.signing_key(self.store)

    def latest_seal(self, caller: Caller) -> proof.Seal | None:
        require_admin(caller)
        return proof.latest_seal(self.store)

    def verify_restored(self, caller: Caller) -> JsonObject:
        found = proof.verify(self.store)
        if found.needs_rebuild:
            self.rebuild(caller)
            found = proof.verify(self.store)
        return self._concluded(caller, found)

    def _concluded(self, caller: Caller, found: proof.Verified) -> JsonObject:
        if not found.problems:
            proof.seal(self.store)
        counts = {
            "records": found.records,
            "objects": found.objects,
            "seals": found.seals,
            "sealed": found.sealed,
        }
        return {**counts, **damage_json(found.problems, caller.language)}


def verify_bundle(path: Path, pem: bytes, language: Language) -> JsonObject:
    return _bundle_checked(path, [proof.from_pem(pem)], language)


def _bundle_checked(path: Path, keys: Sequence[Ed25519PublicKey], language: Language) -> JsonObject:
    found = proof.check_bundle(path, keys)
    return {
        "files": found.files,
        "quotations": found.quotations,
        **damage_json(found.problems, language),
    }


def damage_json(problems: tuple[Problem, ...], language: Language) -> JsonObject:
    errors = [problem_json(problem, language) for problem in problems[:_SHOWN]]
    return {"ok": not problems, "errors": [*errors], "errors_total": len(problems)}
