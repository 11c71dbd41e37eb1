import json
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from circle_hub.references import (
    Citable,
    Content,
    DocumentHandle,
    Place,
    children,
    nearest,
    text_at,
)
from circle_hub_contracts import HubError, Item, Items, Limits
from circle_hub_plugins.parsers import hub_parse, media_type_of

REF = "src:0123456789abcdef"
seeded = settings(derandomize=True, deadline=None, max_examples=300)


def held(name, text):
    content = Content(hub_parse(text.encode(), media_type_of(name), name, Limits()))
    return DocumentHandle(REF, REF[4:] * 4, name, "key", lambda: content)


def outline(*texts, **data):
    leaves = [{"data": {"id": f"n{at}", "text": text, **data}} for at, text in enumerate(texts)]
    return held("a.km", json.dumps({"root": {"data": {"text": "The root"}, "children": leaves}}))


def check(document, quote, place="", items=None):
    citable = Citable([document], document, items)
    return citable.check(citable.place(REF + place), quote)


def holds(document, quote, place=""):
    try:
        return bool(check(document, quote, place))
    except HubError as error:
        assert error.code == "QUOTE_MISMATCH"
        return False


@pytest.mark.parametrize("shape", [lambda text: held("a.txt", text), outline])
@pytest.mark.parametrize(
    ("source", "quote", "expected"),
    [
        ("设备在连接超时后重试三次", "连接超时", True),
        ("设备在TCP超时后重试3次", "TCP超时后重试3", True),
        ("the cafe\u0301 opens", "the café opens", True),
        ("the café opens", "the cafe\u0301 opens", True),
        ("a  b\t\n c\u3000d", "  a b c\u00a0d\n", True),
        ("连接\n  超时，\n重试", "连接超时，重试", True),
        ("连接超时重试", "连接\n超时重试", True),
        ("连接\n超时重试", "连接 超时重试", True),
        ("连接 超时重试", "连接超时重试", False),
        ("连接超时重试", "连接 超时重试", False),
        ("time\nout here", "timeout here", False),
        ("Timeout here", "timeout here", False),
        ("连接超时，重试", "连接超时,重试", False),
        ("port １２３４", "port 1234", False),
        ("one two three", "one … three", False),
        ("one two three", "one two three four five six", False),
        ("range 1-65535", "1-655", False),
        ("range 1-65535.", "1-65535", True),
        ("it is unsupported", "supported", False),
        ("unsupported, then supported", "supported", True),
        ("waits 1.5 seconds", "waits 1", False),
        ("waits 1.5 seconds", "5 seconds", False),
        ("up to 1,000 users", "up to 1", False),
        ("you can't save", "you can", False),
        ("très élevé", "levé", False),
        ("成功", "成功", True),
        ("登录成功", "成功", False),
        ("is ok now", "ok", False),
        ("some text", "", False),
        ("some text", "some\0text", False),
    ],
)
def test_only_the_stated_differences_are_forgiven(shape, source, quote, expected):
    assert holds(shape(source), quote) is expected


def test_a_quotation_lies_in_one_node_or_note_at_or_below_its_reference():
    document = outline("first half", "second half", "", note="a note here")
    assert check(document, "second half").place.ref == f"{REF}#node=n1"
    assert holds(document, "a note", "#node=n0")
    assert not holds(document, "half a note")
    assert not holds(document, "second half", "#node=n0")
    assert not holds(document, "The root", "#node=n0")
    assert holds(document, " ", "#node=n2")
    assert not holds(document, "", "#path=0")


def test_several_items_below_are_ambiguous_unless_the_node_itself_holds_it():
    document = outline("The root case", "The root case too")
    items = Items.of(Item(f"i{n}", f"node=n{n}", n + 1, n + 1, "", {}) for n in range(2))
    assert check(document, "The root", "#path=0", items).place.ref == f"{REF}#path=0"
    with pytest.raises(HubError, match="REFERENCE_AMBIGUOUS") as raised:
        check(document, "root case", "#path=0", items)
    assert f"{REF}#node=n0, {REF}#node=n1" in raised.value.problems[0].fix.en


def test_in_a_table_it_lies_in_one_cell_of_the_items_rows():
    table = held("a.csv", "Title,Steps\nLog in,Open the page\n,Type a name\nLog out,Leave it\n")
    items = Items.of([Item("a", "row=1.2", 1, 2, "", {}), Item("b", "row=1.4", 3, 3, "", {})])
    assert check(table, "Type a name", "#row=1.2", items).place.ref == f"{REF}#row=1.3"
    for quote in ("Leave it", "Log in Open"):
        with pytest.raises(HubError, match="QUOTE_MISMATCH"):
            check(table, quote, "#row=1.2", items)


