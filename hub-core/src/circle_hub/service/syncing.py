"""Knowledge sync, on demand and as a job."""

from circle_hub_contracts import JsonObject, Language, SyncStatus

from ..knowledge import Progress, SyncReport
from ..runs import Caller, Engine
from . import computing, schedule
from .actions import hold_to_admin

ACTION = "knowledge.sync"


def sync(
    engine: Engine,
    caller: Caller,
    product: str,
    progress: Progress = iter,
    *,
    refetch: bool = False,
) -> JsonObject:
    hold_to_admin(caller)
    before = engine.knowledge.current_builds(product)
    report = engine.knowledge.sync(
        product, engine.connectors, caller.stamp(None), progress, refetch=refetch
    )
    runs = computing.after_sync(engine, caller, report.product, before)
    return _shown(report, caller.language) | ({"runs": [*runs]} if runs else {})


def start_sync(engine: Engine, caller: Caller, product: str) -> JsonObject:
    """Have one of the serving Hubs sync in the background, within seconds."""
    hold_to_admin(caller)
    name = engine.knowledge.product_id(product)
    return schedule.set_job(
        engine, caller, f"{ACTION}.{name}", schedule.NOW, ACTION, {"product": name}
    )


def last_sync(engine: Engine, caller: Caller, product: str) -> JsonObject | None:
    hold_to_admin(caller)
    report = engine.knowledge.last_sync(product)
    return _shown(report, caller.language) if report else None


def scheduled(engine: Engine, caller: Caller, arguments: JsonObject) -> None:
    """One product, or all that can be synced. A Hub with no resource has nothing to do."""
    if "product" in arguments:
        sync(engine, caller, str(arguments["product"]))
    elif engine.connectors.resources.all():
        for pack in engine.packs.active():
            if pack.manifest.product and pack.has("hub_plan_sync"):
                sync(engine, caller, pack.name)


def _shown(report: SyncReport, language: Language) -> JsonObject:
    return report.model_dump(include={"product", "started_at", "ended_at"}) | {
        "counts": {s.value: sum(b.status is s for b in report.builds) for s in SyncStatus},
        "builds": [
            {
                "build": each.build,
                "status": each.status.value,
                "reason": each.reason.to(language) if each.reason else None,
                "alias_of": each.alias_of,
                "routine": each.is_routine,
            }
            for each in report.builds
        ],
        "gaps": [gap.to(language) for gap in report.gaps],
    }
