"""Builders of maps and tables, and short ways to project them."""

import csv
import io
import json
import zipfile
from pathlib import Path

import pytest

from circle_hub_contracts import HubError, Limits, RunContext, Source, State
from circle_hub_pack_case_review.hooks import hub_project
from circle_hub_plugins.parsers import hub_parse, media_type_of

DOCUMENT_ID = "0123456789abcdef"
REF = f"src:{DOCUMENT_ID}"
TARGET = Source(ref=REF, document_id=DOCUMENT_ID, name="cases.km", title="Cases", role="subject")
DATA = Path(__file__).resolve().parents[4] / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the real files are absent")


def node(text, *children, **data):
    children = [node(each) if isinstance(each, str) else each for each in children]
    return {"data": {"text": text, **data}, "children": children}


def document(name, data):
    data = data.encode() if isinstance(data, str) else data
    return hub_parse(data, media_type_of(name), name, Limits())


def km(*children, title="root"):
    return document("a.km", json.dumps({"root": node(title, *children)}))


def xmind(root):
    def topic(each):
        data = each["data"]
        markers = [{"markerId": f"priority-{data['priority']}"}] if "priority" in data else []
        children = {"attached": [topic(child) for child in each["children"]]}
        children["detached"] = [topic(child) for child in data.get("floating", ())]
        kept = {key: data[key] for key in ("labels", "image", "comments") if key in data}
        return {"title": data["text"], "markers": markers, "children": children, **kept}

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("content.json", json.dumps([{"rootTopic": topic(root)}]))
    return document("a.xmind", buffer.getvalue())


def table(*rows, separator=",", lead="", encoding="utf-8"):
    file = io.StringIO(newline="")
    csv.writer(file, delimiter=separator).writerows(rows)
    return document("a.csv", (lead + file.getvalue()).encode(encoding))


def real(name):
    return document(name, (DATA / name).read_bytes())


def context(task="draft", **parameters):
    return RunContext(task=task, target=TARGET, parameters=parameters)


def projected(target, answers=None, **parameters):
    return hub_project(context(**parameters), target, answers or {})


def cases(target, **parameters):
    return [item.fields for item in projected(target, **parameters).items.each()]


def titles(target, **parameters):
    return [case.get("title", "") for case in cases(target, **parameters)]


def texts(remarks):
    return [remark.text for remark in remarks]


def faults(target, **parameters):
    """Each fault's code, with the index of its case."""
    projection = projected(target, **parameters)
    return [
        (fact.code.removeprefix("case-review."), projection.items.index.get(fact.item))
        for fact in projection.facts
        if fact.state is State.VIOLATED
    ]


def failure(target, **parameters):
    with pytest.raises(HubError) as caught:
        projected(target, **parameters)
    (problem,) = caught.value.problems
    assert problem.code == "PROJECTION_FAILED"
    return f"{problem.message.en} {problem.fix.en}"
