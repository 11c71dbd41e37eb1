import os
import subprocess
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from circle_hub_contracts import HubError, Limits
from circle_hub_pack_change_review.diffs import read_diff
from circle_hub_pack_change_review.hunks import project

ROOT = Path(__file__).parents[2]
PLAIN = b"--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n same\n-old\n+new\n"


def git(folder, *arguments):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    return subprocess.run(
        ["git", *who, *arguments], cwd=folder, env=environment, check=True, capture_output=True
    ).stdout


def items(data):
    return list(project("d", read_diff(data, "text/x-diff", Limits())).items.each())


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="the repository's history is absent")
def test_every_commit_of_this_repository_has_the_hunks_that_git_counts():
    commits = git(ROOT, "rev-list", "--no-merges", "HEAD").decode().split()
    for commit in commits:
        show = ("show", "--format=", commit)
        names = git(ROOT, *show, "--name-only", "-z").decode().strip("\0").split("\0")
        # Git colours each line by what it is, so its own count needs no parser.
        coloured = git(
            ROOT, "-c", "color.diff.frag=magenta", "-c", "color.diff.meta=cyan", *show, "--color"
        )
        sections = (b"\n" + coloured).split(b"\n\x1b[36mdiff --git ")[1:]
        expected = {
            name: each.count(b"\n\x1b[35m@@") for name, each in zip(names, sections, strict=True)
        }
        for data in (git(ROOT, *show), git(ROOT, "format-patch", "--stdout", "-1", commit)):
            found = [item.fields for item in items(data)]
            hunks = Counter(each["file"] for each in found if each["header"].startswith("@@"))
            assert {each["file"]: hunks[each["file"]] for each in found} == expected, commit


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    before = {
        "old name.txt": b"kept\n",
        "gone.txt": b"bye\n",
        "run.sh": b"true\n",
        "图.bin": b"\0\1",
        "中 文.txt": b"a\n-- b\n",
        "dos.txt": b"a\r\n",
    }
    after = {
        "图.bin": b"\0\2",
        "中 文.txt": "a\n++ 新\n".encode("gbk"),
        "dos.txt": b"a\n",
        "empty": b"",
        "tail.txt": b"no end",
    }
    git(folder, "init", "-q")
    for number, files in enumerate((before, after)):
        for name, data in files.items():
            (folder / name).write_bytes(data)
        if number:
            (folder / "old name.txt").rename(folder / "新 名.txt")
            (folder / "gone.txt").unlink()
            (folder / "run.sh").chmod(0o755)
        git(folder, "add", "-A")
        git(folder, "commit", "-qm", "Change things\n\n- a list\n@@ in the message")
    return folder


@pytest.mark.parametrize(
    "command",
    [
        ["diff", "HEAD~"],
        ["diff", "--binary", "HEAD~"],
        ["diff", "--no-prefix", "HEAD~"],
        ["-c", "core.quotePath=false", "diff", "HEAD~"],
        ["format-patch", "--stdout", "-1"],
        ["show"],
    ],
    ids=" ".join,
)
def test_every_kind_of_change_is_an_item_however_git_writes_it(repository, command):
    found = {item.fields["file"]: item.fields for item in items(git(repository, *command))}
    assert list(found) == [
        "dos.txt",
        "empty",
        "gone.txt",
        "run.sh",
        "tail.txt",
        "中 文.txt",
        "图.bin",
        "新 名.txt",
    ]
    assert found["dos.txt"]["text"] == "-a\r\n+a"
    assert found["gone.txt"]["change"].startswith("deleted file")
    assert found["run.sh"]["text"] == "old mode 100644\nnew mode 100755"
    assert found["tail.txt"]["text"] == "+no end\n\\ No newline at end of file"
    assert found["中 文.txt"]["text"] == " a\n--- b\n+++ \\xd0\\xc2"
    assert "binary" in found["图.bin"]["text"].lower()
    assert found["新 名.txt"]["text"].startswith("rename from old name.txt")


def test_a_hunk_keeps_its_digest_when_it_moves_and_not_when_a_byte_changes():
    digests = [
        items(each)[0].digest
        for each in (
            PLAIN,
            PLAIN.replace(b"-1,2 +1,2", b"-7,2 +9,2"),
            PLAIN.replace(b"new", b"new\r"),
        )
    ]
    assert digests[0] == digests[1] != digests[2]


def test_a_plain_diff_after_a_git_one_is_not_passed_over():
    data = b"diff --git a/a.py b/a.py\n" + PLAIN + PLAIN.replace(b"a.py", b"hidden.py")
    assert [item.fields["file"] for item in items(data)] == ["a.py", "hidden.py"]


@pytest.mark.parametrize(
    "data",
    [b"", b"Only prose.\n", PLAIN[:-10], PLAIN.decode().encode("utf-16"), b"diff --cc a.py\n"],
)
def test_what_is_no_whole_diff_is_refused(data):
    with pytest.raises(HubError, match="PARSE_FAILED"):
        items(data)


LINES = [
    *PLAIN.split(b"\n"),
    b"diff --git a/a b/a",
    b'diff --git "\\9',
    b"@@ -0,0 +0,0 @@",
    b"@@ -1 +1 @@",
    b"\\ No newline at end of file",
    b"---",
    b"-- ",
    b"From " + b"0" * 40 + b" x",
    b"GIT binary patch",
    b"rename to b",
    b"Binary files a and b differ",
    b"new file mode 100644",
    b"Submodule lib 1234567..89abcde:",
    b"\xff\0",
]


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from([*LINES, PLAIN.rstrip()]), max_size=14))
def test_any_mix_of_a_diffs_lines_is_read_or_refused(lines):
    try:
        found = items(b"\n".join(lines))
    except HubError as error:
        assert error.code == "PARSE_FAILED"
    else:
        count = b"\n".join(lines).removesuffix(b"\n").count(b"\n") + 1
        assert all(item.first <= item.last for item in found)
        assert [n for item in found for n in range(item.first, item.last + 1)] == [
            *range(1, count + 1)
        ]


@settings(derandomize=True, deadline=None, max_examples=500)
@given(
    st.lists(st.sampled_from([*LINES, PLAIN.rstrip()]), max_size=10),
    st.sampled_from([b"", b"+", b"index ", b"Submodule ", b"Only in ", b"  > ", b"-- "]),
    st.integers(0, 30),
)
def test_a_line_put_anywhere_is_served_or_the_diff_is_refused(parts, lead, at):
    lines = b"\n".join([b"diff --git a/a.py b/a.py", PLAIN.rstrip(), *parts]).split(b"\n")
    lines.insert(at, lead + b"a planted line")
    with suppress(HubError):
        assert "a planted line" in str([item.fields for item in items(b"\n".join(lines))])
