"""What the business systems answer, as their packs read it. No request is sent."""

import json
from contextlib import suppress

import fuzz_mutations as mutations
from fuzz_documents import sent
from fuzz_running import Target
from fuzz_seeds import MAP

import circle_hub_pack_agile as agile
import circle_hub_pack_build_site as build_site
import circle_hub_pack_famx as famx
import circle_hub_pack_folder as folder
import circle_hub_pack_issues as issues
import circle_hub_pack_plm as plm
from circle_hub_contracts import HubError, Linked, Reply
from circle_hub_pack_case_location import ticket_of, whereabouts
from circle_hub_plugins.webdav import read_webdav

SITE = "http://192.0.2.1"
LISTING = b"""<html><body bgcolor=white>\xa9<hr><a href=rel_famx_10_6.html>10.6</a><br>
<font color=red>Rel_FAMY_10_6_0_3 (build on 2026-06-26 12:06:23 ): based on Rel_FAMX_10_6_0_2
Released on 2026-06-27</font><br><font>Rel_FAMX_10_6_0_2 (build on 2026-06-26 ): Released on
2026-06-27</font><br><a href=2/command_tree-Rel_FAMX_10_6_0_2.xml>tree</a>
<a href="2/Bugs_Fixed_with_Rel_FAMX_10_6_0_2.html#top">bugs</a>"""
DAV = b"""<D:multistatus xmlns:D="DAV:"><D:response><D:href>/dav/spec/</D:href></D:response>
<D:response><D:href>http://192.0.2.1/dav/spec/%E6%96%B0/</D:href><D:propstat><D:prop>
<D:resourcetype><D:collection/></D:resourcetype></D:prop></D:propstat></D:response><D:response>
<D:href>/dav/spec/a%20b.md</D:href><D:getetag>"1"</D:getetag></D:response></D:multistatus>"""
TICKET = {
    "id": "12",
    "title": "A defect",
    "status": "closed",
    "openedDate": "2026/6/5 09:30:00.5Z",
    "steps": "<p>Change it &amp; see</p><pre># a\n--</pre><table><tr><td>x</td></tr></table>",
}
ISSUE = {
    "number": 12,
    "title": "A defect",
    "state": "closed",
    "comments": 1,
    "labels": [{"name": "bug"}],
    "body": "# Actual\r\nIt fails\n---\n```sh\n# a",
}
COMMENTS = [{"id": 1, "body": "~~~\nFixed\n~~~", "user": {"login": "u"}}]
FOLDERS = [{"id": 5, "label": "001: 10.5", "children": [{"id": 6, "label": "A", "cases": 2}]}]
ROOTS = {"total": 1, "data": [{"id": 1, "label": "FAMX"}]}
FILES = [
    {"id": "cli/rel_famx_10_6/cli_cn.md", "version": "1"},
    {"id": "spec/10.6/a.md"},
    {"id": "spec/"},
]


def _enveloped(data):
    return json.dumps({"code": 1000, "msg": "", "data": data}).encode()


def _converse(connect, body_for):
    """Until the pack asks for no more, as the core does."""
    replies = {}
    for _ in range(16):
        if not (step := sent(connect(replies))).reads:
            break
        replies |= {k: Reply(url=f"{SITE}/", body=body_for(r)) for k, r in step.reads.items()}
    return step


def _read_agile(given):
    wanted, roots, below = given
    step = _converse(
        lambda replies: agile.hub_connect("agile", wanted, {"roots": ""}, replies),
        lambda read: roots if "root" in read.path else below,
    )
    for each in step.listed:
        whereabouts(each.text)


def _read_plm(given):
    wanted, body = given
    with suppress(HubError):
        _converse(lambda replies: plm.hub_connect_many((wanted, "bug:7"), replies), lambda _: body)
    step = _converse(lambda replies: plm.hub_connect(wanted, replies), lambda _: body)
    sent(ticket_of("12", Linked(id="plm:bug:12", text=step.text)))


def _read_issues(given):
    wanted, issue, comments = given
    step = _converse(
        lambda replies: issues.hub_connect("issues", wanted, {"repository": "a/b"}, replies),
        lambda read: comments if read.link else issue,
    )
    sent(ticket_of("12", Linked(id="issues:bug:12", text=step.text)))


def _plan(page, files):
    """The sync of a site whose every page is this one, and of a store with these files."""
    listings, resources = {}, {"site": "build-site", "store": "folder"}
    for _ in range(16):
        if not (wanted := sent(famx.hub_plan_sync(resources, {}, listings)).to_list):
            break
        for each in wanted:
            listings[each] = page if each.startswith("site:") else files * (each == "store:/")


def _read_site_and_store(given):
    page, files = given
    settings = {"url": SITE, "index": ""}
    site = _converse(lambda r: build_site.hub_connect("site", "index", settings, r), lambda _: page)
    store = _converse(lambda replies: folder.hub_connect("store", "/", replies), lambda _: files)
    _plan(site.listed, store.listed)


def _read_webdav(body):
    _converse(lambda replies: read_webdav("dav", "spec/", replies), lambda _: body)


TARGETS = (
    Target.of(
        "agile",
        lambda: [
            ("documents", _enveloped(ROOTS), _enveloped(FOLDERS)),
            ("tree:1", _enveloped(ROOTS), _enveloped(FOLDERS)),
            ("mindmap:6", b"{}", _enveloped(MAP)),
        ],
        mutations.one_of(mutations.text, mutations.json_file, mutations.json_file),
        _read_agile,
    ),
    Target.of(
        "plm",
        lambda: [(wanted, _enveloped([TICKET])) for wanted in ("bug:12", "builds:1")],
        mutations.one_of(mutations.text, mutations.json_file),
        _read_plm,
    ),
    Target.of(
        "issues",
        lambda: [
            (wanted, json.dumps(first).encode(), json.dumps(COMMENTS).encode())
            for wanted, first in (("bug:12", ISSUE), ("latest", [ISSUE]))
        ],
        mutations.one_of(mutations.text, mutations.json_file, mutations.json_file),
        _read_issues,
    ),
    Target.of(
        "site-and-store",
        lambda: [(LISTING, json.dumps(FILES).encode())],
        mutations.one_of(mutations.text_file, mutations.json_file),
        _read_site_and_store,
    ),
    Target.of("webdav", lambda: [DAV], mutations.xml_file, _read_webdav),
)
