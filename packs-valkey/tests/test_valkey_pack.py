"""Build names and dumps, through the pack's hooks."""

import json

import pytest

from circle_hub_contracts import BuildFile, HubError
from circle_hub_pack_valkey import hub_file_under, hub_identify, hub_name_build, hub_produce

KEY = {"name": "key", "type": "key"}
DOCS = {
    "get": {"group": "string", "summary": "Reads.", "arguments": [KEY]},
    "object": {
        "group": "generic",
        "subcommands": {"object|freq": {"group": "generic", "arguments": [KEY]}},
    },
}


def produce(data):
    slot = hub_file_under("dump.json", data).slot
    return hub_produce((BuildFile(name="dump.json", slot=slot, data=data),))


def flat(value):
    """As the protocol's older version sends maps."""
    if isinstance(value, dict):
        return [part for name, each in value.items() for part in (name, flat(each))]
    return [flat(each) for each in value] if isinstance(value, list) else value


def test_builds_are_versions_that_sort_as_numbers():
    names = ["8.1.9", "8.1.10", "9.0.0-rc2", "9.0.0"]
    read = [hub_name_build(name) for name in names]
    assert sorted(read, key=lambda each: each.order) == read
    assert [each.line for each in read] == ["8.1", "8.1", "9.0", "9.0"]
    assert hub_name_build("v9.0") == read[-1] and hub_name_build("latest") is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("docs", [DOCS, flat(DOCS)])
def test_a_dump_is_the_same_in_either_protocol_and_however_it_was_saved(docs, encoding):
    produced = produce(json.dumps(docs, indent=1).encode(encoding))
    usages = {entry.key: entry.command.usages for entry in produced.entries}
    assert usages == {"GET": ("GET <key>",), "OBJECT": (), "OBJECT FREQ": ("OBJECT FREQ <key>",)}


@pytest.mark.parametrize(("flag", "complete"), [("optional", True), ("at_most_twice", False)])
def test_a_flag_that_is_not_understood_lets_its_command_refute_no_line(flag, complete):
    docs = {"get": {"group": "string", "arguments": [KEY | {"flags": [flag]}]}}
    assert produce(json.dumps(docs).encode()).entries[0].command.complete is complete


def test_a_dump_of_a_few_commands_is_marked_as_partial():
    produced = produce(json.dumps(DOCS).encode())
    assert not produced.complete and produced.repairs


def test_a_dump_that_is_cut_off_anywhere_is_refused():
    data = json.dumps(DOCS).encode()
    for end in range(1, len(data)):
        with pytest.raises(HubError, match=r"CATALOG_REFUSED.*truncated"):
            produce(data[:end])


@pytest.mark.parametrize("text", ["{}", '{"root": {"data": {}}}', '["a"]', "[[1, 2]]", "[[]]"])
def test_other_json_is_refused(text):
    with pytest.raises(HubError, match=r"CATALOG_REFUSED.*is not what"):
        produce(text.encode())


def test_a_file_of_another_kind_is_of_no_use():
    assert hub_file_under("tree.xml", b"<commands/>") is None
    assert hub_file_under("commands/set.md", b"[a](b)").is_document


def test_a_server_is_redis_only_if_it_gives_no_valkey_version():
    redis = "redis_version:7.2.4\r\n"
    found = [hub_identify((info,)).build for info in (redis, redis + "valkey_version:8.0.0\r\n")]
    assert found == ["redis-7.2.4", "8.0.0"]
