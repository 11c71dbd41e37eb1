"""One worker process, as the Hub sees it. Nothing that it sends is trusted."""

import contextlib
import fcntl
import logging
import os
import select
import signal
import subprocess
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor

from circle_hub_contracts import MIB, Text

from ..wording import MESSAGES
from ..worker import Frames, Plan, Reply, Request, frame
from .distributions import site_folders
from .launching import launch, take_spare
from .sandbox import worker_command

_START_SECONDS = 60
_KEPT_ERROR_OUTPUT = 8_000

log = logging.getLogger(__name__)


class WorkerError(Exception):
    """The worker has failed, and can't be used again."""

    def __init__(self, key: str, /, **values: object) -> None:
        self.cause: Text = MESSAGES.text(key, **values)
        super().__init__(self.cause.en)


class Worker:
    def __init__(self, plan: Plan, starter: Executor) -> None:
        """Start the worker, and wait until it is confined.

        Linux kills a worker when the *thread* that started it ends, so `starter` must be
        long-lived.
        """
        self._limits = plan.limits
        self._error_output = b""
        self.seconds_left = 0.0
        """What the latest exchange left of its time."""
        # A spare has imported libraries that a pack's own folder may have in other versions.
        may_be_spare = plan.site_folders == tuple(map(str, site_folders()))
        try:
            launched = take_spare() if may_be_spare else None
            self._process, replies = (
                launched or starter.submit(launch, worker_command(plan)).result()
            )
        except OSError as error:
            raise MESSAGES.error("worker_not_started", cause=error) from None
        self._replies = os.fdopen(replies, "rb", buffering=0)
        process = self._process
        assert process.stdin and process.stdout and process.stderr
        self._pipes = (process.stdin, self._replies, process.stdout, process.stderr)
        for pipe in self._pipes:
            os.set_blocking(pipe.fileno(), False)
        for pipe in self._pipes[:2]:
            # This is only an optimisation, and only Linux has it.
            with contextlib.suppress(AttributeError, OSError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, MIB)
        self._await_confinement(plan)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def exchange(
        self,
        request: Request,
        values: Sequence[bytes],
        seconds: float,
        meanwhile: Callable[[], object] | None = None,
    ) -> tuple[Reply, list[bytes]]:
        """`meanwhile` is called once the request is sent. Its time is not counted."""
        raised: list[Exception] = []

        def chore() -> None:
            try:
                if meanwhile:
                    meanwhile()
            except Exception as error:  # The reply must be taken first, or the next call gets it.
                raised.append(error)

        reply, results = self._transfer(frame(request, values), seconds, chore)
        if reply.failure:
            log.warning(
                "A pack failed in %s %s:\n%s", request.action, request.subject, reply.traceback
            )
            raise WorkerError(
                f"worker_{reply.failure}", detail=reply.detail[:500], limit=self._limits.pack_memory
            )
        if raised:
            raise raised[0]
        return reply, results

    def stop(self) -> None:
        self.kill()
        self._process.wait()
        for pipe in self._pipes:
            pipe.close()

    def kill(self) -> None:
        """Safe while another thread is in `exchange`."""
        self._process.kill()

    def _await_confinement(self, plan: Plan) -> None:
        try:
            reply, _ = self._transfer(frame(plan), _START_SECONDS, lambda: None)
        except WorkerError as error:
            self.stop()
            raise MESSAGES.error("worker_not_started", cause=error.cause) from None
        if reply.failure:
            self.stop()
            key = "sandbox_unavailable" if plan.sandboxed else "worker_not_started"
            raise MESSAGES.error(key, cause=reply.detail)

    def _transfer(
        self, pieces: list[bytes], seconds: float, meanwhile: Callable[[], object]
    ) -> tuple[Reply, list[bytes]]:
        try:
            envelope, *results = self._pump(pieces, time.monotonic() + seconds, meanwhile)
            return Reply.model_validate_json(envelope), results
        except TimeoutError:
            raise WorkerError("worker_hung") from None
        except ValueError:
            raise WorkerError("worker_garbled") from None
        finally:
            if self._error_output:
                log.warning("A worker wrote: %s", self._error_output.decode(errors="replace"))
                self._error_output = b""

    def _pump(
        self, pieces: list[bytes], deadline: float, meanwhile: Callable[[], object]
    ) -> list[bytes]:
        """Write and read at once, so that neither side can block the other past the deadline."""
        requests, replies, printed, errors = (pipe.fileno() for pipe in self._pipes)
        unsent = deque(memoryview(piece) for piece in pieces if piece)
        frames = Frames()
        poll = select.poll()
        for descriptor in (replies, printed, errors):
            poll.register(descriptor, select.POLLIN)
        if unsent:
            poll.register(requests, select.POLLOUT)
        while (left := deadline - time.monotonic()) > 0:
            ready = dict(poll.poll(min(left, 3600) * 1000))
            if errors in ready and not self._keep_error_output(errors):
                poll.unregister(errors)
            if printed in ready:
                if text := os.read(printed, 200):
                    raise WorkerError("worker_printed", text=text.decode(errors="replace").strip())
                poll.unregister(printed)
            if requests in ready and not _write_some(requests, unsent):
                poll.unregister(requests)
                meanwhile()
                deadline = time.monotonic() + left
            if replies in ready:
                if not (chunk := os.read(replies, MIB)):
                    raise self._death()
                parts = frames.feed(chunk)
                if frames.announced > self._limits.pack_output:
                    raise WorkerError("worker_flooded", limit=self._limits.pack_output)
                if parts and unsent:
                    raise ValueError("the reply came before the request's end")
                if parts:
                    self.seconds_left = deadline - time.monotonic()
                    return parts
        raise TimeoutError

    def _keep_error_output(self, descriptor: int) -> bool:
        chunk = os.read(descriptor, MIB)
        self._error_output = (self._error_output + chunk)[-_KEPT_ERROR_OUTPUT:]
        return bool(chunk)

    def _death(self) -> WorkerError:
        try:
            status = self._process.wait(timeout=2)
        except subprocess.TimeoutExpired:
            return WorkerError("worker_garbled")
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return WorkerError("worker_died", how=how)


def _write_some(descriptor: int, unsent: deque[memoryview]) -> bool:
    """Write as much as the pipe takes, and return whether more is left."""
    try:
        written = os.write(descriptor, unsent[0])
    except BlockingIOError:
        return True
    except BrokenPipeError:
        return False
    if rest := unsent.popleft()[written:]:
        unsent.appendleft(rest)
    return bool(unsent)
