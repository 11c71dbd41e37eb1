"""Real programs as the judges of option lines.

Each runs in a scratch folder, with no input, no operand and so no URL. `python options_oracle.py
COUNT` prints the comparison.
"""

import random
import re
import shlex
import shutil
import string
import subprocess
import sys
import tempfile
from collections import Counter

from hub_knowledge import add_files, opened_knowledge
from hub_programs import missing

from circle_hub.records import Provenance
from circle_hub.settings import Settings

HELP = {"gzip": ["--help"], "sort": ["--help"], "curl": ["--help", "all"]}
_UNKNOWN_OPTION = re.compile(r"invalid option|unrecognized option|is unknown")
# They would name a host or a program, or read more options from a file.
_NEVER = re.compile(
    r"--(url|proxy|preproxy|socks|doh|dns|conf|compress-|engine|ipfs|manual)|-[xKM]$"
)


def help_of(program):
    if shutil.which(program) is None:
        missing(program, "install it")
    return _run([program, *HELP[program]], tempfile.gettempdir()).stdout


def _run(words, folder):
    environment = {"LC_ALL": "C", "HOME": folder, "PATH": "/usr/bin:/bin:/usr/local/bin"}
    return subprocess.run(
        words,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=60,
    )


def lines_for(program, count, seed):
    """Every single letter; then listed options in every spelling, and misspelt ones."""
    chance, listed = random.Random(seed), []
    for line in help_of(program).splitlines():
        if found := re.match(r" +(?:(-\S), )?(--[\w.-]+)(=| [<\[])?", line):
            names = [each for each in found.groups()[:2] if each]
            listed += [(name, bool(found[3])) for name in names if not _NEVER.match(found[2])]
    flags = [name[1] for name, has_value in listed if len(name) == 2 and not has_value]

    def piece():
        name, has_value = chance.choice(listed)
        value, cut = ["1"] * has_value, chance.randrange(2, len(name) + 1)
        match chance.randrange(10):
            case 0:
                return ["-" + "".join(chance.sample(flags, 2))]
            case 1 if has_value and (len(name) == 2 or program != "curl"):
                return [f"{name}1" if len(name) == 2 else f"{name}=1"]
            case 2 if cut > 4:
                return [name[:cut], *value]
            case 3 if len(name) > 2 and not has_value and program == "curl":
                return [name.replace("--no-", "--") if "--no-" in name else f"--no-{name[2:]}"]
            case 4 if len(name) > 2:
                return [
                    name[:cut] + chance.choice("aeqz") + name[cut + chance.randrange(2) :],
                    *value,
                ]
            case 5:
                return ["--" + "".join(chance.choices(string.ascii_lowercase, k=7))]
        return [name, *value]

    lines = [[f"-{each}"] for each in string.ascii_letters + string.digits]
    while len(lines) < count:
        lines.append([word for _ in range(chance.choice((1, 1, 2, 3))) for word in piece()])
    return [words for words in lines if program != "curl" or not any(map(_NEVER.match, words))]


def verdict(program, words):
    """`accepted`, `unknown option` or `other`."""
    with tempfile.TemporaryDirectory() as folder:
        done = _run([program, *words], folder)
    if _UNKNOWN_OPTION.search(done.stderr):
        return "unknown option"
    if len(words) > 1 and re.match(rf"Usage|{program} [\d(]|Invalid category", done.stdout):
        return "other"  # After --help or --version a program stops, and reads no later word.
    return "accepted" if done.returncode == 0 or "no URL specified" in done.stderr else "other"


def compared(knowledge, program, count, seed=2026):
    """Each line's verdict, with the Hub's answer."""
    knowledge.declaring.add(f"the-{program}", "cli", Provenance())
    add_files(knowledge, f"the-{program}", "1", {"help.txt": help_of(program)})
    lines = lines_for(program, count, seed)
    texts = [shlex.join([program, *words]) for words in lines]
    answers = knowledge.resolve(knowledge.lock(f"the-{program}", "1"), texts)
    return [(verdict(program, words), each) for words, each in zip(lines, answers, strict=True)]


def main(count):
    failed = False
    with tempfile.TemporaryDirectory() as data, opened_knowledge(Settings(data=data)) as knowledge:
        for program in HELP:
            rows = compared(knowledge, program, count)
            table = Counter((said, answer.status.value) for said, answer in rows)
            wrong = [a.text for said, a in rows if (said, a.status) == ("accepted", "invalid")]
            refused = sum(said == "unknown option" for said, _ in rows)
            share = table["unknown option", "invalid"] / refused
            print(program, len(rows), sorted(table.items()), f"caught {share:.1%}", wrong)
            failed |= bool(wrong) or share < 0.9
    return failed


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
