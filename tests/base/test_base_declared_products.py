"""Products that are added with no pack of their own, and an OpenAPI document as a source."""

import csv
import io

import pytest
from hub_knowledge import add_files
from hub_programs import ROOT
from hub_reviews import MANUAL, cite, codes, draft, finding
from hub_systems import write_files
from hub_test_base import data_of

from circle_hub_contracts import HubError

SHOP = (ROOT / "docs" / "examples" / "pet-shop.yaml").read_text()
NEXT = (
    SHOP.replace("maximum: 100", "maximum: 50")
    .replace("maxLength: 30", "maxLength: 30}\n        chip: {type: string")
    .replace("/orders:", "/invoices:")
)
SYNOPSES = "set timeout <1-3600> [force]\nset mode {active|standby}\n[no] shutdown\nshow version\n"


def table(*rows):
    """Each row has a title, steps and results."""
    text = io.StringIO()
    csv.writer(text).writerows([("Title", "Steps", "Expected"), *rows])
    return text.getvalue()


def added(base, name, pack, **builds):
    base.knowledge_admin.add_product(base.caller, name, pack)
    for build, files in builds.items():
        add_files(base.knowledge, name, build, files)


def checked(base, cases, **arguments):
    """The run, and for each case's title the codes of the facts about its commands."""
    target = base.call("upload_file", name="cases.csv", text=cases)["ref"]
    run = base.call("start_run", task="case-review.check", target=target, **arguments)
    assert run["errors"] == []
    titles = {n["id"]: n["title"] for n in base.call("get_nodes", run=run["run"])["nodes"]}
    found = {title: [] for title in titles.values()}
    for fact in base.runs.get(base.caller.user, run["run"]).facts:
        if fact.requirement == "case_commands":
            found[titles[fact.item]].append(fact.code.partition(".")[2])
    return run, found


def test_a_product_is_added_listed_and_removed_and_its_builds_come_back(base):
    def listed():
        return [each for each in base.shell_json("product", "list")["products"] if each["declared"]]

    assert base.shell("product", "add", "Pet Shop", "--pack", "openapi").exit_code == 0
    add_files(base.knowledge, "pet shop", "1.0", {"a.yaml": SHOP})
    assert listed() == [
        {
            "product": "pet-shop",
            "names": ["Pet Shop"],
            "pack": "openapi",
            "declared": True,
            "builds": 1,
        }
    ]
    run, _ = checked(base, table(("a", "GET /pets", "200")), product="PET-SHOP")
    assert base.shell("product", "remove", "pet-shop").exit_code == 0
    assert (
        listed() == [] and base.shell("knowledge", "list", "--product", "pet-shop").exit_code == 2
    )
    assert (
        base.call("resolve_reference", run=run["run"], command="GET /pets")["command"]["status"]
        == "valid"
    )
    assert "openapi" in base.shell("product", "add", "pet-shop", "--pack", "cli").output
    added(base, "pet-shop", "openapi")
    assert base.knowledge.lock("pet-shop", None).build == "1.0"


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("add", "a/b", "--pack", "cli"), "can't be a product's name"),
        (("add", "Redis", "--pack", "cli"), "already the name"),
        (("add", "openapi", "--pack", "openapi"), "already the name"),
        (("add", "a", "--pack", "valkey"), "cli, documents, openapi"),
        (("remove", "valkey"), "its own pack"),
        (("remove", "nothing"), "is unknown"),
    ],
)
def test_a_wrong_declaration_is_refused_with_its_cause(base, words, said):
    result = base.shell("product", *words)
    assert result.exit_code == 2 and said in result.output


def test_builds_are_named_freely_and_a_product_of_manuals_decides_no_command(base):
    added(base, "kiosk", "documents")
    newest = []
    for build in ("staging", "2.10", "2.9", "春季版", "staging", "3.0"):
        add_files(base.knowledge, "kiosk", build, {"guide.md": f"{MANUAL}\n{len(newest)}"})
        newest.append(base.knowledge.lock("kiosk", None).build)
    assert newest == ["staging", "2.10", "2.10", "春季版", "春季版", "3.0"]
    base.knowledge_admin.alias(base.caller, "kiosk", "qa", "2.9")
    lock = base.knowledge.lock("kiosk", "latest")
    assert lock.build == "3.0" and base.knowledge.resolve(lock, ["a b"])[0].reason == "no_catalog"
    assert base.shell_json("knowledge", "search", "--product", "kiosk", "3600")["total"] == 1


