"""Search and look-ups, on both databases."""

import io
import zipfile

import pytest
from hub_reviews import case, codes, drafting, mind_map, module

pytestmark = pytest.mark.either_database

MANUAL = """# Manual

## 1.1 Overview

Use pool timeout before pool member. Set pool timeout, then check pool timeout. Timeouts matter.

## 1.2 pool timeout extended

A longer form.

## 1.3 pool timeout

Takes 1 to 3600.

## 连接

设备在连接超时后重试三次。

## 接口

超过上限时，接口连续告警。
"""


@pytest.fixture
def review(drafter):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("设计 v1/a&b.md", "# Design\n\nThe zebra feature.\n")
    sources = [
        {"ref": drafter.upload("manual.md", MANUAL), "group": "manual"},
        {"ref": drafter.upload("notes.zip", archive.getvalue())},
    ]
    return drafting(
        drafter, mind_map(module(1, case(1, note="Needs a giraffe"), case(2))), sources=sources
    )


def search(review, query, **more):
    return review.agent.nodes(run=review.run, query=query, **more)


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("pool timeout", ["1.3 pool timeout", "1.2 pool timeout extended", "1.1 Overview"]),
        ("ＭＥＭＢＥＲ", ["1.1 Overview"]),
        ("超时", ["连接"]),
        ("警", ["接口"]),
        ("连接超时后重试", ["连接"]),
        ("giraffe nowhere", ["Set option 1"]),
        ("zebra", ["Design"]),
        ("okapi", []),
    ],
)
def test_hits_come_best_first_and_can_be_quoted_as_they_are(review, query, titles):
    hits = search(review, query)
    assert [hit["title"] for hit in hits] == titles
    for hit in hits:
        found = review.agent.call(
            "resolve_reference", run=review.run, ref=hit["ref"], quote=hit["text"]
        )
        assert found["status"] == "resolved"


@pytest.mark.parametrize(
    "query", ['"member', "member*)", "title:member", "member & !x | y:*", "member'; --\0"]
)
def test_a_query_is_never_syntax(review, query):
    assert search(review, query)[0]["title"] == "1.1 Overview"


def test_hits_come_only_from_the_run_or_the_place_named(drafter, review):
    assert [hit["role"] for hit in search(review, "3600") + search(review, "zebra")] == [
        "expected",
        "hint",
    ]
    assert search(drafting(drafter, sources=[]), "zebra") == []
    assert [
        hit["title"] for hit in search(review, "timeout", ref=f"{review.manual}#lines=11-13")
    ] == ["1.3 pool timeout"]
    assert codes(drafter.call("get_nodes", run=review.run, query="?!")) == ["INVALID_ARGUMENT"]


def test_a_quotation_is_resolved_ambiguous_or_given_its_nearest(drafter, review):
    def resolve(**arguments):
        return drafter.call("resolve_reference", run=review.run, **arguments)

    (match,) = resolve(quote="连接超时")["matches"]
    assert match == {"ref": f"{review.manual}#lines=17-17", "text": "设备在连接超时后重试三次。"}
    assert resolve(ref=match["ref"])["matches"] == [match]
    assert resolve(quote="Set option")["status"] == "ambiguous"
    assert resolve(quote="Option 2 is shown")["matches"][0]["path"][1:] == [
        "Module 1",
        "Set option 2",
    ]
    missed = resolve(quote="设备在连接超时后重试五次")
    assert (missed["status"], missed["errors"], missed["nearest"][0]) == ("unresolved", [], match)
    assert resolve(command="pool timeout 0")["command"] == {
        "status": "unknown",
        "reason": "no_catalog",
        "signatures": [],
    }
