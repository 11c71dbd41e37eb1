"""Each kind of input that once crashed a reader or held it up, with the right answer."""

import json

import pytest
from fuzz_documents import RUN, sent
from fuzz_mutations import zipped

import circle_hub_pack_agile as agile
import circle_hub_pack_change_review as changes
import circle_hub_pack_famx as famx
import circle_hub_pack_valkey as valkey
from circle_hub_contracts import BuildFile, HubError, Limits, Listed
from circle_hub_pack_case_review.hooks import hub_project
from circle_hub_pack_famx.device import identity_in
from circle_hub_pack_famx.shelves import Store
from circle_hub_pack_famx.site_listings import builds_on
from circle_hub_plugins.parsers import hub_parse, media_type_of

ENDLESS = "9" * 5_000
FLOOD = 2**20 + 1


def parsed(name, text, **limits):
    data = text.encode() if isinstance(text, str) else text
    return hub_parse(data, media_type_of(name), name, Limits(**limits))


def tree(inside):
    data = f"<commands><scope>{inside}</scope></commands>".encode()
    return sent(famx.hub_produce((BuildFile(name="a.xml", data=data),), {}))


def test_a_module_path_has_at_most_200_levels():
    def project(depth):
        return hub_project(RUN, parsed("a.csv", f"Title,Module\nA,{'/m' * depth}"), {})

    assert len(project(200).items) == 1
    with pytest.raises(HubError, match=r"LIMIT_EXCEEDED.*row 2 has more than 200 levels"):
        project(201)


def test_a_repeated_result_is_found_among_many_rows_of_one_case():
    rows = "".join(f",Result {n}\n" for n in (*range(20_000), 7))
    facts = hub_project(RUN, parsed("a.csv", f"Title,Expected\nA,\n{rows}B,Result 7"), {}).facts
    assert [each.data for each in facts if each.state == "violated"] == [{"text": "Result 7"}]


def test_long_runs_take_no_quadratic_time():
    """At this size each would take minutes."""
    run = 200_000
    with pytest.raises(HubError, match="PARSE_FAILED"):
        parsed("a.xlsx", zipped({"xl/worksheets/a.xml": "<c " * run + '<c r="A1"' * run}))
    name = f"Rel_FAMX-a{'_1' * run}x"
    assert famx.hub_name_build(name, {}) is None
    page = [Listed(text=f"{name} Rel_FAMX-a_1_2 (build on")]
    assert [each.name for each in builds_on("s", page)] == ["Rel_FAMX-a_1_2"]
    assert identity_in("\n" * run + "a\n Host name: bed-1").names == ("bed-1",)
    wide = f"Module,{'Title,' * 30_000}\n" + f"a{' ' * run}b > c,,A\n" + "x\n" * 30_000
    (case,) = hub_project(RUN, parsed("a.csv", wide), {}).items.each()
    assert (case.fields["title"], case.fields["path"][1:]) == ("A", ["c"])


def test_a_number_of_thousands_of_digits_is_no_number():
    with pytest.raises(HubError, match="PARSE_FAILED"):
        changes.hub_parse(f"--- a\n+++ b\n@@ -1 +{ENDLESS} @@\n".encode(), "text/x-diff", Limits())
    (read,) = agile.hub_connect("a", f"mindmap:{ENDLESS}", {}, {}).reads.values()
    assert read.body == {"id": ENDLESS}
    listed = (Listed(id=f"cli/rel_famx_{each}/cli_cn.md") for each in (ENDLESS, "10_6"))
    assert [each[1] for each in Store("s", (), {"s:/": tuple(listed)}).manuals()] == [(10, 6)]
    assert tree(f'<item name="a" help_string="a "b" &#{ENDLESS};"/>\n').entries[0].key == "a"


@pytest.mark.parametrize(
    "dump",
    [
        f'[["get", {ENDLESS}]]',
        '[["|", 1]]',
        json.dumps({"get": {"group": "string", "summary": "\ud800"}}),
    ],
    ids=["endless number", "no name", "half a character"],
)
def test_a_dump_that_no_server_prints_is_refused(dump):
    file = BuildFile(name="a.json", slot=valkey.slot_of(dump.encode()), data=dump.encode())
    with pytest.raises(HubError, match="CATALOG_REFUSED"):
        valkey.hub_produce((file,))


@pytest.mark.parametrize("start", ['<?xml version="1.0" encoding="GBK">', '\0<?xml encoding="a"?>'])
def test_a_damaged_declaration_is_refused(start):
    data = f'{start}<commands><item name="a"/></commands>'.encode()
    with pytest.raises(HubError, match="CATALOG_REFUSED"):
        famx.hub_produce((BuildFile(name="a.xml", data=data),), {})


def test_a_commands_name_has_at_most_32_words():
    assert len(tree(f'<menu name="a"><item name="{"b " * 31}"/></menu>').entries) == 1
    with pytest.raises(HubError, match=r"CATALOG_REFUSED.*more than 32 words"):
        tree(f'<menu name="a"><item name="{"b " * 32}"/></menu>')


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        *(("a.json", "["), ("a.km", ","), ("a.xml", "<"), ("a.mm", '="'), ("a.html", "<")),
        *(("a.csv", ","), ("a.txt", "\n"), ("a.md", "\n")),
    ],
)
def test_a_flood_is_counted_before_it_is_read(name, unit):
    with pytest.raises(HubError, match="LIMIT_EXCEEDED"):
        parsed(name, "a" + unit * (FLOOD + 1), nodes=1_000)


def test_the_lines_of_an_archives_members_count_together():
    members = {f"{n}.txt": "a\n" * 100 for n in range(3)}
    assert len(parsed("a.zip", zipped(members), nodes=30).members) == 3
    with pytest.raises(HubError, match="LIMIT_EXCEEDED"):
        parsed("a.zip", zipped(members), nodes=29)
