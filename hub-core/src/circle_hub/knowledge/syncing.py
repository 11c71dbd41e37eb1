"""A sync: the product's pack plans it, and each build is committed by itself, so it can resume."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from circle_hub_contracts import (
    HubError,
    Listings,
    PlannedBuild,
    PlannedFile,
    RecoverableError,
    SyncPlan,
    SyncStatus,
    Text,
)

from ..connectors import Connectors
from ..records import Provenance, digest_of, pointers
from ..wording import MESSAGES
from .answers import BuildInfo
from .builds import Build, BuildMovedError
from .importing import Importer, Prepared
from .products import KnownProduct
from .sync_report import SyncedBuild, SyncReport, keep_report
from .synced_files import SyncedFiles
from .trees import Root

Progress = Callable[[Sequence[Any]], Iterable[Any]]
"""Iterates over the values, optionally showing progress."""

_MOST_ROUNDS = 32


class Sync:
    def __init__(
        self,
        importer: Importer,
        connectors: Connectors,
        product: KnownProduct,
        alias: Callable[[str, str], BuildInfo],
        by: Provenance,
        progress: Progress,
    ) -> None:
        self._importer, self._connectors, self._product = importer, connectors, product
        self._store, self._builds = importer.store, importer.builds
        self._alias, self._by, self._progress = alias, by, progress
        self._files = SyncedFiles(importer.store, connectors, by)
        self._gaps: list[Text] = []
        self._digests: dict[PlannedFile, str] = {}
        self._prepared: dict[PlannedFile, Prepared | None] = {}

    def run(self, *, refetch: bool) -> SyncReport:
        """With `refetch`, a catalog that was read and refused is read again."""
        started, plan = self._store.now(), self._plan()
        files = list(dict.fromkeys(file for shelf in plan.shelves.values() for file in shelf))
        for file in self._progress(files):
            try:
                self._digests[file] = self._files.digest(file)
            except RecoverableError as error:
                self._gap(file.id, error)
        due = [each for each in plan.builds if each.is_released or not each.skipped]
        names = {
            each.name: self._importer.products.read_name(self._product, each.name) for each in due
        }
        done: dict[str, SyncedBuild] = {}
        for each in self._progress(due):
            try:
                done[each.name] = self._one(plan, each, names[each.name], done, refetch)
            except RecoverableError as error:
                reason = error.problems[0].message
                done[each.name] = SyncedBuild(
                    build=each.name, status=SyncStatus.FAILED, reason=reason
                )
        report = SyncReport(
            product=self._product.name,
            started_at=started,
            ended_at=self._store.now(),
            builds=tuple(
                done.get(b.name) or _skipped(b, b.skipped, is_routine=True) for b in plan.builds
            ),
            gaps=(*plan.gaps, *self._gaps),
        )
        keep_report(self._store, report, self._by)
        return report

    def _plan(self) -> SyncPlan:
        listings: Listings = {}
        arguments = {
            "resources": lambda: {
                each.name: each.pack for each in self._connectors.resources.all()
            },
            "settings": lambda: self._importer.products.settings(self._product),
            "listings": lambda: listings,
        }
        for _ in range(_MOST_ROUNDS):
            plan = self._importer.packs.call(
                self._product.pack, "hub_plan_sync", SyncPlan, arguments
            )
            if plan is None:
                raise MESSAGES.error("sync_unplanned", product=self._product.name)
            if not plan.to_list:
                return plan
            for wanted in self._progress(plan.to_list):
                try:
                    listings[wanted] = self._connectors.fetch(wanted).listed
                except RecoverableError as error:
                    listings[wanted] = ()
                    self._gap(wanted, error)
        raise MESSAGES.error("sync_endless", pack=self._product.pack.name)

    def _one(
        self,
        plan: SyncPlan,
        planned: PlannedBuild,
        named: Build | None,
        done: dict[str, SyncedBuild],
        refetch: bool,
    ) -> SyncedBuild:
        if planned.skipped or named is None:
            return _skipped(planned, planned.skipped or MESSAGES.text("sync_misnamed"))
        if planned.alias_of:
            return self._aliased(planned, named, planned.alias_of, done.get(planned.alias_of))
        shelved = (file for shelf in planned.shelves for file in plan.shelves.get(shelf, ()))
        documents = [file for file in shelved if file in self._digests]
        state = digest_of(
            [planned.is_released, *(f"{f.name}/{self._digests[f]}" for f in documents)]
        )
        pointer = f"sync/build/{self._product.name}/{named.key}"
        with self._store.read() as connection:
            is_unchanged = pointers.get(connection, pointer) == state
        before = self._builds.get(self._product.name, named.key)
        lacks_catalog = not (
            before and before.tree and self._importer.trees.get(Root, before.tree.root).catalog
        )
        if lacks_catalog or not is_unchanged:
            lacking = [planned.catalog] if planned.catalog and lacks_catalog else []
            self._import(named, lacking, documents, refetch)
            if planned.is_released:
                self._move_line(named)
            with self._store.write() as connection:
                pointers.put(connection, pointer, state)
        if self._builds.get(self._product.name, named.key) == before:
            return _skipped(planned, MESSAGES.text("sync_unchanged"), is_routine=True)
        return SyncedBuild(build=planned.name, status=SyncStatus.PRODUCED)

    def _import(
        self, named: Build, catalogs: list[PlannedFile], documents: list[PlannedFile], refetch: bool
    ) -> None:
        ready = [layer for file in documents if (layer := self._layer(file))]
        incoming = [self._files.incoming(file, afresh=refetch) for file in catalogs]
        try:
            if incoming or ready:
                self._importer.add(
                    self._product, named, incoming, self._by, ready, moves_line=False
                )
        finally:
            self._files.keep()

    def _layer(self, file: PlannedFile) -> Prepared | None:
        """Made once for all the builds that share the document."""
        if file not in self._prepared:
            try:
                self._prepared[file] = self._importer.prepare(
                    self._product, self._files.incoming(file)
                )
            except RecoverableError as error:
                self._prepared[file] = None
                self._gap(file.id, error)
        return self._prepared[file]

    def _aliased(
        self, planned: PlannedBuild, named: Build, base: str, synced: SyncedBuild | None
    ) -> SyncedBuild:
        if synced is None or synced.status is SyncStatus.FAILED:
            reason = MESSAGES.text("sync_base_failed", base=base)
            return SyncedBuild(build=planned.name, status=SyncStatus.FAILED, reason=reason)
        before = self._builds.get(self._product.name, named.key)
        if before and before.tree:
            return _skipped(planned, MESSAGES.text("sync_has_own_files"))
        target = self._importer.products.require(self._product, base)
        if before is None or before.alias_of != target.key:
            self._alias(planned.name, base)
        reason = MESSAGES.text("sync_alias_of", base=base)
        return SyncedBuild(
            build=planned.name, status=SyncStatus.ALIAS, reason=reason, alias_of=base
        )

    def _move_line(self, named: Build) -> None:
        while build := self._builds.get(self._product.name, named.key):
            with suppress(BuildMovedError):
                with self._store.write() as connection:
                    self._builds.move_line(connection, self._product.name, build, self._by)
                return

    def _gap(self, wanted: str, error: HubError) -> None:
        cause = error.problems[0].message
        self._gaps.append(MESSAGES.text("sync_unread", id=wanted, cause=cause))


def _skipped(
    planned: PlannedBuild, reason: Text | None, *, is_routine: bool = False
) -> SyncedBuild:
    return SyncedBuild(
        build=planned.name, status=SyncStatus.SKIPPED, reason=reason, is_routine=is_routine
    )
