"""`circle-hub check` as a whole process: on a folder of real cases, and on a small file."""

import itertools
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZipFile

from hub_folders import folder_of
from hub_programs import SHARED_DATA
from measuring import Measured, medians

REPEATS = 8
PROGRAMS = Path(sys.executable).parent
_copies = itertools.count(1)


def rows():
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        yield small_file(root)
        if SHARED_DATA.is_dir():
            yield from folders(root)
        else:
            print("The rows of folders need the shared data.", file=sys.stderr)


def run(*words, exits=(0,)):
    # An installed program has its bytecode.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    done = subprocess.run(words, capture_output=True, env=environment, text=True, check=False)
    assert done.returncode in exits, done.stderr
    return done.stdout


def check(root, target, count):
    hub = (PROGRAMS / "circle-hub", "--data", root / "data", "--lang", "en")
    assert f": {count} items" in run(*hub, "check", target, exits=(0, 1))


def codespell(folder):
    run(PROGRAMS / "codespell", folder, exits=(0, 65))


def small_file(root):
    def table(number):
        lines = (f"TC-{n},Set option {n},Enter {number},It shows {number}\n" for n in range(25))
        return folder_of(root, {f"{number}.csv": "ID,Title,Steps,Expected\n" + "".join(lines)})

    imports = "import pydantic.main, sqlalchemy"
    times = medians(
        lambda path: check(root, path, 25),
        lambda _: run(sys.executable, "-c", imports),
        (table(number) / f"{number}.csv" for number in range(3 * REPEATS)),
    )
    return Measured(
        "`check` on 25 cases, as a whole process", f'`python -c "{imports}"`', *times, "s", 2
    )


def new_folder(root, count, *, twins=False):
    """The public cases, as often as needed. Each copy has new ids, so nothing is remembered.

    A copy also names a site of its own, and so has the findings that the public cases have.
    With `twins` it does not, and most cases are reported as copies.
    """
    archive, files = ZipFile(SHARED_DATA / "folder-large.zip"), {}
    names = [name for name in archive.namelist() if name.endswith(".md")]
    # Taken from all over the archive, so that a small folder has the same mix as a large one.
    names = [name for start in range(10) for name in names[start::10]]
    while len(files) < count:
        copy = next(_copies)
        for name in names[: count - len(files)]:
            text = re.sub(r"MM-T(?=\d)", f"MM-T{copy}0", archive.read(name).decode())
            files[f"copy-{copy}/{name}"] = text if twins else f"{text}\nSite {copy}.\n"
    return folder_of(root / f"cases-{copy}", files)


def first_and_changed(root, *, twins):
    def changed(folder):
        path = next(folder.rglob("*.md"))
        path.write_text(path.read_text() + "\nThe page stays open.\n")
        return folder

    large = [new_folder(root, 5_000, twins=twins) for _ in range(REPEATS)]
    kind = "5,000 Markdown cases" + ", most of them copies" * twins
    times = medians(lambda folder: check(root, folder, 5_000), codespell, large)
    yield Measured(f"`check` on a folder of {kind}", "`codespell`", *times, "s", 3)
    times = medians(lambda folder: check(root, folder, 5_000), codespell, map(changed, large))
    yield Measured("The same after one file has changed", "`codespell`", *times, "s", 1.5)


def folders(root):
    yield from first_and_changed(root, twins=False)
    yield from first_and_changed(root, twins=True)
    pairs = ((new_folder(root, 5_000), new_folder(root, 500)) for _ in range(4))
    times = medians(
        lambda two: check(root, two[0], 5_000), lambda two: check(root, two[1], 500), pairs
    )
    yield Measured("`check` on a folder of 5,000 cases", "Of 500", *times, "s", 12)
