"""The grammar's three answers."""

import re
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from circle_hub.knowledge.catalog import Catalog
from circle_hub_contracts import (
    AnyOrder,
    Command,
    Keyword,
    LineSyntax,
    Maybe,
    OneOf,
    Repeat,
    Series,
    Signature,
    Value,
    ValueType,
)

LOOSE = LineSyntax(case_counts=False, abbreviations=True, escape="\\", prompt_endings="#")
TEXT = Value(name="text")
PORT = Value(name="port", type=ValueType.INTEGER, lowest=1, highest=65535)
COUNT = Value(name="count", type=ValueType.INTEGER, is_count=True)
A, B, C = (Keyword(word=word) for word in "abc")


def command(name, *overloads, **more):
    signatures = tuple(Signature(parts=parts) for parts in overloads)
    return Command(path=tuple(name.split()), signatures=signatures, **more)


def catalog(*commands, syntax=LOOSE, complete=True):
    by_name = {each.name: each for each in commands}
    return Catalog(by_name, by_name.get, syntax, complete=complete)


def fits(parts, words):
    found = catalog(command("go", parts), syntax=LineSyntax())
    return found.resolve(f"go {words}").status == "valid"


DEVICE = catalog(
    command("net port", (PORT,), (PORT, Value(name="state", choices=("on", "off")))),
    command("net name", (Value(name="name", longest=9), Maybe(optional=Keyword(word="force")))),
    command("net host", (Value(name="ip", type="ip"), Value(name="mask", type="netmask"))),
    command("net gate", (Value(name="ip", type="ipv4"),)),
    command("net rate", (Value(name="rate", type="number", lowest=0),)),
    command("net odd", (Value(name="odd", type="?"), PORT)),
    command("net id", (Value(name="id", pattern=r"\d+:\d+"),)),
    command("net many", (Maybe(optional=Repeat(repeated=TEXT)),), fewest_arguments=2),
    command("show", ()),
    command("show route table", ()),
    command("debug", (), complete=False),
)


@pytest.mark.parametrize(
    ("line", "answer", "argument"),
    [
        ("net port 80", "valid", None),
        ("  NET\tPort 80  ON ", "valid", None),
        ("box(config)# net port 80", "valid", None),
        ("`net port 80`", "valid", None),
        ('net name "a \\" b" force', "valid", None),
        ("net name /a/b", "valid", None),
        ("net host 2001:db8::1 64", "valid", None),
        ("net host 192.0.2.1 255.255.255.0", "valid", None),
        ("net rate 1.5e3", "valid", None),
        ("net id 1:2", "valid", None),
        ("net many a b", "valid", None),
        ("net port 0", "invalid out_of_range", "port"),
        ("net port 65536 <state>", "invalid out_of_range", "port"),
        ("net name abcdefghij", "invalid out_of_range", "name"),
        ("net rate -1", "invalid out_of_range", "rate"),
        ("net port eighty", "invalid bad_value", "port"),
        ("net port 80 maybe", "invalid bad_value", "state"),
        ("net host 192.0.2.256 24", "invalid bad_value", "ip"),
        ("net host 192.0.2.1 129", "invalid bad_value", "mask"),
        ("net gate 2001:db8::1", "invalid bad_value", "ip"),
        ("net id 1:2x", "invalid bad_value", "id"),
        ("net port", "invalid missing_argument", "port"),
        ("net many a", "invalid missing_argument", "text"),
        ("net port 80 on now", "invalid extra_argument", "now"),
        ("net odd what 0", "invalid out_of_range", "port"),
        ("net prot 80", "invalid no_such_command", None),
        ("net", "invalid no_such_command", None),
        ("show nothing", "invalid no_such_command", None),
        ("show route cache", "invalid no_such_command", None),
        ("nothing <port>", "invalid no_such_command", None),
        ("net odd what 80", "unknown type_not_understood", None),
        ("net port <port>", "unknown placeholder", "<port>"),
        ("net port <port number>", "unknown placeholder", "<port"),
        ("net name <name>", "unknown placeholder", None),
        ("net port 80 on/off", "unknown placeholder", "on/off"),
        ("net port 80 {on|off}", "unknown placeholder", "{on|off}"),
        ("net name a [force]", "unknown placeholder", "[force]"),
        ("net host ...", "unknown placeholder", "..."),
        ("net gate x.x.x.x", "unknown placeholder", "x.x.x.x"),
        ("net port 1-65535", "unknown placeholder", "port"),
        ("net port port", "unknown placeholder", "port"),
        ("net <what> 80", "unknown placeholder", None),
        ('net name "unclosed', "unknown placeholder", None),
        ("net port 80\nnet port 0", "unknown placeholder", "..."),
        ("", "unknown placeholder", None),
        ("ne po 80", "unknown abbreviation", None),
        ("show ro ta", "unknown abbreviation", None),
        ("net name a fo", "unknown abbreviation", None),
        ("net port 80 of", "unknown abbreviation", None),
        ("debug anything", "unknown catalog_incomplete", None),
    ],
)
def test_a_line_gets_its_answer(line, answer, argument):
    got = DEVICE.resolve(line)
    assert (f"{got.status} {got.reason or ''}".strip(), got.argument) == (answer, argument)


