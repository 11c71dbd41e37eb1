"""The documented diff and pre-push hook, with real git."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hub_programs import ROOT
from hub_reviews import begin

pytestmark = pytest.mark.either_database

BLOCKS = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/change-review.md").read_text(), re.DOTALL)
SETTINGS = {
    "diff.submodule": "log",
    "diff.ignoreSubmodules": "all",
    "diff.noprefix": "true",
    "diff.mnemonicPrefix": "true",
    "diff.context": "1",
    "diff.interHunkContext": "20",
    "diff.algorithm": "patience",
    "diff.indentHeuristic": "false",
    "diff.renames": "copies",
    "diff.suppressBlankEmpty": "true",
    "diff.external": "true",
    "core.quotepath": "false",
    "core.abbrev": "20",
    "color.ui": "always",
}


class Clone:
    """`good` changes a text, a file's name and a submodule. `bad` adds a file."""

    def __init__(self, folder, environment):
        self.folder = folder
        self.environment = environment | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self.must(
            f"""git init -q --bare remote; git init -q -b main .; echo /remote > .git/info/exclude
            git config user.name Test; git config user.email test@example.invalid
            git remote add origin remote
            printf '1\\n2\\na\\n\\nb\\n3\\n4\\n' > 文.txt; seq 30 > old; git add 文.txt old
            git update-index --add --cacheinfo 160000,{"1" * 40},lib
            git commit -qm First; git push -q origin main
            git checkout -qb bad; echo wrong > bad.txt; git add bad.txt; git commit -qm Bad
            git checkout -qb good main; git mv old new
            printf '1\\n2\\na\\n\\nb\\na\\n\\nb\\n3\\n4\\n' > 文.txt; echo {folder} > own
            git add 文.txt own; git update-index --cacheinfo 160000,{"2" * 40},lib
            git commit -qm Good"""
        )

    def run(self, script):
        return subprocess.run(
            ["sh", "-ec", script],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            check=False,
        )

    def must(self, script):
        done = self.run(script)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def documented_diff(self):
        (command,) = (each for each in BLOCKS if "> change.diff" in each)
        return self.must(f"{command}cat change.diff")


@pytest.fixture
def clone(tmp_path, served):
    return Clone(tmp_path, served.environment)


@pytest.fixture
def reviewing(served, member_of):
    member = member_of(served, packs=["change-review"])

    def review(diff):
        author = member.agent()
        run = begin(author, "change-review.propose", target=author.upload("a.diff", diff))
        proposed = run.complete({"summary": "A change."})["result"]
        return begin(member.agent("other", "model-b"), "change-review.review", target=proposed)

    return review


def test_a_submodule_s_change_is_served_however_git_writes_it(clone, reviewing):
    for form in ("log", "short", "diff"):
        items = reviewing(clone.must(f"git -c diff.submodule={form} diff main good")).items
        (item,) = (each for each in items if each["file"] == "lib")
        assert "2222222" in item["text"]


def test_what_is_no_hunk_is_served_too(clone, reviewing):
    diff = clone.must("git format-patch --stdout -1 bad") + "Only in b: added.sh\n+left over\n"
    served = str(reviewing(diff).items)
    assert all(text in served for text in ("[PATCH] Bad", "added.sh", "+left over"))


def test_the_hook_checks_what_is_pushed_under_any_settings(clone, reviewing):
    diff = clone.documented_diff()
    reviewing(diff).complete({"verdict": "approved", "findings": []})
    clone.must("\n".join(f"git config {name} {value}" for name, value in SETTINGS.items()))
    assert clone.documented_diff() == diff
    (hook,) = (each for each in BLOCKS if each.startswith("#!/bin/sh"))
    (path := clone.folder / ".git/hooks/pre-push").write_text(hook)
    path.chmod(0o755)

    def remote():
        return clone.must("git -C remote for-each-ref --format='%(refname:short) %(subject)'")

    # The approved branch is checked out, and a local main has the bad commit.
    clone.must("git branch -f main bad")
    assert clone.run("git push origin bad:main").returncode
    assert clone.run("git push origin good:a bad:b").returncode
    assert remote() == "main First\n"
    clone.must("git checkout -q bad; git push origin good:new origin/main:refs/heads/copy")
    assert remote() == "copy First\nmain First\nnew Good\n"
    clone.must("git push origin :new :copy")
    assert remote() == "main First\n"