def test_markdown_is_quoted_as_its_source_and_a_short_node_whole():
    document = held("a.md", "# Title\n\nUse **bold** words.\n\n- tc: 登录\n  - 成功\n")
    assert holds(document, "Use **bold** words")
    assert not holds(document, "Use bold words")
    assert check(document, "成功").place.ref == f"{REF}#lines=6-6"
    assert not holds(document, "bold** words", "#lines=1-2")


@pytest.mark.parametrize(
    "place",
    [
        "lines=0-1",
        "lines=2-1",
        "lines=1-9",
        "lines=x",
        "node=a",
        "row=1.1",
        "entry=a",
        "lines=1&lines=1",
    ],
)
def test_a_place_that_is_not_there_is_unresolved(place):
    with pytest.raises(HubError, match="REFERENCE_UNRESOLVED"):
        check(held("a.txt", "one line\ntwo lines\n"), "one line", f"#{place}")


WORDS = st.sampled_from(
    ["é", "e\u0301té", "日本語", "😀", "👩‍👩‍👧", "İ", "word", "42", "连接", "(x)"]
)


@seeded
@given(
    st.lists(st.lists(WORDS, max_size=6), min_size=1, max_size=6),
    st.sampled_from([" ", "  ", "\t"]),
    st.data(),
)
def test_a_quotation_is_marked_at_its_own_place_whatever_comes_before(lines, gap, data):
    row = data.draw(st.integers(0, len(lines) - 1))
    column = data.draw(st.integers(0, len(lines[row])))
    lines[row].insert(column, f"needle{gap}here")
    hit = check(held("a.txt", "\n".join(" ".join(line) for line in lines)), "needle here")
    before, after = hit.surroundings()
    assert (hit.exact, hit.place.selector) == (f"needle{gap}here", f"lines={row + 1}-{row + 1}")
    composed = " ".join(lines[row]).replace("e\u0301", "é")
    assert composed in before + hit.exact + after


@seeded
@given(st.text("ab1 .\n", min_size=1, max_size=30), st.text("ab1 .\n", min_size=4, max_size=8))
def test_the_check_agrees_with_a_regular_expression_on_latin_text(source, quote):
    tokens = quote.split()
    if len(" ".join(tokens)) < 4 or not source.strip():
        return
    edge = r"(?!(?<=\w)\w)(?!(?<=\d)\.\d)(?!(?<=\d\.)\d)"
    expected = re.search(edge + r"\s+".join(map(re.escape, tokens)) + edge, source)
    assert holds(outline(source), quote) is bool(expected)


@pytest.mark.parametrize("seed", range(8))
def test_the_nearest_passage_of_a_long_text_is_the_one_meant_and_can_be_quoted(seed):
    chance = random.Random(seed)
    words = ["".join(chance.choices("abcdefghij连接超时设备", k=5)) for _ in range(300)]
    lines = [" ".join(chance.choices(words, k=12)) for _ in range(3000)]
    document, number = held("a.txt", "\n".join(lines)), chance.randrange(3000)
    misquoted = lines[number].split()
    misquoted[chance.randrange(12)] = "WRONG"
    best = nearest([Place.whole(document)], " ".join(misquoted).upper())[0]
    assert lines[number] in best.text
    assert best.place.first <= number + 1 <= best.place.last
    assert holds(document, best.text, "#" + best.place.selector)


def test_browsing_a_text_serves_every_line():
    body = lambda name: "".join(f"{name} line {n}\n" for n in range(400))  # noqa: E731
    text = body("lead") + "# A\n" + body("a") + "## B\n" + body("b") + "# C\nshort\n"
    citable, seen, todo = Citable([held("a.md", text)]), set(), [REF]
    while todo:
        for node in (make() for make in children(citable.place(todo.pop()))):
            seen |= set(node["text"].split("\n"))
            todo += [node["ref"]] * bool(node["child_count"]) + [node.get("rest")] * (
                "rest" in node
            )
    assert seen == set(text.splitlines())
    whole = text_at(citable.place(REF))
    assert text.startswith(whole["text"] + "\n" + text_at(citable.place(whole["rest"]))["text"])
