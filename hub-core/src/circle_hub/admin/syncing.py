"""Knowledge sync, on demand and as a job."""

from circle_hub_contracts import JsonObject, Language, SyncStatus

from ..access import Caller, require_admin
from ..connectors import Connectors
from ..knowledge import Knowledge, Progress, SyncReport
from ..packs import Packs
from ..wiring import wired
from .computed_runs import ComputedRuns
from .job_times import NOW
from .schedule import Schedule

SYNC_JOB = "knowledge.sync"


@wired
class Syncing:
    packs: Packs
    knowledge: Knowledge
    connectors: Connectors
    schedule: Schedule
    computed_runs: ComputedRuns

    def sync(
        self,
        caller: Caller,
        product: str,
        progress: Progress = iter,
        *,
        refetch: bool = False,
    ) -> JsonObject:
        require_admin(caller)
        before = self.knowledge.current_builds(product)
        report = self.knowledge.sync(
            product, self.connectors, caller.provenance(None), progress, refetch=refetch
        )
        runs = self.computed_runs.after_sync(caller, report.product, before)
        return _shown(report, caller.language) | ({"runs": [*runs]} if runs else {})

    def start_sync(self, caller: Caller, product: str) -> JsonObject:
        """Have one of the serving Hubs sync in the background, within seconds."""
        require_admin(caller)
        name = self.knowledge.product_id(product)
        return self.schedule.set_job(caller, f"{SYNC_JOB}.{name}", NOW, SYNC_JOB, {"product": name})

    def last_sync(self, caller: Caller, product: str) -> JsonObject | None:
        require_admin(caller)
        report = self.knowledge.last_sync(product)
        return _shown(report, caller.language) if report else None

    def unfinished(self, caller: Caller, product: str) -> JsonObject | None:
        """A sync since the last report. Its `state` is `running`, `waiting` or `failed`."""
        require_admin(caller)
        found = self.knowledge.unfinished_sync(product)
        if found and not found.problem:
            return {"state": "running", "since": found.started_at, "problem": None}
        name = f"{SYNC_JOB}.{self.knowledge.product_id(product)}"
        for job in self.schedule.list_jobs(caller):
            if (job["name"], job["when"]) == (name, NOW):
                return {"state": "waiting", "since": job["next"], "problem": None}
        if found and found.problem:
            problem = found.problem.to(caller.language)
            return {"state": "failed", "since": found.started_at, "problem": problem}
        return None

    def scheduled(self, caller: Caller, arguments: JsonObject) -> None:
        """One product, or all that can be synced. A Hub with no resource has nothing to do."""
        if "product" in arguments:
            self.sync(caller, str(arguments["product"]))
        elif self.connectors.resources.all():
            for pack in self.packs.active():
                if pack.manifest.product and pack.has("hub_plan_sync"):
                    self.sync(caller, pack.name)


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
