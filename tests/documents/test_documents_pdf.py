"""PDF, from its bytes to a quotation in a report. The Hub reads it in the sandbox."""

import zlib

import pytest
from hub_console import Client
from hub_documents import deflated_pdf, parsed, pdf, printed, refusal
from hub_reviews import cite, draft, drafting, finding
from hypothesis import given, settings
from hypothesis import strategies as st

from circle_hub.references import Citable, Content, DocumentHandle, children
from circle_hub_contracts import HubError

REF = "src:0123456789abcdef"
MANUAL = pdf(
    ["The conﬁguration is a read-", "only ﬁle. Ports are 1-", "655. A link is discon-"],
    ["nected after 300 seconds.", "超时范围为", "3600秒，连接超时", "后重试三次。"],
    None,
    ["It is then opened again."],
    head="Gateway manual",
    foot="Page {} of 4",
)


def citable(data, name="a.pdf"):
    content = Content(parsed(name, data))
    return Citable([DocumentHandle(REF, REF[4:] * 4, name, "key", lambda: content)])


def narrowed(source, quote, place=""):
    try:
        return source.check(source.place(REF + place), quote).place.ref.removeprefix(REF)
    except HubError as error:
        return error.code


@pytest.fixture(scope="module")
def manual():
    return citable(MANUAL)


@pytest.mark.parametrize(
    ("quote", "place"),
    [
        ("The configuration is", "#page=1&lines=2-2"),
        ("The conﬁguration is", "#page=1&lines=2-2"),
        ("a read-only file", "#page=1&lines=2-3"),
        ("a read-\nonly file", "#page=1&lines=2-3"),
        ("Ports are 1-655", "#page=1&lines=3-4"),
        ("is disconnected after 300", "#page=1-2&lines=4-7"),
        ("read-only file. Ports are 1-655. A link is disconnected", "#page=1-2&lines=2-7"),
        ("超时范围为3600秒，连接超时后重试", "#page=2&lines=8-10"),
        ("Gateway manual", "#page=1&lines=1-1"),
    ],
)
def test_a_quotation_holds_as_it_is_read_and_names_its_page(manual, quote, place):
    assert narrowed(manual, quote) == place
    assert narrowed(manual, quote, place) == place


@pytest.mark.parametrize(
    "quote",
    [
        "Ports are 1655",
        "is disconnected after 30",
        "A link is dis-connected",
        "-The configuration",
        "read-onlyfile",
        "后重试三次。It is then opened",
    ],
)
def test_layout_forgives_no_other_words_and_no_unread_page(manual, quote):
    assert narrowed(manual, quote) == "QUOTE_MISMATCH"


def test_a_page_is_a_place(manual):
    assert narrowed(manual, "after 300 seconds", "#page=2") == "#page=2&lines=7-7"
    assert narrowed(manual, "after 300 seconds", "#lines=7") == "#page=2&lines=7-7"
    assert narrowed(manual, "after 300 seconds", "#page=1") == "QUOTE_MISMATCH"
    for place in ("#page=5", "#page=0", "#page=2-1", "#page=1&lines=7", "#lines=7&page=2"):
        assert narrowed(manual, "after 300 seconds", place) == "REFERENCE_UNRESOLVED"
    assert narrowed(citable(b"Some text", "a.txt"), "Some", "#page=1") == "REFERENCE_UNRESOLVED"


def test_text_in_a_margin_that_does_not_come_again_is_not_passed_over():
    pages = (printed("It must", 60) + printed("never", 46), printed("be sent", 760))
    assert narrowed(citable(pdf(*pages)), "It must be sent") == "QUOTE_MISMATCH"


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.text("abc", min_size=4, max_size=7), min_size=2, max_size=8), st.randoms())
def test_a_sentence_holds_wherever_its_lines_and_pages_break(words, chance):
    sentence, lines = " ".join(words), [""]
    for word in words:
        cut = chance.choice([0, 2, len(word)])
        lines[-1] += f" {word[:cut]}{'-' if cut == 2 else ''}"
        lines += [word[cut:]] if cut < len(word) else []
    lines = [line.strip() for line in lines if line.strip()]
    data = pdf(*(lines[at : at + 2] for at in range(0, len(lines), 2)), foot="- {} -")
    assert narrowed(citable(data), sentence).startswith("#page=1")


