"""A root as a document: browsing, quoting, searching and placing, on both databases."""

import hashlib

import pytest
from hub_knowledge import add_files, opened_knowledge
from knowledge_product import catalog_file, gizmo_packs  # noqa: F401

from circle_hub.documents import Search
from circle_hub.records import Provenance
from circle_hub.references import Citable, children
from circle_hub_contracts import Author, HubError

MANUAL = """\
# 1.1 net port

端口的取值范围是 1 到 100。

# Tuning

After net port is set, run `net rate 5`. The net port is then faster.

# Saving

save the settings often, as the device forgets them.

# Examples

```
save 1
```
"""
CATALOG = catalog_file("net port 100", "net port backup 100", "net rate 9", "save 1")


@pytest.fixture
def knowledge(hub_settings, gizmo_packs):  # noqa: F811
    with opened_knowledge(hub_settings, gizmo_packs) as opened:
        add_files(opened, "gizmo", "1.0.0", CATALOG | {"cli.md": MANUAL})
        yield opened


@pytest.fixture
def root(knowledge):
    return knowledge.open(knowledge.lock("gizmo", "1.0.0").root)


def below(root, place=""):
    nodes = children(Citable([root]).place(root.ref + place))
    return {node["title"]: node for node in (make() for make in nodes)}


def test_sections_are_filed_under_the_commands_in_them_and_the_rest_stay_unplaced(root):
    top = below(root)
    assert list(top) == ["cli.md", "net", "save", "Saving"]
    assert [title for title, node in top.items() if node.get("unplaced")] == ["Saving"]
    assert list(below(root, "#entry=net")) == ["net port", "net rate"]
    assert list(below(root, "#entry=net%20port")) == ["1.1 net port", "net port backup"]
    assert list(below(root, "#entry=net%20rate")) == ["Tuning"]
    assert list(below(root, "#entry=save")) == ["Examples"]
    assert (top["net"]["child_count"], top["cli.md"]["child_count"]) == (2, 4)


def test_what_browsing_serves_can_be_quoted_at_its_reference(root):
    citable = Citable([root])
    for node in [*below(root, "#entry=net%20port").values(), below(root)["Saving"]]:
        assert citable.check(citable.place(node["ref"]), node["text"]).exact == node["text"].strip()


def test_a_quotation_from_a_root_is_narrowed_and_a_false_one_refused(knowledge, root):
    citable = Citable([root])
    (answer,) = knowledge.resolve(knowledge.lock("gizmo", "1.0"), ["net rate 10"])
    assert citable.check(citable.place(root.ref), "<n:1..9>").place.ref == answer.ref
    section = citable.place(f"{root.ref}#entry=cli.md/1.1%20net%20port")
    assert citable.check(section, "1 到 100").place.ref == f"{root.ref}#entry=cli.md&lines=3-3"
    with pytest.raises(HubError, match="QUOTE_MISMATCH"):
        citable.check(citable.place(answer.ref), "<n:1..100>")
    with pytest.raises(HubError, match="REFERENCE_UNRESOLVED"):
        citable.place(f"{root.ref}#entry=net%20mode")


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("端口", {"1.1 net port"}),
        ("net port", {"1.1 net port"}),
        ("backup", {"net port backup"}),
    ],
)
def test_search_finds_commands_and_sections(knowledge, root, store, query, first):
    hits = Search(store).find([root, *knowledge.manuals(root.digest)], query)
    assert {hit.title for hit in hits[: len(first)]} == first


def test_a_roots_files_are_found_by_their_digests(knowledge, root):
    (manual,) = knowledge.manuals(root.digest)
    assert knowledge.source(manual.digest[:16]).open().document.prose.text == MANUAL
    catalog = hashlib.sha256(CATALOG["all.cmds"].encode()).hexdigest()
    assert knowledge.source(catalog).open().document.prose.lines[0] == "net port 100"
    assert knowledge.source("0" * 16) is None


def test_a_placement_needs_a_true_quotation_and_is_shown_with_its_author(store, knowledge, root):
    def place(key, command, quote):
        with store.write() as connection:
            author = Author(model="m1")
            knowledge.place(connection, root.digest, key, command, quote, author, Provenance())

    key = below(root)["Saving"]["key"]
    for wrong, code in (
        ((key, "save", "端口的取值范围"), "QUOTE_MISMATCH"),
        ((key, "save all", "save the settings"), "COMMAND_CLAIM_REFUTED"),
        (("cli.md/Other", "save", "save the settings"), "REFERENCE_UNRESOLVED"),
    ):
        with pytest.raises(HubError, match=code):
            place(*wrong)
    assert "Saving" in below(root)
    place(key, "save", "save the settings")
    assert "Saving" not in below(root)
    assert below(root, "#entry=save")["Saving"]["placed_by"] == {"model": "m1"}
    assert knowledge.lock("gizmo", "1.0.0").root == root.digest
