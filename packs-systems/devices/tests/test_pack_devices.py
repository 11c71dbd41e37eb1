import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from circle_hub_contracts import HubError, Output
from circle_hub_pack_devices import hub_decode, hub_encode, hub_manifest

seeded = settings(derandomize=True, deadline=None, max_examples=200)
values = st.recursive(
    st.none() | st.integers() | st.text(max_size=8), lambda inner: st.lists(inner, max_size=3)
)


def wire(value):
    if value is None:
        return b"$-1\r\n"
    if isinstance(value, int):
        return b":%d\r\n" % value
    if isinstance(value, str):
        return b"$%d\r\n%s\r\n" % (len(value.encode()), value.encode())
    return b"*%d\r\n" % len(value) + b"".join(map(wire, value))


def shown(value):
    if isinstance(value, list):
        return "\n".join(map(shown, value)) if value else "(empty array)"
    return "(nil)" if value is None else str(value)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (" GET  k ", ["GET", "k"]),
        ('SET k "a b;c"', ["SET", "k", "a b;c"]),
        (r'SET k "\r\n\x41\"\\"', ["SET", "k", '\r\nA"\\']),
        (r"SET k 'it\'s \n'", ["SET", "k", r"it's \n"]),
        ('SET k ""', ["SET", "k", ""]),
        ("SET 键 a\\n", ["SET", "键", "a\\n"]),
    ],
)
def test_a_line_is_one_array_of_its_words(line, words):
    assert hub_encode(line).data == wire(words)


@pytest.mark.parametrize("line", ['SET k "a', "SET k 'a", 'SET k "a"b'])
def test_an_open_quote_is_refused(line):
    with pytest.raises(HubError, match="quote"):
        hub_encode(line)


@seeded
@given(values)
def test_a_reply_is_read_only_once_it_is_whole(value):
    data = wire(value)
    assert hub_decode(data) == Output(text=shown(value))
    assert [hub_decode(data[:end]) for end in range(len(data))] == [None] * len(data)
    with pytest.raises(HubError, match="one RESP 2 reply"):
        hub_decode(data + b"+OK\r\n")


def test_an_error_is_one():
    assert hub_decode(b"-ERR no\r\n") == Output(text="ERR no", is_error=True)
    assert not hub_decode(b"$4\r\n-ERR\r\n").is_error
    with pytest.raises(HubError, match="SSH-2"):
        hub_decode(b"SSH-2.0-x")


@seeded
@given(st.lists(st.sampled_from([b"*", b"$", b"-", b"+", b":", b"1", b"9" * 12, b"\r\n", b"\xff"])))
def test_any_bytes_give_a_reply_more_waiting_or_a_clear_error(pieces):
    try:
        assert isinstance(hub_decode(b"".join(pieces)), Output | None)
    except HubError as error:
        assert error.code == "PARSE_FAILED"


@pytest.mark.parametrize(
    ("name", "found", "not_found"),
    [
        (
            "prompt",
            ["AN#", "sw-1>", "r1(config-if)#", "u@box:~#"],
            ["# note", "a -> b", "Total: 3#"],
        ),
        (
            "pager",
            [" --More--", "<--- More --->", "-- MORE --, next page"],
            ["-- moreover", "more"],
        ),
        (
            "error",
            ["% Invalid input", "Error: no", "    ^", "错误：无"],
            ["errors: 0", "CPU 5% idle"],
        ),
    ],
)
def test_the_default_patterns_fit_common_appliances(name, found, not_found):
    ssh = hub_manifest().executors[0]
    pattern = next(each.default for each in ssh.settings if each.name == name)
    assert [each for each in (*found, *not_found) if re.search(pattern, each)] == found
