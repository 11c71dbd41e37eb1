"""A task that needs no model, on one file or folder."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import PurePath
from typing import Any

from circle_hub_contracts import Role
from circle_hub_contracts.operations import CheckedTarget, CheckTarget, File

from .. import packs
from ..access import Caller, Offers
from ..checks import rules_for
from ..evidence import Originals, SourceRequest, unstored
from ..packs import PackVersion
from ..records import Kind, Store, digest_of, disk_errors, locked
from ..runs import FindingLists, RunFilter, RunIndex, RunRequest, Starter
from ..wiring import wired
from ..wording import MESSAGES
from .check_answers import CheckAnswer


@wired
class FileChecks:
    store: Store
    offers: Offers
    index: RunIndex
    finding_lists: FindingLists
    starter: Starter
    originals: Originals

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
        usable = [p for p in self.offers.usable_packs(caller.user) if p.manifest.check_task]
        if not usable:
            return None
        pack = min(usable, key=self._seniority) if len(usable) > 1 else usable[0]
        return f"{pack.name}.{pack.manifest.check_task}"

    def _seniority(self, pack: PackVersion) -> tuple[bool, int]:
        """A sort key: bundled packs first, then the oldest, so a new pack changes no default."""
        versions = self.store.find(Kind.PACK_VERSION, pack.name)
        return pack.distribution not in packs.own_wheels(), versions[0].seq if versions else 0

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
        task = self.offers.named(caller.user, self.check_task(caller, asked.task)).task
        given = asked.model_dump(include={"task", "product", "build"})
        if asked.parameters is not None:
            given["parameters"] = rules_for(task, asked.parameters)
        given |= uploaded(self.originals, caller, asked.sources, asked.requirements)
        self.store.settings.limit.hold("file", len(asked.target.data))
        target = unstored(asked.target.name, asked.target.data)
        request = RunRequest(target=target.source.ref, predecessor=asked.after, **given)
        with self._alone_at(caller, asked.path):
            request = self.at_path(caller, request, asked.path, asked.fresh)
            run = self.starter.start(caller, request, target)
        findings, path = self.finding_lists.of(run).shown, PurePath(asked.shown_as)
        return CheckAnswer(run, request, findings, path, caller.language).given(brief=asked.brief)

    @contextmanager
    def _alone_at(self, caller: Caller, path: str) -> Iterator[None]:
        """Two checks of one path at once would each give a new finding a key of their own."""
        lock = self.store.settings.data / "cache" / "paths" / digest_of([caller.user.id, path])
        with ExitStack() as held:
            with disk_errors():
                lock.parent.mkdir(parents=True, exist_ok=True)
                held.enter_context(locked(lock))
            yield


def uploaded(
    originals: Originals,
    caller: Caller,
    sources: Sequence[File] | None,
    requirements: Sequence[File] | None,
) -> dict[str, Any]:
    """Upload the files, and give the fields of a `RunRequest` that name them."""

    def kept(file: File) -> str:
        return originals.keep(caller, file.name, file.data)

    given: dict[str, Any] = {}
    if sources is not None:
        given["sources"] = [SourceRequest(ref=kept(each), role=Role.EXPECTED) for each in sources]
    if requirements is not None:
        given["requirements"] = [*map(kept, requirements)]
    return given
