"""The Hub's answers against a real server's."""

import pytest
from hub_knowledge import add_files, opened_knowledge
from valkey_oracle import Server, lines_for, tally

from circle_hub.settings import Settings

REJECTIONS = ("unknown command", "arity", "syntax")


@pytest.fixture(scope="module")
def server():
    with Server() as started:
        yield started


@pytest.fixture(scope="module")
def knowledge(tmp_path_factory):
    with opened_knowledge(Settings(data=tmp_path_factory.mktemp("valkey"))) as opened:
        yield opened


@pytest.fixture(scope="module")
def judged(server):
    lines = lines_for(server, 20_000, seed=2026)
    return lines, [server.judge(line) for line in lines]


@pytest.fixture(scope="module")
def resolve(server, knowledge):
    dumps = {"docs.json": server.docs_json, "command.json": server.arities_json}
    add_files(knowledge, "valkey", server.version, dumps)
    add_files(knowledge, "Redis", "1.0.0", {"docs.json": server.docs_json})
    return lambda lines, build=server.version: knowledge.resolve(
        knowledge.lock("valkey", build), lines
    )


@pytest.mark.parametrize("dumps", ["docs and arities", "docs alone"])
def test_no_accepted_line_is_invalid_and_most_rejections_are_caught(server, resolve, judged, dumps):
    lines, verdicts = judged
    answers = resolve(lines, "1.0.0" if dumps == "docs alone" else server.version)
    table = tally(verdicts, answers)
    print(server.version, dumps, table)
    refuted = [
        answer.text
        for verdict, answer in zip(verdicts, answers, strict=True)
        if verdict == "accepted" and answer.status == "invalid"
    ]
    assert refuted == []
    assert all(table[verdict].total() > 1_000 for verdict in ("accepted", *REJECTIONS))
    caught = sum(table[verdict]["invalid"] for verdict in REJECTIONS)
    assert caught >= 0.95 * sum(table[verdict].total() for verdict in REJECTIONS)
    assert table["accepted"]["valid"] >= 0.99 * table["accepted"].total()


@pytest.mark.parametrize(
    "line",
    [
        "SET k v GET NX EX 10 EX 20",
        "SET k v PX junk PX 1",
        "SET k 'it\\'s' \"\\x4eX\"",
        "SET k 你好\u3000世界",
        "HTTL k anything 1 a",
        "HEXPIRE k 10 XX GT FIELDS 1 a",
        "HSETEX k NX EX junk FIELDS 1 a 1",
        "ZCOUNT k (1 +inf",
        "ZINCRBY k 1.5 a",
        "ZREVRANGE k 0 1 LIMIT 0 -1",
        "BITFIELD_RO k OVERFLOW SAT GET u8 #0",
        "BITFIELD k GET u8 0 OVERFLOW SAT",
        "ZUNION 2 k1 k2 AGGREGATE MIN WEIGHTS 0.5 2",
        "XTRIM k LIMIT 5 MAXLEN ~ 1",
        "GEOSEARCH k ANY BYRADIUS 1 km COUNT 1 FROMMEMBER a",
    ],
)
def test_a_line_that_the_docs_refute_and_the_server_takes_is_not_invalid(server, resolve, line):
    assert server.judge(line) == "accepted"
    assert resolve([line])[0].status != "invalid"


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("SET k v EX soon", "bad_value"),
        ("SET k v NX XX", "extra_argument"),
        ("GET", "missing_argument"),
        ("LMPOP 2 k LEFT", "missing_argument"),
        ("OBJECT", "missing_argument"),
        ("OBJECT SIZE k", "no_such_command"),
        ("INCRBY k 9223372036854775808", "out_of_range"),
    ],
)
def test_a_rejected_line_is_invalid_for_its_reason(server, resolve, line, reason):
    assert server.judge(line) != "accepted"
    assert resolve([line])[0].reason == reason


@pytest.mark.parametrize(
    "line", ["SHUTDOWN", "migrate h 1 k 0 1", "CONFIG SET a b", "BLPOP k 0", '"DEBUG" x', "POST /"]
)
def test_the_oracle_holds_back_all_but_commands_on_keys(server, line):
    assert not server.may_send(line)


def test_a_page_of_the_manual_does_not_change_the_catalog(server, knowledge, resolve):
    imported = add_files(knowledge, "valkey", server.version, {"commands/set.md": "Sets a key.\n"})
    assert imported.changed == ("manual/commands/set.md",)
    assert imported.build.commands > 350