def test_a_build_named_like_the_line_never_takes_the_place_of_the_current_one(base, tmp_path):
    added(base, "till", "openapi", v1={"shop.yaml": SHOP})
    (tmp_path / "guide.md").write_text(MANUAL)
    words = ("knowledge", "import", "--product", "till", "--build", "Latest")
    refused = base.shell(*words, str(tmp_path / "guide.md"))
    assert refused.exit_code == 2 and "Import into v1" in refused.output
    assert base.knowledge.lock("till", "latest").build == "v1"

    added(base, "stall", "documents", latest={"guide.md": MANUAL}, v2={"guide.md": f"{MANUAL}."})
    add_files(base.knowledge, "stall", "latest", {"more.md": MANUAL})
    assert base.knowledge.lock("stall", None).build == "v2"
    assert base.knowledge.lock_product("stall").build == "v2"


def test_the_diff_the_scope_and_the_sweep_follow_operations_and_fields(base, tmp_path):
    cases = table(
        ("uses the limit", "GET /pets?limit=80", "200"),
        ("does not", "Send GET /pets?status=sold", "200"),
        ("adds", 'POST /pets {"name": "Rex"}', "201"),
        ("orders", "GET /v1/orders", "200"),
        ("shows", "GET /pets/1", "200"),
    )
    added(base, "shop", "openapi", v1={"old.yaml": SHOP}, v2={"new.yaml": NEXT})
    base.index("shop", write_files(tmp_path, {"a.csv": cases}))
    diff = base.shell_json("knowledge", "diff", "--product", "shop", "v1", "v2")
    assert (diff["added"], diff["removed"]) == (["GET /invoices"], ["GET /orders"])
    changes = {each["command"]: each["changes"] for each in diff["changed"]}
    assert changes["POST /pets"] == ["signature added: POST /pets body.chip: string"]
    assert changes["GET /pets"] == [
        "signature changed from GET /pets query limit: integer >=1 <=100 to GET /pets query limit: "
        "integer >=1 <=50",
        "signature added: GET /pets -> 200 body[].chip: string",
    ]
    scope = data_of(base.run("regression.scope", "shop", "v2"), "regression.in_scope")
    assert {each["title"] for each in scope} == {"uses the limit", "does not", "adds", "orders"}
    stale = data_of(base.run("regression.sweep", "shop"), "regression.stale")
    assert {e["title"]: e["cause"] for e in stale} == {
        "uses the limit": "line_invalid",
        "orders": "command_gone",
    }
    (gone,) = base.knowledge.resolve(base.knowledge.lock("shop", "v2"), ["GET /orders"])
    assert (gone.reason, gone.builds) == ("no_such_command", ("v1",))
    assert base.run("traceability.quality", "shop").revision.outcome["cases"] == 5


def test_requests_in_steps_are_checked_against_a_source_with_no_set_up(base):
    cases = table(
        ("fits", '1. POST /pets {"name": "Rex"}\n2. GET /pets/1', "1. 201\n2. 200 OK"),
        ("one result for two", '1. POST /pets {"name": "Tom"}\n2. GET /pets/2', "201 Created"),
        ("no path", "GET /pet/1", "The pet is shown"),
        ("too many", "GET /pets?limit=101", "It is listed with no error"),
        ("other status", "DELETE /pets/1", "返回200"),
        ("refused by status", "GET /pets?limit=0", "400"),
        ("refused in words", "GET /pets?status=lost", "提示参数错误"),
        ("Reject a long list", "GET /pets?limit=999", "A hint is shown"),
        ("bad set-up", "1. POST /pets {}\n2. GET /pets/x1", "1. 201\n2. 404"),
        ("prose", "Open the page and delete /tmp/log", "It is gone"),
    )
    source = base.call("upload_file", name="shop.yaml", text=SHOP)["ref"]
    run, found = checked(base, cases, sources=[{"ref": source}])
    assert found == {
        **{title: ["commands_valid"] for title in ("fits", "one result for two")},
        **{title: ["command_refuted"] for title in ("no path", "too many", "other status")},
        **{
            title: ["refuted_as_expected"]
            for title in ("refused by status", "refused in words", "Reject a long list")
        },
        "bad set-up": ["command_refuted", "refuted_as_expected"],
        "prose": [],
    }
    report = "".join(
        n["text"] for n in base.call("get_nodes", run=run["run"], view="report")["nodes"]
    )
    assert "GET /orders" in report and "1 of 5" in report
    assert checked(base, cases + "\r\n", predecessor=run["run"])[1] == found
    assert not any(checked(base, cases, sources=[{"ref": source, "role": "hint"}])[1].values())
    assert base.knowledge.builds() == []


