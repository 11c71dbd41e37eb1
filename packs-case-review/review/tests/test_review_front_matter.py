"""Front matter is read field by field where it can be. PyYAML on the whole block is the oracle."""

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from circle_hub_contracts import HubError
from circle_hub_pack_case_review.readers.texts.front_matter import front_matter

LINES = (
    *(
        "a: plain text",
        'b: "quoted, #1"',
        "c: null",
        'd: ""',
        "e:",
        "- one",
        "  - two",
        "# note",
        "",
    ),
    *("f: 12 (x) ", "g: x # note", 'h: "open', 'i: close"', "j: [k,", "l: m]", "n: |", "  more"),
    *(
        "o: &p q",
        "r: *p",
        "s: t: u",
        "标题: 登录",
        'v: "a\\nb"',
        "w: 'it''s'",
        "x y: z",
        "...",
        "\t",
    ),
)


def as_text(value):
    if isinstance(value, str):
        return "" if value == "null" else value.strip()
    if isinstance(value, dict):
        value = [f"{key}: {as_text(each)}" for key, each in value.items()]
    return "\n".join(filter(None, map(as_text, value)))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(LINES), max_size=5, unique=True))
def test_the_fields_are_those_of_the_whole_block(lines):
    block = "\n".join(["title: A", *lines, ""])
    try:
        wanted = {k: as_text(v) for k, v in yaml.load(block, yaml.CBaseLoader).items()}
        wanted |= {"r": ""} if "r" in wanted and "*p" not in wanted["r"] else {}  # An alias.
    except yaml.YAMLError:
        wanted = None
    try:
        found = dict(front_matter(f"---\n{block}---\n").fields)
    except HubError:
        found = None
    assert found == wanted
