"""What is cached for a folder's file gives what the file itself gives."""

import re
from dataclasses import fields, replace

from hypothesis import given, settings
from hypothesis import strategies as st
from review_inputs import context, document

from circle_hub_contracts import Document, Member
from circle_hub_pack_case_review.cases import Branch, Case, Place, Step
from circle_hub_pack_case_review.cases.spelling import LIST_NUMBER, unnumbered
from circle_hub_pack_case_review.cases.storing import StoredCase, as_item, as_lines
from circle_hub_pack_case_review.hooks import hub_project, hub_read_member
from circle_hub_pack_case_review.rules import RULES
from circle_hub_pack_case_review.rules.repeats import meaning, near_duplicate

quick = settings(derandomize=True, deadline=None, max_examples=200)
texts = st.text('a "\\\n\u2028中', max_size=4)
words = st.lists(texts, max_size=2).map(tuple)
places = st.lists(st.builds(Place, texts, texts), max_size=2).map(tuple)
numbers = st.integers(0, 99)
BY_TYPE = {
    str: texts,
    int: numbers,
    bool: st.booleans(),
    tuple[str, ...]: words,
    list[str]: words.map(list),
    dict[str, str]: st.dictionaries(texts, texts, max_size=2),
    dict[str, str] | None: st.dictionaries(texts, texts, max_size=2),
    tuple[Place, ...]: places,
    list[Step]: st.lists(st.builds(Step, texts, words.map(list), st.none() | numbers), max_size=2),
    Branch: st.builds(Branch, words, st.lists(st.tuples(numbers, texts)).map(tuple), words, words),
}


@quick
@given(st.builds(Case, **{each.name: BY_TYPE[each.type] for each in fields(Case)}))
def test_a_stored_case_has_every_field_of_the_case(case):
    lines = as_lines(case)
    assert "\n" not in "".join(lines)
    stored = StoredCase(*lines)
    assert (stored.has_steps, stored.has_result) == (case.has_steps, case.has_result)
    assert as_item(stored) == as_item(case)
    assert replace(case, **{each.name: getattr(stored, each.name) for each in fields(Case)}) == case


def test_each_rules_examples_give_the_same_from_the_cache_as_from_the_files():
    found = set()
    for rule in RULES:
        for example in (each for each in rule.examples if not each.requirements):
            files = {f"a/{example.name}": example.bad, f"b/c/{example.name}": example.good}
            if rule.code.endswith("unreadable_file"):
                continue
            parsed = {name: document(name, text) for name, text in files.items()}
            members = tuple(
                Member(
                    name=name,
                    reading=hub_read_member(context(), name, each, None),
                    extent=each.extent,
                )
                for name, each in parsed.items()
            )
            whole = Document(media_type="application/zip", members=parsed)
            cached = hub_project(
                context(), Document(media_type=whole.media_type), {}, None, members
            )
            assert cached.model_dump() == hub_project(context(), whole, {}).model_dump()
            found |= {fact.code for fact in cached.facts} & {rule.code}
    assert len(found) == 13


@quick
@given(
    st.lists(
        st.sampled_from(
            [*"\n\n  .-+(_:'’%中", "1", "23", "log", "in", "Go", "to", "can", "n't", "e", "mail"]
        )
    ).map("".join)
)
def test_the_quick_ways_through_a_text_give_what_the_plain_patterns_give(text):
    assert unnumbered(text) == LIST_NUMBER.sub("", text)
    assert meaning.words_of(text) == meaning._WORD.findall(text.lower().replace("’", "'"))
    values = re.findall(r"[-+]?\d+(?:[.:/]\d+)*(?:\+(?!\d))?|[<>=≤≥%$€£¥@#]", text)
    assert near_duplicate._VALUE.findall(text) == values
