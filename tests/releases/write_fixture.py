"""Writes what a user of this release has stored, for every later release to open.

`python tests/releases/write_fixture.py` adds `<version>.tar.xz` beside this file. One that is
there is never written again. Its keys and passwords are made here, and protect nothing else.
"""

# ruff: noqa: E402
import json
import sys
import tarfile
import tempfile
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path

from circle_hub.tools import View

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "support"))

import hub_lab as lab
import hub_wheels
from hub_knowledge import add_files
from hub_reviews import begin, case, cite, draft, drafting, finding, mind_map, module, verifying
from hub_serving import Member, Served

from circle_hub_demo.simulators.appliance import Appliance
from circle_hub_pack_famx import samples

OLD, NEW = "Rel_FAMX_10_6_0_178", "Rel_FAMX_10_6_0_179"
BUILD = {"product": "famx", "build": NEW}
PASSWORD = "fixture-pass-3306"
CASES = mind_map(
    module(
        1,
        case(1, "Run `slb timeout 600`"),
        case(2, "连接超时"),
        case(3, "连接超时", "Option 2 is shown"),
    )
)
HOUSE_RULE = '[[rules]]\nid = "short"\nfield = "title"\nmax_length = 30\n'
LISTINGS = (
    ("product", "list"),
    ("run", "list"),
    ("user", "list"),
    ("token", "list"),
    ("knowledge", "list"),
    ("knowledge", "diff", "--product", "famx", OLD, NEW),
    ("resource", "list"),
    ("var", "list"),
    ("secret", "list"),
    ("bed", "list"),
    ("ruling", "list", "--task", "wording.review"),
)


def knowledge(hub, folder):
    commands = samples.invent(seed=7, count=30)
    for build, highest in ((OLD, b"3600"), (NEW, b"300")):
        tree = samples.command_tree(commands).replace(b"3600", highest)
        files = {"tree.xml": tree, "cli_cn.md": samples.manual(commands, 10_000)}
        add_files(hub.knowledge, "famx", build, files)
    hub.command("knowledge", "alias", "--product", "famx", "nightly", NEW)
    (folder / "cases.km").write_text(CASES)
    hub.command("knowledge", "index", "--product", "famx", folder / "cases.km")
    hub.run("run", "start", "regression.sweep", "--build", NEW, "--set", f"from_build={OLD}")


def reviews(hub, author, colleague):
    agent = author.agent()
    review = drafting(agent, CASES, client_key="first", **BUILD)
    fault = finding(review.at(0), cite(review.manual, "from 1 to 3600 seconds"))
    review.submit(draft(finding(cite(review.items[0]["ref"], "not in the case"))))
    drafted = review.complete(
        draft(fault | {"commands": [{"text": "slb timeout 600", "claim": "invalid"}]})
    )
    waived = next(each["id"] for each in review.view("facts") if each["state"] == "violated")
    hub.command(
        "run", "waive", review.run, waived, "--reason", "It is meant.", "--user", author.name
    )
    hub.command("run", "share", review.run, colleague.name)
    verification = verifying(colleague.agent("verifying", "model-b"), drafted)
    verification.complete(verification.verification())
    check = begin(agent, "case-review.check", target=review.started["target"])
    check.complete({"comments": [{"id": "C1", "text": "It is meant.", "rests_on": [waived]}]})
    changed = drafting(agent, CASES.replace("600", "60"), predecessor=review.run, **BUILD)
    changed.submit(draft(), mode="handoff", note="The level is left.")
    begin(author.agent("successor"), "case-review.draft", predecessor=changed.run)


