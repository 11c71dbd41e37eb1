"""A short pass of the fuzzer, and the proof that it sees what it looks for."""

import subprocess
import sys
from pathlib import Path

PLANTED = """
import ctypes, re, sys, time
import fuzz_mutations
from fuzz_running import Target, report

def planted(name, fault):
    read = lambda text: None if text == "a b" else fault()
    return Target.of(name, lambda: ["a b"], lambda c, t: fuzz_mutations.text(c, t) + "!", read)

faults = {
    "sound": lambda: None,
    "raises": lambda: 1 / 0,
    "segfaults": lambda: ctypes.string_at(0),
    "spins": lambda: re.fullmatch("(a+)+", "a" * 60 + "!"),
    "sleeps": lambda: time.sleep(60),
}
sys.exit(report([planted(*each) for each in faults.items()], seed=1, count=2, seconds=0.1))
"""


def python(*arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True)


def test_no_reader_crashes_or_hangs():
    done = python("fuzz_all.py", "--count", "15", "--without", "bundle", "backup")
    assert done.returncode == 0, done.stdout + done.stderr
    _, inputs, accepted, refused, _ = done.stdout.splitlines()[-1].split()
    assert int(inputs) > 500 and min(int(accepted), int(refused)) > 100


def test_a_planted_crash_and_a_planted_hang_are_caught():
    done = python("-c", PLANTED)
    kinds = [line.split(": ", 1)[1] for line in done.stdout.splitlines() if "  input " in line]
    assert kinds[0].startswith("crash: ZeroDivisionError")
    assert kinds[1:] == ["death: status -11", "hang: still busy", "hang: no answer"]
    assert done.returncode == 8
