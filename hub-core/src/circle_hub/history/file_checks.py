"""A task that needs no model, on one file, with its whole answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from circle_hub_contracts import HubError, JsonObject, Origin, Role, TrackedFinding
from circle_hub_contracts.operations import CheckedTarget, CheckTarget, File

from ..access import Caller, Offers
from ..assignments import as_flags
from ..checks import rules_for
from ..evidence import SourceRequest
from ..findings import finding_json, summary_of
from ..packs import PackVersion, own_wheels
from ..records import Kind, Store
from ..runs import FindingLists, Run, RunFilter, RunIndex, RunRequest, Starter
from ..tools import Uploads, View, Views, projection
from ..wording import MESSAGES, problem_json
from .locations import Locations


@dataclass(frozen=True, slots=True)
class FileCheck:
    body: JsonObject
    run: Run | None = None
    summary: str = ""
    inherited: str = ""
    """The flags that it inherited from the previous check."""
    findings: Sequence[TrackedFinding] = ()

    @property
    def found_a_fault(self) -> bool:
        """Whether the check found a fault. A lead counts once a person has confirmed it."""
        is_confirmed = any(each.is_suspected and each.is_open_fault for each in self.findings)
        return self.run is not None and (self.run.has_a_fault or is_confirmed)

    @property
    def found_a_lead(self) -> bool:
        return any(each.is_open and each.is_lead for each in self.findings)


@dataclass(frozen=True)
class FileChecks:
    store: Store
    offers: Offers
    index: RunIndex
    finding_lists: FindingLists
    starter: Starter
    uploads: Uploads
    views: Views

    def check_task(self, caller: Caller, task: str | None = None) -> str:
        """The core has no task of its own: a pack's manifest names the one to use."""
        if task is not None:
            if self.offers.named(caller.user, task).task.needs_model:
                raise MESSAGES.error("task_needs_model", task=task)
            return task
        if usual := self.usual_task(caller):
            return usual
        raise MESSAGES.error("check_task_none")

    def usual_task(self, caller: Caller) -> str | None:
        packs = [p for p in self.offers.usable_packs(caller.user) if p.manifest.check_task]
        if not packs:
            return None
        pack = min(packs, key=self._seniority) if len(packs) > 1 else packs[0]
        return f"{pack.name}.{pack.manifest.check_task}"

    def _seniority(self, pack: PackVersion) -> tuple[bool, int]:
        """A sort key: bundled packs first, then the oldest, so a new pack changes no default."""
        versions = self.store.find(Kind.PACK_VERSION, pack.name)
        return pack.distribution not in own_wheels(), versions[0].seq if versions else 0

    def at_path(
        self, caller: Caller, request: RunRequest, path: str, fresh: bool = False
    ) -> RunRequest:
        """Make the request the next round after the caller's last run of the task on that path."""
        own = RunFilter(tasks=[request.task], owner=caller.user.id, tags=[f"path:{path}"])
        last = [] if fresh or request.predecessor else self.index.rows(caller.user, own, limit=1)
        return request.model_copy(
            update={"path": path, "predecessor": last[0].id if last else request.predecessor}
        )

    def check_target(self, caller: Caller, asked: CheckTarget) -> CheckedTarget:
        def kept(file: File) -> str:
            return self.uploads.keep(caller, file.name, file.data)

        task = self.offers.named(caller.user, self.check_task(caller, asked.task)).task
        given = asked.model_dump(include={"task", "product", "build"})
        if asked.parameters is not None:
            given["parameters"] = rules_for(task, asked.parameters)
        if asked.sources is not None:
            given["sources"] = [
                SourceRequest(ref=kept(each), role=Role.EXPECTED) for each in asked.sources
            ]
        if asked.requirements is not None:
            given["requirements"] = [*map(kept, asked.requirements)]
        request = RunRequest(target=kept(asked.target), predecessor=asked.after, **given)
        request = self.at_path(caller, request, asked.path, asked.fresh)
        run = self.starter.start(caller, request)
        made = self._answer(caller, run, request, PurePath(asked.shown_as))
        return CheckedTarget(
            made.body,
            run.inputs.predecessor,
            made.summary,
            made.inherited,
            made.found_a_fault,
            made.found_a_lead,
        )

    def check_file(self, caller: Caller, name: str, data: bytes, request: RunRequest) -> FileCheck:
        try:
            target = self.uploads.keep(caller, name, data)
            run = self.starter.start(caller, request.model_copy(update={"target": target}))
        except HubError as error:
            return unchecked(caller, error)
        return self._answer(caller, run, request, PurePath(name))

    def _answer(self, caller: Caller, run: Run, request: RunRequest, path: PurePath) -> FileCheck:
        findings, lock, coverage = (
            self.finding_lists.of(run).shown,
            run.inputs.lock,
            run.inputs.coverage,
        )
        inherited = [
            f"--product {lock.product} --build {lock.build}"
            if lock and not (request.product or request.build or lock.is_uploaded)
            else "",
            *_inherited_files(run, request),
            as_flags(coverage.settings) if coverage and request.parameters is None else "",
        ]
        locations = Locations(run, path, caller.language)
        fixes = {fact.id: fact.fix.to(caller.language) for fact in run.facts if fact.fix}

        def shown(finding: TrackedFinding) -> JsonObject:
            more = {"location": locations.of(finding.ref), "fix": fixes.get(finding.fact or "")}
            return finding_json(finding, caller.language) | more | {"fact": finding.fact}

        body: JsonObject = {
            "run": run.id,
            "projection": projection(run),
            "items": [*self.views.view_of(run, View.ITEMS, caller.language).all()],
            "facts": [*self.views.view_of(run, View.FACTS, caller.language).all()],
            "findings": [*map(shown, findings)],
            "errors": [],
        }
        return FileCheck(
            body,
            run,
            summary_of(findings, caller.language),
            " ".join(filter(None, inherited)),
            findings=findings,
        )


def _inherited_files(run: Run, request: RunRequest) -> Iterator[str]:
    for source in (each.source for each in run.inputs.sources):
        lists = source.group is not None and source.group == run.task.requirements_group
        if source.origin is Origin.UPLOAD and not (
            request.requirements if lists else request.sources
        ):
            yield f"--{'requirements' if lists else 'source'} {source.name}"


def unchecked(caller: Caller, error: HubError) -> FileCheck:
    errors = [problem_json(problem, caller.language) for problem in error.problems]
    return FileCheck({"projection": None, "items": [], "facts": [], "errors": [*errors]})
