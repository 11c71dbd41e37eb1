import os
import shutil
import subprocess
from io import BytesIO
from zipfile import ZipFile

import pytest
from hub_folders import folder_of

from circle_hub_contracts import HubError, Limits
from circle_hub_plugins.local import pack_files, pack_folder


def contents(upload):
    archive = ZipFile(BytesIO(upload.data))
    return {name: archive.read(name) for name in archive.namelist()}


def test_the_bytes_depend_on_nothing_but_names_and_content(tmp_path):
    files = {"b.md": "B", "a/用例.md": "A", "a/z/c.csv": "C"}
    one = folder_of(tmp_path / "one" / "cases", files)
    two = folder_of(tmp_path / "two" / "cases", dict(reversed(files.items())))
    os.utime(two / "b.md", (0, 0))
    (two / "b.md").chmod(0o700)
    assert pack_folder(one, Limits()) == pack_folder(two, Limits())
    assert pack_folder(one, Limits()).name == "cases.zip"
    assert contents(pack_folder(one, Limits())) == {k: v.encode() for k, v in files.items()}


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_it_holds_what_git_would_add(tmp_path):
    names = "a.md x.tmp keep.tmp build/b.md top.md s/top.md s/old.md s/x.tmp s/d/old.md g/h/i.md"
    files = {f"cases/{name}": "text" for name in (*names.split(), "build/keep.tmp")}
    ignores = {
        ".gitignore": "*.tmp\r\n!keep.tmp\r\n/cases/g/**/i.md\r\n!\r\n",
        "cases/.gitignore": "# Made by a tool\nbuild/\n/top.md\n",
        "cases/s/.gitignore": "/old.md\n!x.tmp\n",
    }
    cases = folder_of(tmp_path, files | ignores) / "cases"
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    listing = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore"]
    added = subprocess.check_output(listing, cwd=cases, text=True).split()
    wanted = {name for name in added if not name.endswith(".gitignore")}
    assert len(wanted) == 5
    assert set(contents(pack_folder(cases, Limits()))) == wanted
    assert set(contents(pack_folder(cases / "build", Limits()))) == {"b.md", "keep.tmp"}
    dropped = [(f"cases/{p.relative_to(cases)}", p.read_bytes()) for p in cases.rglob("*.*")]
    assert not {"top.md", "build/b.md", "s/old.md"} & set(contents(pack_files(dropped, Limits())))


def test_nothing_leaves_through_a_link_or_a_hidden_file(tmp_path):
    outside = folder_of(tmp_path / "outside", {"private.md": "PRIVATE"})
    files = {"a.md": "A", ".env": "PRIVATE", ".git/x.md": "PRIVATE", "film.mp4": b"\0PRIVATE"}
    cases = folder_of(tmp_path / "cases", files | {"~$book.xlsx": "PRIVATE"})
    (cases / "file.md").symlink_to(outside / "private.md")
    (cases / "folder").symlink_to(outside)
    (cases / "loop").symlink_to(cases)
    os.mkfifo(cases / "pipe.md")
    packed = pack_folder(cases, Limits())
    assert b"PRIVATE" not in packed.data
    assert set(contents(packed)) == {"a.md", "film.mp4", "file.md", "folder", "loop", "pipe.md"}
    assert contents(pack_folder(cases, Limits(), [".mp4"]))["film.mp4"] == b"\0PRIVATE"


@pytest.mark.parametrize("limits", [Limits(members=2), Limits(file=2_000), Limits(depth=1)])
def test_a_folder_past_a_limit_is_refused(tmp_path, limits):
    folder_of(tmp_path, {f"a/b/{n}.md": "x" * 1_000 for n in range(3)})
    with pytest.raises(HubError, match="LIMIT_EXCEEDED"):
        pack_folder(tmp_path, limits)


def test_dropped_files_take_the_name_of_their_folder():
    packed = pack_files([("cart/a.md", b"A"), ("cart/s/b.md", b"B")], Limits())
    assert (packed.name, contents(packed)) == ("cart.zip", {"a.md": b"A", "s/b.md": b"B"})
    with pytest.raises(HubError, match=r"Two of the files are named a\.md"):
        pack_files([("a.md", b"A"), ("a.md", b"B")], Limits())