def test_an_answer_shows_the_signatures_or_the_nearest_commands():
    assert DEVICE.resolve("net port 0").signatures == (
        "net port <port:1..65535>",
        "net port <port:1..65535> <state:on|off>",
    )
    missing = DEVICE.resolve("net prot 80")
    assert (missing.command, missing.nearest[0]) == (None, "net port")


def test_letter_case_and_abbreviations_count_as_the_pack_declares():
    strict = catalog(command("stop", (Keyword(word="now"),)), syntax=LineSyntax())
    lines = ("stop now", "STOP now", "sto now", "stop no", "stop NOW")
    assert [strict.resolve(line).status for line in lines] == ["valid"] + ["invalid"] * 4


def test_a_tolerated_signature_makes_a_line_valid_but_explains_no_fault():
    signatures = (Signature(parts=(PORT,)), Signature(parts=(TEXT, PORT), tolerated=True))
    found = catalog(Command(path=("go",), signatures=signatures))
    assert found.resolve("go junk 80").status == "valid"
    refused = found.resolve("go junk")
    assert (refused.reason, refused.signatures) == ("bad_value", ("go <port:1..65535>",))


def test_a_partial_catalog_calls_no_command_missing():
    answer = catalog(command("show", ()), complete=False).resolve("other")
    assert (answer.status, answer.reason) == ("unknown", "catalog_incomplete")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("2 p q a 1 2", True),
        ("0", True),
        ("1 a", True),
        ("2 p", False),
        ("1 p q", False),
        ("2 p q a 1", False),
        ("-1", False),
    ],
)
def test_a_count_holds_every_counted_repeat_after_it(words, expected):
    weights = Series(parts=(A, Repeat(repeated=PORT, counted=True)))
    assert (
        fits((COUNT, Repeat(repeated=TEXT, counted=True), Maybe(optional=weights)), words)
        is expected
    )


def test_a_free_order_takes_just_the_lines_that_its_rules_allow():
    either = OneOf(options=(Repeat(repeated=B), C))
    group = AnyOrder(
        members=(A, Maybe(optional=either), Maybe(optional=Repeat(repeated=Keyword(word="d"))))
    )
    found = catalog(command("go", (group,)), syntax=LineSyntax())
    for words in (each for length in range(6) for each in product("abcd", repeat=length)):
        allowed = words.count("a") == 1 and words.count("c") <= 1 and not {"b", "c"} <= {*words}
        assert (found.resolve(" ".join(("go", *words))).status == "valid") is allowed, words


def _combined(inner):
    several = st.lists(inner, min_size=1, max_size=3)
    return st.one_of(
        several.map(lambda x: (Series(parts=tuple(p for p, _ in x)), "".join(r for _, r in x))),
        several.map(
            lambda x: (OneOf(options=tuple(p for p, _ in x)), f"({'|'.join(r for _, r in x)})")
        ),
        inner.map(lambda x: (Maybe(optional=x[0]), f"({x[1]})?")),
        inner.map(lambda x: (Repeat(repeated=x[0]), f"({x[1]})+")),
    )


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.recursive(st.sampled_from([(A, "a"), (B, "b"), (TEXT, ".")]), _combined, max_leaves=6))
def test_the_matcher_agrees_with_a_regular_expression(grammar):
    part, pattern = grammar
    stored = Command.model_validate_json(command("go", (part,)).model_dump_json())
    found = catalog(stored, syntax=LineSyntax())
    for words in (each for length in range(5) for each in product("abc", repeat=length)):
        expected = "valid" if re.fullmatch(pattern, "".join(words)) else "invalid"
        assert found.resolve(" ".join(("go", *words))).status == expected


@settings(derandomize=True, deadline=None)
@given(st.text('net port"\\<>[]/.x 0\n\0中', max_size=30))
def test_any_text_gets_an_answer_whose_reason_fits_its_status(text):
    answer = DEVICE.resolve(f"net {text}")
    assert (answer.reason is None) == (answer.status == "valid")


def test_a_grammar_that_would_make_backtracking_explode_is_decided():
    nested = Repeat(
        repeated=Repeat(repeated=OneOf(options=(TEXT, Series(parts=(TEXT, Maybe(optional=TEXT))))))
    )
    assert fits((nested, B), "a " * 1900 + "b")
    assert not fits((nested, B), "a " * 1900)


def test_a_group_with_too_many_orders_is_unknown_rather_than_slow():
    group = AnyOrder(members=tuple(Value(name=f"v{index}") for index in range(40)))
    answer = catalog(command("go", (group,))).resolve("go" + " a" * 40)
    assert (answer.status, answer.reason) == ("unknown", "catalog_incomplete")
