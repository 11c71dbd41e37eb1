"""The guard, the screen and the repetition policy, with no device."""

import re
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from circle_hub.devices import Guard
from circle_hub.devices.guard import with_settings
from circle_hub.devices.screen import shown_lines
from circle_hub.execution import agreed
from circle_hub.knowledge.catalog import Catalog
from circle_hub_contracts import (
    CommandClass,
    HubError,
    Limits,
    LineSyntax,
    Reason,
    Repetition,
    State,
    Text,
    Trial,
)

seeded = settings(derandomize=True, deadline=None, max_examples=400)
KINDS = {
    "look": "read",
    "look deep": "read",
    "look away": "risky",
    "wipe": "risky",
    "tune": "change",
}
CLASSES = [
    CommandClass(id=name, title=Text.plain(name), commands=commands)
    for name, commands in {"read": ("look",), "change": ("*",), "risky": ("wipe", "* away")}.items()
]
CATALOG = Catalog(KINDS, None, LineSyntax(escape="\\", case_counts=False, abbreviations=True))


def guard(allowed=("read", "change"), classes=CLASSES, **options):
    return Guard("lab", classes, allowed, CATALOG.may_run, Limits(), ";|", **options)


def run_by_a_lax_device(line):
    """It splits at separators and line breaks, unquotes, and takes a word's start for the word."""
    for piece in re.split(r"[;|\r\n\x0b\x0c\x85\u2028]", line.lower()):
        words = re.sub(r'["\\]', "", piece).split()
        for name in sorted(KINDS, key=len, reverse=True):
            parts = name.split()
            if len(words) >= len(parts) and all(map(str.startswith, parts, words)):
                yield name
                break


@seeded
@given(
    st.sampled_from(["look ", "LOOK ", "tune ", "look deep ", ""]),
    st.lists(
        st.sampled_from(
            [
                *["look", "away", "aw", "a", "wipe", "wi", "deep", "x", '"', "\\", ";", "|"],
                *" \t\r\n\x85\u3000",
                " ",
            ]
        )
    ),
)
def test_no_line_that_is_cleared_makes_a_lax_device_run_another_class(start, pieces):
    line = start + "".join(pieces)
    try:
        cleared = {each.id for each in guard().clear(line)}
    except HubError as error:
        assert error.code == "COMMAND_NOT_ALLOWED"
    else:
        assert {KINDS[name] for name in run_by_a_lax_device(line)} <= cleared <= {"read", "change"}


@pytest.mark.parametrize("line", ["look", " Look  deep ", "look x", 'tune "a b"', "tune 中文"])
def test_a_line_of_an_allowed_class_is_cleared(line):
    assert [each.id for each in guard().clear(line)] == ["change" if "tune" in line else "read"]
    with pytest.raises(HubError, match="allows only risky"):
        guard(["risky"]).clear(line)


def test_a_character_whose_second_byte_is_a_separator_is_refused():
    character = b"\x81|".decode("gbk")
    assert guard().clear(f"tune {character}") and guard(encoding="gbk").clear("tune 中")
    for line in (f"tune {character}", "tune 🙂"):
        with pytest.raises(HubError, match="might begin another command"):
            guard(encoding="gbk").clear(line)


def test_an_admin_moves_commands_to_another_class():
    moved = with_settings(CLASSES, {"class.risky": "Tune ，look  deep,", "class.read": "wipe"})
    found = [
        guard(classes=moved).class_of(name).id for name in ("tune", "look deep", "look", "wipe")
    ]
    assert found == ["risky", "risky", "read", "read"]


@pytest.mark.parametrize("listed", ["tune; look", "tune、look", "tune\nlook"])
def test_a_setting_moves_commands_however_it_is_typed(listed):
    moved = guard(classes=with_settings(CLASSES, {"Class.Risky": listed}))
    assert [moved.class_of(name).id for name in ("tune", "look")] == ["risky", "risky"]


def test_a_misspelt_class_is_refused_and_frees_no_command():
    with pytest.raises(HubError, match=r"class\.riksy names no class"):
        with_settings(CLASSES, {"class.riksy": "wipe"})


@pytest.mark.parametrize(
    "printed",
    [
        "one\r\ntwo",
        "onx\x1b[1De\r\nwrong\x1b[2K\rtwo",
        "\x1b]0;a title\x07one\r\n\x1b]2;another\x1b\\two",
        "o\x01n\x1b[1;2;3De\x1b[9K\r\ntxwo\x1b[3D\x1b[P",
        "one\f\r\n中\b\btwo",
        "one\r\n--More--\r\x1b[Ktwo",
        "\x1b[1;32mone\x1b[0m\r\r\n\x1b[Ktwo\0",
        "one\r\n--More--\r        \rtwo",
        "one\r\n--More--" + "\b" * 8 + " " * 8 + "\b" * 8 + "two",
    ],
)
def test_the_screen_shows_what_a_terminal_would(printed):
    assert shown_lines(printed) == ["one", "two"]


def test_a_line_wider_than_the_terminal_stays_whole():
    line = "a\t中文 b" * 400
    assert shown_lines(f"--More--\r\x1b[K{line}") == [line]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(["\x1b", "\x1b[", *"[]?;#(0139²ABCDHJKLMPX@chlr \t\b\r\f\a中"])))
def test_no_sequence_breaks_the_screen_or_reaches_the_next_line(pieces):
    first, second = shown_lines("".join(pieces) + "\r\nnext")
    assert "\x1b" not in first and second == "next"


@pytest.mark.parametrize("agree", [1, 2, 3])
def test_attempts_agree_or_the_step_is_unknown(agree):
    states = {"p": State.SATISFIED, "f": State.VIOLATED, "?": State.UNKNOWN}
    for letters in map("".join, product(states, repeat=3)):
        trials = [
            Trial(attempt=1, state=states[each], reason=Reason.NO_REPLY if each == "?" else None)
            for each in letters
        ]
        if "p" in letters and "f" in letters:
            wanted = (State.UNKNOWN, Reason.UNSTABLE)
        elif 3 - letters.count("?") >= agree:
            wanted = (states[letters.strip("?")[0]], None)
        else:
            wanted = (State.UNKNOWN, Reason.NO_REPLY)
        assert agreed(trials, Repetition(times=3, agree=agree)) == wanted, letters
