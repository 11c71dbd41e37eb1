"""The tutorial's own commands and code, for each kind of pack, against a live Hub."""

import os
import re
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from hub_programs import ROOT
from hub_reviews import codes, counts, draft, drafting, finding
from hub_serving import Served
from hub_wheels import finish, in_manifest, pack_wheel, review, wheel

TUTORIAL = (ROOT / "docs" / "writing-packs.md").read_text()
SHELL = re.findall(r"```sh\n(.*?)```", TUTORIAL, re.DOTALL)
PYTHON = re.findall(r"```python\n(.*?)```", TUTORIAL, re.DOTALL)
SHIP = next(block for block in SHELL if "tox" in block)
WITH_THE_HUB = "uv pip install -q --no-deps --target site dist/*.whl\nPYTHONPATH=site pytest"


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("tutorial") / "data") as hub:
        yield hub


def follow(hub, folder, script):
    environment = hub.environment | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    script = script.replace(
        "uvx tox", "uvx --with tox-uv tox"
    )  # The same, with a quicker installer.
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def block(word):
    return next(each for each in SHELL if word in each)


def code(word):
    return next(each for each in PYTHON if word in each)


def test_a_rule(live, tmp_path):
    said = follow(live, tmp_path, block("new team") + SHIP + block("boot.csv"))
    assert all(each in said for each in ("1 passed, 1 skipped", "team.fixed_wait", "exit 1"))
    (source,) = tmp_path.glob("team/src/*/__init__.py")
    text = source.read_text()
    assert code("hub_apply_rules") in text
    rule = text[text.index("FIXED_WAIT =") : text.index("@hookimpl\ndef hub_manifest")]
    assert len(rule.strip().splitlines()) < 20
    assert "2 passed" in follow(live, tmp_path / "team", WITH_THE_HUB)


@pytest.mark.slow
def test_a_format_and_a_reader(live, member_of, tmp_path):
    assert "2 passed, 1 skipped" in follow(
        live, tmp_path, block("new lines") + SHIP + block("login.cases")
    )
    assert "3 passed" in follow(live, tmp_path / "lines", WITH_THE_HUB)
    (source,) = tmp_path.glob("lines/src/*/__init__.py")
    files = {"arrows.py": source.read_text().replace('"lines"', '"arrows"') + code("items_of")}
    requires = ["circle-hub-pack-case-review"]
    live.install(wheel(tmp_path, "circle-hub-pack-arrows", "1", files, requires, "arrows = arrows"))
    agent = member_of(live, packs=["case-review", "arrows"]).agent()
    assert drafting(agent, "Boot => It is up\n", "a.txt").items[0]["expected"] == ["It is up"]


@pytest.mark.slow
def test_a_workflow(live, member_of, tmp_path):
    follow(live, tmp_path, block("new notes"))
    (source,) = tmp_path.glob("notes/src/*/__init__.py")
    assert len(source.read_text().splitlines()) < 60
    edit = code("def hub_check")
    source.write_text(
        re.sub(
            r"@hookimpl\ndef hub_check.*?\n\n",
            lambda _: edit + "\n",
            source.read_text(),
            flags=re.DOTALL,
        )
    )
    assert "2 passed, 1 skipped" in follow(live, tmp_path / "notes", SHIP + block("notes.review"))

    agent = member_of(live, packs=["notes"]).agent()
    started = review(agent, "notes")
    location = {"ref": started["target"], "quote": "is fast"}
    receipts = [
        agent.submit(started["run"], {"comments": [{"location": location, "text": text}]})
        for text in ("Vague.", "How fast?")
    ]
    assert (codes(receipts[0]), receipts[1]["outcome"]) == (["SCHEMA_INVALID"], {"comments": 1})

    assert "3 passed" in follow(live, tmp_path / "notes", WITH_THE_HUB)


def test_a_check_from_a_table(live, member_of, tmp_path):
    example = code("Structure").replace("notes.", "form.")
    form = 'hub.Requirement(id="form", title=title, kind="fact", tier="advisory")'
    edits = (
        ("@hookimpl\ndef hub_project", "def replaced"),
        ("@hookimpl\ndef hub_check", f"{example}\n@hookimpl\ndef hub_check"),
        ("[every_line]", f"[every_line, {form}]"),
        in_manifest('codes={"form.malformed": title}, tables={"form": FORM}'),
    )
    live.install(pack_wheel(tmp_path, "form", "1.0", *edits))
    agent = member_of(live, packs=["form"]).agent()
    started = review(agent, "form", "It is fast.\nIt is fast.\n很快。\nIt is small\n")
    facts = agent.nodes(run=started["run"], view="facts")
    assert [(each["ref"][-3:], each["data"]["rule"]) for each in facts] == [
        ("2-2", "unique"),
        ("4-4", "pattern"),
    ]
    assert counts(finish(agent, started), "form")["violated"] == 2


@pytest.mark.slow
def test_a_product(live, member_of, tmp_path):
    follow(live, tmp_path, block("new gadget") + "cd gadget\n" + SHIP + block("commands.txt"))
    run = drafting(member_of(live).agent(), product="gadget", build="1.2")
    claim = {"text": "set timeout 0", "claim": "valid"}
    assert (
        counts(run.submit(draft(finding(run.at(0), commands=[claim]))), "catalog")["violated"] == 1
    )


@pytest.mark.slow
def test_a_system(live, member_of, tmp_path):
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages" / "index.md").write_text("# The wiki's front page\n")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as wiki:
        Thread(target=wiki.serve_forever, daemon=True).start()
        add = block("resource add").replace("192.0.2.10", f"127.0.0.1:{wiki.server_port}")
        follow(live, tmp_path, block("new wiki") + "cd wiki\n" + SHIP + add)
        run = drafting(
            member_of(live).agent(), sources=[{"ref": "docs:page:index", "group": "design"}]
        )
        wiki.shutdown()
    assert (run.started["sources"][1]["title"], run.started["sources"][1]["origin"]) == (
        "The wiki's front page",
        "resource",
    )