def decisions(hub, author, folder):
    """A folder in two rounds, under a house rule and against a product that was declared."""
    hub.command("product", "add", "shop", "--pack", "openapi")
    shop = ("--product", "shop", "--build", "1.0")
    hub.command("knowledge", "import", *shop, HERE.parents[1] / "docs/examples/pet-shop.yaml")
    (cases := folder / "project" / "cases").mkdir(parents=True)
    (cases.parent / "circle-hub.toml").write_text(HOUSE_RULE)
    as_author = ("--user", author.name)

    def check(*rows):
        (cases / "pets.csv").write_text("\n".join(("ID,Title,Steps,Expected", *rows)))
        return json.loads(hub.run("check", cases, *shop, *as_author, "--json").stdout)["run"]

    long_title = "TC-2,List the pets of a shop that has a great many,GET /pets?limit=500,200"
    first = check("TC-1,List the pets,GET /pets,TBD", long_title)
    *_, second, third = hub.command("finding", "list", first, *as_author)["findings"]
    hub.command("finding", "dismiss", third["key"], "--reason", "It is meant.", *as_author)
    hub.command("finding", "comment", second["key"], "Ask the owner.", *as_author)
    check("TC-1,List the pets,GET /pets,200", long_title)
    hub.command("token", "create", author.name, "--expires", "3650d")


def execution(hub, author):
    with Appliance(NEW, PASSWORD) as appliance:
        given = {
            "port": appliance.port,
            "username": "hub",
            "host_key": appliance.host_key.fingerprint,
        }
        bed = lab.add_bed(hub, "ssh", BUILD, "read,config", PASSWORD, **given)
        lab.authorize(author, bed, "read,config")
        plan = lab.Plan("Sets it", [("slb timeout 60", "equals", "")])
        assert lab.execute(*lab.compiled(author, BUILD, bed, plan))["state"] == "completed"
    hub.command("bed", "set", bed, "--set", "host=192.0.2.7", "port=22")
    hub.command("secret", "set", bed, stdin=PASSWORD)
    lab.authorize(author, bed, "read,config")


def systems(hub):
    hub.command("var", "set", "platform", "http://192.0.2.8")
    settings = ("url=${var:platform}", "username=hub", "password=${secret:login}")
    hub.command("resource", "add", "agile", "--pack", "agile", "--set", *settings)
    hub.command("secret", "set", "login", stdin=PASSWORD)
    hub.command("schedule", "set", "backup", "0 3 * * *")
    hub.command("ruling", "add", "wording.review", "comments", "vague", "--reason", "Agreed.")


def answers(hub, author):
    """What this release says of it all."""
    agent, calls = author.agent(), []
    for run in hub.command("run", "list", "--user", author.name)["runs"]:
        for view in set(View) - {View.REPORT}:
            arguments = {"run": run["run"], "view": view.value}
            calls.append([arguments, agent.call("get_nodes", **arguments)["nodes"]])
    runs = (
        (*command, each["run"])
        for each in hub.command("run", "list")["runs"]
        for command in (("run", "show"), ("finding", "list"))
    )
    return {"nodes": calls, "commands": [[each, hub.command(*each)] for each in (*LISTINGS, *runs)]}


def main():
    target = HERE / f"{version('circle-hub')}.tar.xz"
    if target.exists():
        sys.exit(f"{target.name} is released. Raise the Hub's version first.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with Served(folder / "data") as hub, ExitStack() as stack:
            hub.install(hub_wheels.pack_wheel(folder, "wording"))
            author, colleague = (Member(hub, stack, (*lab.PACKS, "wording")) for _ in range(2))
            knowledge(hub, folder)
            reviews(hub, author, colleague)
            decisions(hub, author, folder)
            execution(hub, author)
            systems(hub)
            pinned = hub_wheels.review(author.agent(), "wording")["run"]
            known = answers(hub, author) | {
                "user": author.name,
                "token": author.token,
                "open": pinned,
            }
            hub.command(
                "run", "export", known["nodes"][-1][0]["run"], "--output", folder / "run.zip"
            )
            hub.command("backup", folder / "backup.zip")
        (folder / "known.json").write_text(json.dumps(known, ensure_ascii=False, indent=1))

        def anonymous(member):
            is_cache = "__pycache__" in member.name
            return (
                None if is_cache else member.replace(uid=0, gid=0, uname="", gname="", deep=False)
            )

        with tarfile.open(target, "w:xz") as archive:
            for name in ("data", "known.json", "backup.zip", "run.zip"):
                archive.add(folder / name, name, filter=anonymous)


if __name__ == "__main__":
    main()