def test_a_draft_quotes_and_claims_against_its_source_which_no_stranger_can_read(base):
    source = base.call("upload_file", name="shop.yaml", text=SHOP)["ref"]
    target = base.call("upload_file", name="c.csv", text=table(("a", "GET /pets?limit=500", "ok")))
    run = base.call(
        "start_run", task="case-review.draft", target=target["ref"], sources=[{"ref": source}]
    )
    (item,) = base.call("get_nodes", run=run["run"])["nodes"]
    (definition,) = base.call("resolve_reference", run=run["run"], command="GET /pets?limit=500")[
        "matches"
    ]

    def submitted(claim):
        commands = [{"text": "GET /pets?limit=500", "claim": claim}]
        evidence = cite(definition["ref"], "query limit: integer >=1 <=100")
        result = draft(finding(cite(item["ref"], "limit=500"), evidence, commands=commands))
        return base.call("submit_result", run=run["run"], model="m", result=result)

    assert "COMMAND_CLAIM_REFUTED" in codes(submitted("valid"), "violations")
    assert submitted("invalid")["state"] == "completed"
    base.people.add_user(base.caller, "stranger", False)
    base.people.assign(base.caller, "stranger", ["case-review"])
    assert base.places.reach(base.caller, definition["ref"])
    with pytest.raises(HubError):
        base.places.reach(base.local_caller("stranger"), definition["ref"])


def test_commands_in_backticks_are_checked_against_synopses(base):
    added(base, "box", "cli", one={"commands.txt": SYNOPSES})
    cases = table(
        ("fits", "As `admin`, run `ls` and `box# set timeout 60 force`", "It is set"),
        ("range", "Run `set timeout 0`", "It is set"),
        ("choice", "Run `set mode passive`", "The mode changes"),
        ("clock", "Run `show clock`", "The time is shown"),
        ("refused", "Run `set timeout 3601`", "It exits with status 2"),
        ("named only", "Allow a minute with `set timeout`", "It is set"),
    )
    run, found = checked(base, cases, product="box")
    assert found == {
        "fits": ["commands_valid"],
        **{title: ["command_refuted"] for title in ("range", "choice", "clock")},
        "refused": ["refuted_as_expected"],
        "named only": [],
    }
    (untouched,) = data_of(base.runs.get(base.caller.user, run["run"]), "case-review.untouched")
    assert untouched["commands"] == ["no shutdown", "show version", "shutdown"]


@pytest.mark.parametrize(
    ("pack", "files", "good", "bad"),
    [
        ("openapi", {"shop.yaml": SHOP}, "Send `GET /pets?limit=100`", "Send GET /pets?limit=101"),
        ("cli", {"box.txt": SYNOPSES}, "Run `set timeout 60`", "Run `set timeout 0`"),
    ],
)
def test_a_case_is_drafted_for_an_added_product(base, pack, files, good, bad):
    added(base, f"drafted-{pack}", pack, v1=files)
    bug = base.call("upload_file", name="bug.md", text="# Bug\n\nThe pets are listed.\n")["ref"]
    run = base.call("start_run", task="case-drafting.draft", product=f"drafted-{pack}", target=bug)
    expected = cite(bug, "The pets are listed")
    cases = [
        {"title": text, "type": "Functional", "steps": [{"text": text, "expected": expected}]}
        for text in (good, bad, "Run `ls -l /var/log`")
    ]
    receipt = base.call("submit_result", run=run["run"], model="m", result={"cases": cases})
    violations = [(each["code"], each["item"][-6:]) for each in receipt["violations"]]
    assert violations == [("case-drafting.command_invalid", "case-2")]
    assert receipt["partitions"]["delivered"] == 2
