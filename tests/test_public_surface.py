import copy
import inspect
import json
import re

import pytest
from hub_programs import ROOT
from hub_reference import pages
from hub_surface import INTERNAL, SNAPSHOT, breaks, commands, surface

from circle_hub_plugins import hookspecs
from circle_hub_plugins.worker import HOOKS

PROMISED = json.loads(SNAPSHOT.read_text())
DOCS = [ROOT / "README.md", *ROOT.glob("docs/*.md")]


def test_nothing_that_was_promised_is_removed_or_narrowed():
    assert list(breaks(PROMISED, surface())) == []


def test_the_snapshot_and_the_reference_are_up_to_date():
    assert surface() == PROMISED, "run nox -s docs"
    assert [path.name for path, text in pages().items() if path.read_text() != text] == []


@pytest.mark.parametrize(
    ("name", "now"),
    [
        ("tool get_nodes cursor", None),
        ("answer submit_result rounds_left", None),
        ("answer start_run item_count", {"null": True}),
        ("answer start_run run", {"absent": True}),
        ("answer get_nodes total", {"gives": ["string"]}),
        ("hook hub_check facts", None),
        ("sdk circle_hub_plugins.judges", None),
        ("command circle-hub check --set", None),
        ("tool start_run target", {"required": True}),
        ("tool submit_result mode", {"enum": ["final"]}),
        ("tool submit_result note", {"type": ["string"]}),
        ("tool submit_result model", {"maxLength": 10}),
        ("sdk circle_hub_contracts.Role HINT", {"value": "tip"}),
        ("sdk circle_hub_contracts.Task fresh", {"required": True}),
    ],
)
def test_each_kind_of_break_is_caught(name, now):
    changed = copy.deepcopy(PROMISED)
    changed[name] = changed.get(name, {}) | (now or {})
    if now is None:
        assert name in PROMISED
        del changed[name]
    (found,) = breaks(PROMISED, changed)
    assert found.startswith(name)


def test_every_hook_has_a_doc():
    assert [name for name in HOOKS if not inspect.getdoc(getattr(hookspecs, name))] == []


def test_no_page_and_no_pack_uses_what_is_kept_out_of_the_surface():
    code = [*ROOT.glob("packs-*/**/src/**/*.py"), *ROOT.glob("hub-plugins/src/**/*.tmpl")]
    texts = [path.read_text() for path in code]
    texts += (each for page in DOCS for each in re.findall(r"`[^`]+`", page.read_text()))
    used = set(re.findall(r"\.?\w+", "\n".join(texts)))
    spellings = {name: {"." + name.rpartition(".")[2], name} for name in INTERNAL}
    assert [name for name, each in spellings.items() if each & used] == []


@pytest.mark.parametrize("page", DOCS, ids=lambda path: path.name)
def test_the_docs_link_to_pages_and_show_commands_that_exist(page):
    text, known = page.read_text(), dict(commands())
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    for link, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", text):
        headings = re.findall(
            r"^#+ (.*)", (page.parent / (link or page.name)).read_text(), re.MULTILINE
        )
        assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
    for words in re.findall(r"(?:^|`|\| |\$\()circle-hub ([a-z][^`\n#)]*)", text, re.MULTILINE):
        first, second, *_ = [*words.split(), ""]
        command = known[f"circle-hub {first}"]
        if hasattr(command, "commands") and re.fullmatch("[a-z]+", second):
            command = known[f"circle-hub {first} {second}"]
        if not hasattr(command, "commands"):
            flags = {flag for each in command.params for flag in each.opts} | {"--help"}
            assert set(re.findall(r"(?<![\w-])--[a-z-]+", words.partition(" | ")[0])) <= flags, (
                words
            )
