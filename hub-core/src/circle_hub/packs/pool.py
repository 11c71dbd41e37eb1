"""The warm workers of one pack version."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial

from circle_hub_contracts import HubError, RecoverableError, cached_property
from circle_hub_plugins.host import Files, Worker, WorkerError, plan_for
from circle_hub_plugins.worker import Plan, Request

from ..settings import Settings

WORKERS = 4
_IMPORT_SECONDS = 20

Rehearsal = tuple[Request, Sequence[bytes]]
"""A call that is made only so that the worker imports what such calls need."""


class Pool:
    def __init__(self, digest: str, files: Files, settings: Settings, starter: Executor) -> None:
        self._files = files
        self._digest = digest
        self._settings = settings
        self._starter = starter
        self._turns = threading.Semaphore(WORKERS)
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._closed = False
        self._ahead: list[threading.Thread] = []
        self.description = b""
        """What the latest worker said of the pack."""

    @contextmanager
    def worker(self) -> Iterator[Worker]:
        """A worker for this thread alone. It is reused only if the call ends cleanly."""
        with _observed(self._files.entry_point or "parsers"), self._turns:
            worker = self._take() or self._take_when_started() or self._start()
            with self._lock:
                self._busy.add(worker)
            reusable = False
            try:
                yield worker
                reusable = True
            except HubError:
                reusable = True
                raise
            finally:
                self._give_back(worker, reusable)

    def start_ahead(self, count: int, rehearsal: Rehearsal | None) -> None:
        """Start workers in the background, one by one. If that fails, the first call says why."""

        def add(after: Sequence[threading.Thread]) -> None:
            for each in after:
                each.join()
            self._add_idle(partial(self._spawn, rehearsal))

        # The files are read now: in the background, each read would wait for a busy main thread.
        if self._is_intact():
            _ = self._plan
            for _number in range(count - len(self._idle)):
                thread = threading.Thread(target=add, args=([*self._ahead],), daemon=True)
                thread.start()
                self._ahead.append(thread)

    def replace(self, worker: Worker) -> None:
        """End a worker that has given its reply, and start another for the next call."""
        worker.stop()
        if not self._idle and not self._closed:
            self._add_idle(self._start)

    @contextmanager
    def stepping_aside(self) -> Iterator[None]:
        """Release the slot while answering a worker's query, which may need a worker too."""
        self._turns.release()
        try:
            yield
        finally:
            self._turns.acquire()

    def close(self, *, interrupt: bool) -> None:
        with self._lock:
            self._closed = True
            idle, self._idle = self._idle, []
            for worker in (*idle, *(self._busy if interrupt else ())):
                worker.kill()
        for worker in idle:
            worker.stop()

    @cached_property
    def _plan(self) -> Plan:
        return plan_for(self._files, self._settings)

    def _take(self) -> Worker | None:
        with self._lock:
            while self._idle:
                if (worker := self._idle.pop()).is_alive:
                    return worker
                worker.stop()
        return None

    def _take_when_started(self) -> Worker | None:
        for thread in self._ahead:
            thread.join()
            if worker := self._take():
                return worker
        return None

    def _is_intact(self) -> bool:
        return not self._files.entry_point or self._files.have(self._digest)

    def _start(self) -> Worker:
        if not self._is_intact():
            raise WorkerError("worker_files_changed")
        return self._spawn()

    def _spawn(self, rehearsal: Rehearsal | None = None) -> Worker:
        worker = Worker(self._plan, self._starter)
        if self._files.entry_point:
            seconds = min(self._settings.limit.pack_seconds, _IMPORT_SECONDS)
            request = Request(action="load", subject=self._files.entry_point)
            try:
                reply, results = worker.exchange(request, (), seconds)
                if reply.problems:
                    raise WorkerError("worker_raised", detail=reply.problems[0].message)
                if rehearsal:
                    worker.exchange(*rehearsal, seconds)
            except BaseException:
                worker.stop()
                raise
            self.description = b"".join(results)
        return worker

    def _add_idle(self, start: Callable[[], Worker]) -> None:
        with suppress(WorkerError, RecoverableError):
            self._give_back(start(), reusable=True)

    def _give_back(self, worker: Worker, reusable: bool) -> None:
        with self._lock:
            self._busy.discard(worker)
            if reusable and worker.is_alive and not self._closed and len(self._idle) < WORKERS:
                self._idle.append(worker)
                return
        worker.stop()


class Pools:
    """The pools of all pack versions, by digest."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._pools: dict[str, Pool] = {}
        self._starter = ThreadPoolExecutor(1, thread_name_prefix="pack-starter")

    def of(self, digest: str, files: Files) -> Pool:
        with self._lock:
            if digest not in self._pools:
                self._pools[digest] = Pool(digest, files, self._settings, self._starter)
            return self._pools[digest]

    def retire(self, digest: str, *, interrupt: bool = False) -> None:
        """Calls under way end as usual, unless they are interrupted."""
        with self._lock:
            pool = self._pools.pop(digest, None)
        if pool:
            pool.close(interrupt=interrupt)

    def close(self) -> None:
        for digest in list(self._pools):
            self.retire(digest, interrupt=True)


def _observed(pack: str) -> AbstractContextManager[object]:
    """Whoever collects spans has imported OpenTelemetry, so a plain command need not."""
    if "opentelemetry.trace" not in sys.modules:
        return nullcontext()
    from ..telemetry import PACK_CALL

    return PACK_CALL.observed(pack)
