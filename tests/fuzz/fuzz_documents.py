"""Files, from their bytes to their cases; and references, quotations and cursors in them."""

import json
import unicodedata
from contextlib import suppress
from functools import cache, partial

import fuzz_mutations as mutations
import fuzz_seeds as seeds
from fuzz_running import Target
from pydantic import TypeAdapter

import circle_hub_pack_change_review as changes
from circle_hub.references import Citable, Content, DocumentHandle, Place, children, text_at
from circle_hub.tools import as_text, page
from circle_hub_contracts import (
    CaseTemplate,
    Document,
    HubError,
    Limits,
    Member,
    Reference,
    RunContext,
    Source,
)
from circle_hub_pack_case_review import hooks as review
from circle_hub_pack_famx.template import TEMPLATE
from circle_hub_pack_regression import hooks as regression
from circle_hub_pack_traceability import hooks as traceability
from circle_hub_plugins.parsers import FORMATS, ZIP, Original, hub_parse, media_type_of
from circle_hub_plugins.parsers.archive import unpacked
from circle_hub_plugins.worker import adapter
from circle_hub_plugins.worker.loaded import Loaded

REF = "src:0123456789abcdef"
RUN = RunContext(task="check", target=Source(ref=REF, document_id="d", name="a"))
_CITED = (
    ("km", "#node=c1", "Option 1 is shown"),
    ("km", "#path=0.1.1", "配置生效"),
    ("json", "#ptr=/a~1b/3", "c: true"),
    ("xlsx", "#row=1.4", "It is gone"),
    ("txt", "#lines=3-9", "from 1 to\n3600 seconds."),
    ("pdf", "#page=1&lines=1-2", "3600 seconds"),
    ("md", "#path=0.0", "Precondition: up"),
    ("zip", "#entry=a/%E6%89%8B%E5%86%8C.md&lines=9", "连接超时后\n重试"),
)
_LONG_NODES = [{"id": "a", "text": "词 " * 20_000}, {"id": "b"}]


def sent(result):
    """A hook's result as the core gets it: through JSON, and validated."""
    shape = TypeAdapter(type(result))
    return shape.validate_json(shape.dump_json(result, warnings="error"))


def _parsed(suffix, data):
    return sent(hub_parse(data, media_type_of(f"a.{suffix}"), f"a.{suffix}", Limits()))


def _held(document):
    content = Content(document)
    return DocumentHandle(REF, REF[4:] * 4, "a", "key", lambda: content)


def _browse(document, selectors=()):
    """Each reference that is served must resolve."""
    held = _held(document)
    below = children(Place.whole(held))
    refs = [node()["ref"] for node in (*below[:2], *below[-1:])]
    for ref in (*refs, *(f"{REF}#{each}" for each in selectors)):
        try:
            as_text(text_at(Citable([held]).place(ref))).encode()
        except HubError as error:
            raise AssertionError(f"{ref[:200]} was served") from error


def _read_file(suffix, data):
    document, selectors = _parsed(suffix, data), []
    with suppress(HubError):
        selectors = sent(review.hub_project(RUN, document, {})).items.selectors
        if len(selectors) < 2_000:  # Or four passes over very many cases would pass for a hang.
            sent(regression.hub_index(document=document, parameters={}))
            sent(traceability.hub_index(document, {}, CaseTemplate(words=TEMPLATE)))
            sent(review.hub_plant(document, 1, {}))
    _browse(document, selectors[:5])


def _read_folder(data):
    """As the Hub has it read: unpacked, file by file in a worker, and then as a whole."""
    worker, run = Loaded(Limits()), RUN.model_dump_json().encode()
    worker.load("circle_hub_pack_case_review.hooks")
    files = {each.name: each.data for each in unpacked(Original(data, "a.zip", ZIP, Limits()))}
    sizes = json.dumps({name: len(content) for name, content in files.items()}).encode()
    documents_json, members_json = worker.members(run, sizes, b"".join(files.values()))
    documents = adapter(dict[str, Document]).validate_json(documents_json)
    members = tuple(adapter(list[Member]).validate_json(members_json))
    whole = Document(media_type=ZIP, members=documents)
    items = sent(review.hub_project(RUN, whole, {}, None, members)).items
    citable = Citable([held := _held(whole)], held, items)
    for at, selector in enumerate(items.selectors[:20]):
        assert citable.item_at(citable.place(f"{REF}#{selector}")) == at


def _folders():
    names = ("md", "csv", "feature", "km")
    return [mutations.zipped({f"{each}/a.{each}": seeds.files(each)[-1] for each in names})]


def _read_diff(data):
    document = sent(changes.hub_parse(data, "text/x-diff", Limits()))
    _browse(document, sent(changes.hub_project(RUN, document)).items.selectors[:5])


@cache
def _seed_held(suffix):
    return _held(_parsed(suffix, seeds.files(suffix)[0]))


def _resolve(given):
    suffix, ref = given
    reference = Reference.parse(ref)
    assert Reference.parse(str(reference)) == reference
    citable = Citable([_seed_held(suffix)])
    place = citable.place(ref)
    assert citable.place(place.ref).first == place.first
    text_at(place)
    children(place)


def _check_quotation(given):
    suffix, ref, quote = given
    citable = Citable([_seed_held(suffix)])
    Limits().hold("quotation", len(quote))
    exact = citable.check(citable.place(ref), quote).exact
    if suffix == "pdf":  # A divided word may be quoted whole.
        exact, quote = exact.replace("-", ""), quote.replace("-", "")
    assert "".join(exact.split()) == "".join(unicodedata.normalize("NFC", quote).split())


def _turn_page(cursor):
    assert len(as_text(page(2, _LONG_NODES.__getitem__, cursor).nodes).encode()) < 10_000


assert {media_type_of(f"a.{each}") for each in seeds.SUFFIXES} == {f.media_type for f in FORMATS}
TARGETS = (
    *(
        Target.of(each, partial(seeds.files, each), mutations.any_file, partial(_read_file, each))
        for each in seeds.SUFFIXES
    ),
    Target.of("folder", _folders, mutations.any_file, _read_folder),
    Target.of("diff", lambda: [d.encode() for d in seeds.DIFFS], mutations.text_file, _read_diff),
    Target.of(
        "reference",
        lambda: [(suffix, REF + place) for suffix, place, _ in _CITED],
        mutations.one_of(None, mutations.text),
        _resolve,
    ),
    Target.of(
        "quotation",
        lambda: [(suffix, REF + place, quote) for suffix, place, quote in _CITED],
        mutations.one_of(None, None, mutations.text),
        _check_quotation,
    ),
    Target.of("cursor", lambda: ["0", "0.1", "1"], mutations.text, _turn_page),
)
