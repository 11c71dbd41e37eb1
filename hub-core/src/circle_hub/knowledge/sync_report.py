"""What a sync did with each build."""

from circle_hub_contracts import Shape, SyncStatus, Text

from ..records import Kind, Provenance, Store, pointers


class SyncedBuild(Shape):
    build: str
    status: SyncStatus
    reason: Text | None = None
    alias_of: str | None = None
    is_routine: bool = False
    """It was skipped as unreleased or up to date, as most are."""


class SyncReport(Shape):
    product: str
    started_at: str
    ended_at: str
    builds: tuple[SyncedBuild, ...]
    gaps: tuple[Text, ...]
    """Resources that are missing, and pages and documents that could not be read."""


def keep_report(store: Store, report: SyncReport, by: Provenance) -> None:
    digest = store.objects.put(report.model_dump_json(exclude_defaults=True).encode(), packed=True)
    name = _pointer(report.product)
    with store.write() as connection:
        pointers.put(connection, name, digest)
        body = {"product": report.product, "report": digest}
        about = by.model_copy(update={"subject": name})
        store.append(connection, Kind.ACTION, body, about, "sync@1")


def last_report(store: Store, product: str) -> SyncReport | None:
    with store.read() as connection:
        digest = pointers.get(connection, _pointer(product))
    return SyncReport.model_validate_json(store.objects.get(digest)) if digest else None


def _pointer(product: str) -> str:
    return f"sync/report/{product}"
