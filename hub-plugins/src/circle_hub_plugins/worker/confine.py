"""The restrictions that a worker puts on itself before it imports a pack. They can't be undone."""

import contextlib
import ctypes
import errno
import fcntl
import os
import resource
import signal
import sys
import termios
import threading
import time
from collections.abc import Iterable
from pathlib import Path

from .wire import Plan

_PR_SET_PDEATHSIG = 1
_CLONE_THREAD = 0x10000
_CHANGES_A_FILE = os.O_ACCMODE | os.O_CREAT | os.O_TRUNC

_HARMLESS_CALLS = {
    "descriptors": "read readv pread64 write writev lseek close dup dup2 dup3",
    "looking at files": "stat lstat fstat newfstatat statx access faccessat faccessat2 readlink "
    "readlinkat getdents64 getcwd",
    "memory": "brk mmap munmap mremap mprotect madvise",
    "threads": "futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity "
    "membarrier exit exit_group",
    "its own signals": "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall",
    "time": "clock_gettime clock_getres gettimeofday time nanosleep clock_nanosleep poll ppoll "
    "select pselect6",
    "facts about itself": "getpid gettid getuid geteuid getgid getegid getrusage getrlimit times "
    "uname sysinfo getrandom",
}


def confine(plan: Plan) -> None:
    """Confine this process. Raises if the plan requires a sandbox and none is available."""
    _die_with_the_hub()
    _limit(resource.RLIMIT_CORE, 0)
    _limit(resource.RLIMIT_AS, plan.limits.pack_memory)
    if not plan.sandboxed:
        return
    if sys.platform == "linux":
        # Importing it looks for libseccomp, which is no longer possible afterwards.
        import pyseccomp  # type: ignore[import-untyped]  # noqa: F401

        _allow_only_reading(map(Path, plan.readable))
        _allow_only_harmless_calls()
    # On macOS, the Hub starts the worker under sandbox-exec instead.
    elif sys.platform != "darwin":
        raise OSError(f"there is no sandbox for {sys.platform}")


def _die_with_the_hub() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    else:
        threading.Thread(target=_watch_parent, args=(os.getppid(),), daemon=True).start()


def _watch_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def _limit(which: int, amount: int) -> None:
    # This fails if a stricter limit is already set, and for memory on macOS.
    with contextlib.suppress(ValueError):
        resource.setrlimit(which, (amount, amount))


def _allow_only_reading(paths: Iterable[Path]) -> None:
    from py_landlock import AccessFs, Landlock

    rules = Landlock()
    for path in paths:
        if path.is_dir():
            rules.allow_read(path)
        elif path.exists():
            rules.add_path_rule(path, access=AccessFs.READ_FILE)
    rules.apply()


def _allow_only_harmless_calls() -> None:
    """Landlock alone would still allow chmod, UDP, Unix sockets and fork."""
    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg, SyscallFilter

    calls = SyscallFilter(ERRNO(errno.EPERM))
    for name in " ".join(_HARMLESS_CALLS.values()).split():
        # A libseccomp that is older than a call doesn't know its name; the call stays denied.
        with contextlib.suppress(OSError):
            calls.add_rule(ALLOW, name)
    calls.add_rule(ALLOW, "open", Arg(1, MASKED_EQ, _CHANGES_A_FILE, 0))
    calls.add_rule(ALLOW, "openat", Arg(2, MASKED_EQ, _CHANGES_A_FILE, 0))
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        calls.add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    calls.add_rule(ALLOW, "ioctl", Arg(1, EQ, termios.FIOCLEX))
    calls.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
    calls.add_rule(ALLOW, "tgkill", Arg(0, EQ, os.getpid()))
    calls.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    # A filter can't see clone3's flags. Told that it is missing, libc falls back to clone.
    calls.add_rule(ERRNO(errno.ENOSYS), "clone3")
    calls.load()
