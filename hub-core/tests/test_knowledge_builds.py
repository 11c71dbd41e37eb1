"""Roots, builds, aliases and lines, on both databases."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from hub_knowledge import add_files, opened_knowledge
from knowledge_product import catalog_file, gizmo_packs  # noqa: F401

from circle_hub.knowledge import Incoming
from circle_hub.records import Kind, Provenance, pointers
from circle_hub.settings import Settings
from circle_hub_contracts import HubError

FIRST = catalog_file("net port 100", "net rate 9", "log level 7")
SECOND = catalog_file("net port 200", "net mode 2", "log level 7")
MANUAL = {"manual.md": "# net port\n\nFrom 1 to 100.\n"}
BY = Provenance(user="usr_admin")


@pytest.fixture
def knowledge(hub_settings, gizmo_packs):  # noqa: F811
    with opened_knowledge(hub_settings, gizmo_packs) as opened:
        yield opened


def add(knowledge, build, files):
    return add_files(knowledge, "gizmo", build, files)


def current(knowledge):
    (product,) = [each for each in knowledge.products() if each["product"] == "gizmo"]
    return {each["line"]: each["current"] for each in product["lines"]}


def test_the_same_input_gives_the_same_root_in_any_order_and_any_store(
    knowledge,
    tmp_path,
    gizmo_packs,  # noqa: F811
):
    together = add(knowledge, "1.0.0", FIRST | MANUAL).build.root
    with opened_knowledge(Settings(data=tmp_path / "other"), gizmo_packs) as other:
        add(other, "2.0.0", MANUAL)
        shuffled = add(
            other, "2.0.0", catalog_file("log   level 7", "", "net rate 9", "net port 100")
        )
    assert shuffled.build.root == together != add(knowledge, "1.0.1", SECOND | MANUAL).build.root


def test_a_manual_adds_a_layer_and_leaves_the_catalog_and_the_old_root(knowledge):
    add(knowledge, "1.0.0", FIRST)
    before = knowledge.lock("gizmo", "1.0.0")
    assert add(knowledge, "1.0.0", FIRST | MANUAL).changed == ("manual/manual.md",)
    after = knowledge.lock("gizmo", "1.0.0")
    assert [held.name for held in knowledge.manuals(after.root)] == ["manual.md"]
    assert knowledge.manuals(before.root) == []
    assert knowledge.root_of(before.root[:16]) == before.root
    assert knowledge.root_of(before.root[:16] + "0" * 48) is None


def test_a_build_is_locked_by_any_name_of_its_product_in_any_spelling_or_by_its_line(knowledge):
    add(knowledge, "v1.0.9", FIRST)
    add(knowledge, "v1.0.10", SECOND)
    asked = [
        ("GADGET", "1.0.10"),
        ("gizmo", " V1.0.10"),
        ("Gizmo", "1.0"),
        (None, "1.0.10"),
        ("gizmo", None),
    ]
    assert {knowledge.lock(*each).build for each in asked} == {"v1.0.10"}


@pytest.mark.parametrize(
    ("product", "build", "named"),
    [("gizmo", "1.0.1", "1.0.0"), ("gizmo", "\0\ud800", "1.0.0"), ("gismo", "1.0.0", "gizmo")],
)
def test_an_unknown_build_or_product_names_the_nearest(knowledge, product, build, named):
    add(knowledge, "1.0.0", FIRST)
    with pytest.raises(HubError, match="BUILD_UNKNOWN") as unknown:
        knowledge.lock(product, build)
    assert named in unknown.value.problems[0].fix.en


def test_a_line_never_moves_to_an_older_build_unasked_and_each_move_is_a_record(knowledge, store):
    for build in ("1.0.9", "1.0.10", "1.0.2", "2.0.0"):
        add(knowledge, build, FIRST)
    assert current(knowledge) == {"1.0": "1.0.10", "2.0": "2.0.0"}
    knowledge.make_current("gizmo", "1.0.2", BY)
    assert current(knowledge)["1.0"] == "1.0.2"
    moves = store.find(Kind.ROOT_POINTER, "knowledge/line/gizmo/1.0")
    assert [move.body["to"] for move in moves] == ["1.0.9", "1.0.10", "1.0.2"]
    assert moves[-1].provenance.user == "usr_admin"


def test_an_alias_locks_its_builds_root_until_it_gets_files_of_its_own(knowledge):
    add(knowledge, "1.0.0", FIRST)
    knowledge.alias("gizmo", "1.0.1", "1.0.0", BY)
    assert knowledge.alias("gizmo", "Stable", "1.0.1", BY).alias_of == "1.0.0"
    add(knowledge, "1.0.0", MANUAL)
    assert len({knowledge.lock("gizmo", name).root for name in ("1.0.0", "1.0.1", "stable")}) == 1
    own = add(knowledge, "1.0.1", SECOND).build
    assert (own.alias_of, own.documents) == (None, 1)
    assert own.root != knowledge.builds("gizmo")[0].root
    with pytest.raises(HubError, match="files of its own"):
        knowledge.alias("gizmo", "1.0.0", "stable", BY)


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"all.cmds": "net port 100"}, "CATALOG_REFUSED"),
        ({"tree.xml": "<other/>"}, "CATALOG_REFUSED"),
        ({"empty.md": ""}, "PARSE_FAILED"),
        ({"all.cmds": "\n"}, "PARSE_FAILED.*is empty"),
        (SECOND | {"rival.cmds": "END"}, "INVALID_ARGUMENT"),
    ],
)
def test_a_refused_file_changes_no_pointer(knowledge, store, files, code):
    def state():
        with store.read() as connection:
            return pointers.under(connection, "knowledge/")

    add(knowledge, "1.0.0", FIRST)
    before = state()
    for build in ("1.0.0", "1.0.1"):
        with pytest.raises(HubError, match=code):
            add(knowledge, build, MANUAL | files)
    assert state() == before != {}


def test_a_folders_files_of_no_use_are_skipped_by_name(knowledge):
    files = {"a.md": b"# A", "empty.md": b"", "logo.png": b"\x89PNG"}
    incoming = [Incoming(name, lambda d=data: d, is_optional=True) for name, data in files.items()]
    imported = knowledge.add("gizmo", "1.0.0", incoming, BY)
    assert [each.name for each in imported.skipped] == ["empty.md", "logo.png"]
    assert imported.build.documents == 1


def test_imports_at_once_lose_nothing(knowledge):
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda n: add(knowledge, "1.0.0", {f"{n}.md": f"# Page {n}"}), range(6)))
    assert knowledge.builds("gizmo")[0].documents == 6


def test_a_missing_command_names_the_builds_that_have_it(knowledge):
    add(knowledge, "1.0.0", FIRST)
    add(knowledge, "1.1.0", SECOND)
    lines = ["net mode 1", "net port 150", "net nothing"]
    old, new = (knowledge.resolve(knowledge.lock("gizmo", b), lines) for b in ("1.0.0", "1.1.0"))
    assert [(each.reason, each.builds) for each in old] == [
        ("no_such_command", ("1.1.0",)),
        ("out_of_range", ()),
        ("no_such_command", ()),
    ]
    assert [each.status for each in new] == ["valid", "valid", "invalid"]


def test_without_a_catalog_every_line_is_unknown_and_an_endless_line_is_refused(knowledge):
    add(knowledge, "1.0.0", MANUAL)
    lock = knowledge.lock("gizmo", "1.0.0")
    assert knowledge.resolve(lock, ["net port 1"])[0].reason == "no_catalog"
    with pytest.raises(HubError, match="LIMIT_EXCEEDED"):
        knowledge.resolve(lock, ["a" * 4001])


@pytest.mark.parametrize("unchanged", [0, 61, 1200])
def test_the_diff_has_what_was_added_removed_and_changed(knowledge, unchanged):
    rest = [f"other c{number} 5" for number in range(unchanged)]
    add(knowledge, "1.0.0", catalog_file("net port 100", "net rate 9", "log level 7", *rest))
    add(knowledge, "1.0.1", catalog_file("net port 200", "a 1", "b 1", "log level 7", *rest))
    found = knowledge.diff(knowledge.lock("gizmo", "1.0.0"), knowledge.lock("gizmo", "1.0.1"))
    assert (found.added, found.removed) == (("a", "b"), ("net rate",))
    assert [(each.command, each.changes[0].en) for each in found.changed] == [
        ("net port", "signature changed from net port <n:1..100> to net port <n:1..200>")
    ]


def test_a_build_stores_little_more_than_its_change(knowledge, hub_settings):
    def stored():
        files = (hub_settings.data / "objects").rglob("*")
        return sum(each.stat().st_size for each in files if each.is_file())

    lines = [f"area{number % 50} c{number * 7919} {number + 1}" for number in range(1200)]
    add(knowledge, "1.0.0", catalog_file(*lines))
    first = stored()
    add(knowledge, "1.0.1", catalog_file(*lines, "one more 5"))
    assert stored() - first < first / 25


def test_a_products_settings_reach_its_producer(knowledge):
    assert knowledge.configure("gizmo", {"lowest": "50"}, BY) == {"lowest": "50"}
    add(knowledge, "1.0.0", FIRST)
    assert knowledge.resolve(knowledge.lock("gizmo", "1.0"), ["net port 49"])[0].status == "invalid"
    assert knowledge.configure("gizmo", {"lowest": ""}, BY) == {}
