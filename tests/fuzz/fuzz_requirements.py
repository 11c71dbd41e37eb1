"""Lists of requirements, and what a case writes in its column."""

from functools import cache, partial

import fuzz_mutations as mutations
from fuzz_documents import RUN, sent
from fuzz_running import Target

from circle_hub_contracts import CaseTemplate, Document, Limits, Sheet, Source, Table
from circle_hub_pack_case_review import hooks as review
from circle_hub_pack_traceability import hooks as traceability
from circle_hub_plugins.parsers import hub_parse, media_type_of

LISTS = {
    "csv": ["A list,,\nNo.,需求编号,Title,Status\n1,REQ-1,Pay,Open\n2,REQ-1.2,Cancel,Obsolete\n"],
    "md": [
        "# 1 Shop\n\n## 1.1 REQ-1: Pay\n\n- [x] **REQ-2** a\n- Cancel (FR-3.1)\n\n"
        "| ID | Title |\n|-|-|\n| REQ-4 | b |\n\n| ID | REQ-5 |\n|-|-|\n| Title | c |\n"
    ],
    "json": ['[{"id": "REQ-1", "title": "Pay"}, {"id": 2, "name": "Cancel"}]'],
}
CELLS = ["REQ-1~3, 付款(#12)", "https://192.0.2.1/browse/REQ-4; §1.1 to 1.4", "req_001: Pay"]


def _parsed(suffix, data):
    name = f"a.{suffix}"
    return sent(hub_parse(data, media_type_of(name), name, Limits())).model_dump(mode="json")


def _project(listed, cell):
    rows = [["Title", "Steps", "Expected", "Requirement"], ["a", "b", "c", cell]]
    cases = Document(media_type="text/csv", table=Table(sheets=[Sheet(name="a", rows=rows)]))
    source = Source(ref="src:fedcba9876543210", document_id="r", name="r")
    run = RUN.model_copy(update={"sources": (source,)})
    sent(review.hub_project(run, cases, {source.ref: listed}))
    sent(traceability.hub_index(cases, {}, CaseTemplate()))


def _read(suffix, data):
    _project(_parsed(suffix, data), CELLS[0])


def _seeds(suffix):
    return [each.encode() for each in LISTS[suffix]]


@cache
def _seed_list():
    return _parsed("md", _seeds("md")[0])


def _name(cell):
    # A parser gives only text that can be encoded.
    _project(_seed_list(), cell.encode(errors="replace").decode())


TARGETS = (
    *(
        Target.of(f"requirements-{s}", partial(_seeds, s), mutations.any_file, partial(_read, s))
        for s in LISTS
    ),
    Target.of("requirements-cell", lambda: CELLS, mutations.text, _name),
)
