"""Feeding a reader in a process of its own, so that a segfault or a loop in C is caught too."""

import faulthandler
import multiprocessing
import random
import resource
import signal
import time
import traceback
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from circle_hub_contracts import HubError

_WAITING = 6
"""The cap is on processor time, which a busy machine does not stretch. Waiting may take longer."""
_MEMORY = 3 << 30
_SECONDS_TO_START = 120


@dataclass(frozen=True)
class Reader:
    seeds: Sequence[object]
    """Valid inputs. Each is tried as it is first, and must be accepted."""
    mutated: Callable[[random.Random, object], object]
    read: Callable[[object], object]


@dataclass(frozen=True)
class Target:
    name: str
    opened: Callable[[], AbstractContextManager[Reader]]
    share: float = 1
    """Of the count that is asked for: a slow reader gets fewer inputs."""

    @classmethod
    def of(cls, name, seeds, mutated, read, share=1):
        return cls(name, lambda: nullcontext(Reader(seeds(), mutated, read)), share)


@dataclass(frozen=True)
class Fault:
    number: int
    kind: str
    """Equal for faults that are likely to have one cause."""
    detail: str
    given: bytes


@dataclass
class Tally:
    endings: Counter = field(default_factory=Counter)
    faults: list[Fault] = field(default_factory=list)


def fuzz(target, seed, count, seconds):
    """An input depends only on the seed, the target's name and its own number."""
    tally, first = Tally(), 0
    count = max(round(count * target.share), 1)
    while first is not None:
        ours, theirs = multiprocessing.Pipe(duplex=False)
        arguments = (target, seed, first, count, seconds, theirs)
        child = multiprocessing.get_context("fork").Process(target=_feed, args=arguments)
        child.start()
        theirs.close()
        try:
            first = _watch(child, ours, seconds, tally)
        finally:
            child.kill()
            child.join()
            ours.close()
    return tally


def _watch(child, messages, seconds, tally):
    """The number to go on from, if the child was lost."""
    current = None
    while True:
        try:
            if not messages.poll(seconds * _WAITING if current else _SECONDS_TO_START):
                cause = "hang: no answer"
                break
            said, *values = messages.recv()
        except EOFError:
            child.join()
            is_out_of_time = child.exitcode == -signal.SIGPROF
            cause = "hang: still busy" if is_out_of_time else f"death: status {child.exitcode}"
            break
        if said == "done":
            return None
        if said == "trying":
            current = values
            continue
        tally.endings[said] += 1
        if said == "fault":
            tally.faults.append(Fault(current[0], *values, current[1]))
        current = None
    if current is None:
        raise RuntimeError(f"The fuzzer itself failed. {cause}")
    tally.endings["fault"] += 1
    tally.faults.append(Fault(current[0], cause, "", current[1]))
    return current[0] + 1


def _feed(target, seed, first, count, seconds, messages):
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # A hang tells where it is, on standard error, and ends.
    faulthandler.register(signal.SIGPROF, all_threads=False, chain=True)
    with target.opened() as reader:
        for number in range(first, len(reader.seeds) + count):
            chance = random.Random(f"{seed}/{target.name}/{number}")
            is_seed = number < len(reader.seeds)
            given = reader.seeds[number] if is_seed else chance.choice(reader.seeds)
            for _ in range(0 if is_seed else chance.choice((1, 1, 1, 2, 2, 4))):
                given = reader.mutated(chance, given)
            shown = given if isinstance(given, bytes) else ascii(given).encode()
            messages.send(("trying", number, shown))
            signal.setitimer(signal.ITIMER_PROF, seconds)
            ending = _ending(reader, given, is_seed)
            signal.setitimer(signal.ITIMER_PROF, 0)
            messages.send(ending)
    messages.send(("done",))


def _ending(reader, given, is_seed):
    try:
        try:
            reader.read(given)
        except HubError as error:
            assert not is_seed, "a valid seed was refused"
            assert error.problems, "an error with no problem"
            for problem in error.problems:
                problem.model_dump_json()
                texts = (problem.message.zh, problem.message.en, problem.fix.zh, problem.fix.en)
                assert all(texts), "an error with no message or no fix"
            return ("refused",)
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)
        last = next(
            (each for each in reversed(frames) if "circle_hub" in each.filename), frames[-1]
        )
        kind = f"crash: {type(error).__name__} at {Path(last.filename).name}:{last.lineno}"
        return "fault", kind, "".join(traceback.format_exception(error, limit=-6))[-1500:]
    return ("accepted",)


def report(targets, seed, count, seconds, folder=None):
    """Prints a table and the shortest input of each kind of fault. Gives the number of faults."""
    total = Counter()
    print(f"{'reader':20} {'inputs':>7} {'accepted':>8} {'refused':>8} {'faults':>6} {'s':>6}")
    for target in targets:
        started = time.monotonic()
        tally = fuzz(target, seed, count, seconds)
        total += tally.endings
        _print_row(target.name, tally.endings, f"{time.monotonic() - started:.1f}")
        longest_first = sorted(tally.faults, key=lambda each: -len(each.given))
        for fault in {each.kind: each for each in longest_first}.values():
            print(f"  input {fault.number}, {len(fault.given)} bytes: {fault.kind}")
            print(ascii(fault.detail)[1:-1].replace("\\n", "\n    "), flush=True)
            if folder:
                folder.mkdir(parents=True, exist_ok=True)
                (folder / f"{target.name}-{seed}-{fault.number}").write_bytes(fault.given)
    _print_row("all", total, "")
    return total["fault"]


def _print_row(name, endings, seconds):
    counts = f"{endings['accepted']:8} {endings['refused']:8} {endings['fault']:6}"
    print(f"{name:20} {endings.total():7} {counts} {seconds:>6}", flush=True)