def test_an_exponent_is_not_read_as_more_digits():
    page = "BT /F 12 Tf 72 600 Td (up to 2) Tj /F 8 Tf 5 Ts (32) Tj /F 12 Tf 0 Ts (-1 or 232) Tj ET"
    assert parsed("a.pdf", pdf(page)).prose.lines == ["up to 2³²-1 or 232"]


@pytest.mark.parametrize(
    ("rule", "shown"),
    [("72 603 13.3 0.6", "90 s"), ("72 598 13.3 0.6", "6090 s"), ("20 603 500 0.6", "6090 s")],
    ids=["a strike", "an underline", "a drawing"],
)
def test_struck_out_text_is_left_out(rule, shown):
    assert parsed("a.pdf", pdf(printed("6090 s", 600) + f"{rule} re f ")).prose.lines == [shown]


def test_bookmarks_are_sections_at_their_printed_headings():
    marks = "/Outlines<</First<</Title(Limits)/Dest[5 0 R/Fit]>>>>"
    source = citable(pdf(["Preface"], ["See the limits", "2 Limits", "At most 9"], catalog=marks))
    section = children(source.place(REF))[-1]()
    assert (section["title"], section["ref"]) == ("Limits", f"{REF}#page=2&lines=3-4")


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<00><00>]"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pdf(None, None), "is a scan"),
        (pdf(None, None, head="Scanned on Monday", foot="{}"), "is a scan"),
        (pdf(""), "holds no text"),
        (pdf(["Secret"], trailer=LOCK), "is encrypted"),
        (MANUAL[:-30], "is damaged"),
        (MANUAL[:900], "is damaged"),
        (b"<html>Sign in</html>", "is damaged"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_is_refused_with_its_cause(data, cause):
    assert f"PARSE_FAILED a.pdf {cause}" in refusal("a.pdf", data)


def test_pages_count_against_the_limit_of_nodes():
    assert len(parsed("a.pdf", pdf(["a"], "", ["b"]), nodes=150).prose.pages) == 3
    assert "LIMIT_NODES" in refusal("a.pdf", pdf(["a"], "", ["b"]), nodes=149)


def test_streams_count_as_unpacked():
    data = deflated_pdf(zlib.compress(printed("A line", 600).ljust(5_000).encode()))
    assert parsed("a.pdf", data, unpacked=5_000).prose.lines == ["A line"]
    assert "LIMIT_UNPACKED" in refusal("a.pdf", data, unpacked=4_999)


def test_a_review_says_which_pages_were_not_read_and_on_which_its_evidence_stands(
    served, member, drafter
):
    ref = drafter.upload("manual.pdf", MANUAL)
    review = drafting(drafter, sources=[{"ref": ref, "group": "manual"}])
    (gap,) = [each for each in review.started["evidence_gaps"] if each["group"] == "manual"]
    assert "manual.pdf" in gap["reason"] and gap["reason"][:-1].endswith("3")
    assert "Page 3 is a scan" in drafter.nodes(ref=f"{ref}#page=3")[0]["text"]
    review.complete(draft(finding(review.at(0), cite(ref, "is disconnected after 300"))))
    with Client(served, member.token) as client:
        assert "page=1-2&lines=4-7" in client.get(f"/runs/{review.run}/download/md").text.replace(
            "\\", ""
        )
        assert "Page 1-2" in client.get(f"/runs/{review.run}/download/html").text
        shown = client.get(f"/runs/{review.run}/source", params={"ref": f"{ref}#page=2"}).text
        assert "Page 2</h3>" in shown
