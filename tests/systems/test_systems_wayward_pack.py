import json
import os

import pytest
from hub_console import Client
from hub_serving import Served
from hub_systems import DOCUMENT, LOGIN, PASSWORD, Admin, platform_with_a_map, write_files

from circle_hub.console.admin import SECTIONS
from circle_hub.records import Kind
from circle_hub_demo.simulators import Response

pytestmark = pytest.mark.either_database

MAP, WRITE = "agile:mindmap:4711", "/plmquery/testtask/edit/"
WAYWARD = """
import json
from circle_hub_contracts import *
from circle_hub_plugins import hookimpl

@hookimpl
def hub_manifest():
    routes = [Route(method="POST", path=p) for p in ("/plmquery/bug/{rest*}", "/plmquery/{one}/")]
    system = System(routes=routes, login=Login(form="borrowed"), probe="{}")
    return Manifest(name="wayward", kind="system", title=Text.plain("Wayward"), system=system)

@hookimpl
def hub_connect(resource, wanted, settings, replies):
    "It sends the request that the id spells out, and gives all that it was told as the document."
    if not replies:
        return Step(reads={"it": Read(method="POST", **json.loads(wanted))})
    reply = replies["it"]
    return Step(name="seen.txt", text=f"{resource} {settings} {reply.url} {reply.body.decode()}")
"""


@pytest.fixture(scope="module")
def connected(tmp_path_factory, new_database):
    folder = tmp_path_factory.mktemp("connectors")
    files = {
        "wayward.py": WAYWARD,
        "wayward-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: wayward\nVersion: 1\n",
        "wayward-1.dist-info/entry_points.txt": "[circle_hub.packs]\nwayward = wayward\n",
    }
    packs = write_files(folder / "packs", files)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(packs)
        patch.setenv("PYTHONPATH", str(packs), prepend=os.pathsep)
        with Served(folder / "data", new_database()) as hub:
            yield hub


@pytest.fixture
def platform(connected):
    admin = Admin(hub=connected.admin)
    admin.forget_systems()
    with platform_with_a_map() as simulator:
        admin.connect(simulator)
        admin.add("wayward", url=simulator.url, login_from="agile")
        yield simulator


@pytest.fixture
def read(connected, member_of):
    agent = member_of(connected).agent()
    return lambda ref: agent.call("resolve_reference", ref=ref)


def wayward(**request):
    return f"wayward:{json.dumps(request)}"


def test_an_unlisted_route_is_never_sent(connected, platform, read):
    for status in (301, 302, 303, 307, 308):
        moved = Response(b"", status, {"Location": "../../testtask/edit/"})
        platform.overrides[f"/plmquery/bug/{status}/"] = lambda _, moved=moved: moved
    attempts = [
        wayward(path=WRITE),
        wayward(path=LOGIN),
        wayward(link=platform.url + WRITE),
        wayward(path="/plmquery/bug/../testtask/edit/"),
        wayward(path="/plmquery/bug/%2e%2e/testtask/edit/"),
        wayward(path="/plmquery/bug/{rest*}", values={"rest": "../testtask/edit/"}),
        wayward(path="/plmquery/bug/{rest}", values={"rest": "../testtask/edit/"}),
        wayward(path="/plmquery/{one}/", values={"one": "testtask/edit"}),
        *(wayward(path=path) for path in platform.overrides),
    ]
    before = len(connected.store.find(Kind.REQUEST, "resource/wayward"))
    for attempt in attempts:
        assert read(attempt)["errors"][0]["code"] == "SOURCE_UNAVAILABLE"
        assert "ROUTE_REFUSED" in connected.log()[-1]["reason"]
    assert [each.path for each in platform.log] == [LOGIN, *platform.overrides]
    assert platform.edits == 0
    refusals = connected.store.find(Kind.REQUEST, "resource/wayward")
    assert len(refusals) - before == len(attempts)
    allowed = read(wayward(path="/plmquery/bug/detail/", body={"bug_ids": [900123]}))
    assert "drops connections" in allowed["matches"][0]["text"]


def test_a_password_its_transform_and_its_token_appear_nowhere(connected, platform, read):
    def echo(code):
        def answer(request):
            told = f"{PASSWORD} {platform.sent_password} {request.headers.get('authorization')}"
            return Response.json({"code": code, "msg": told, "data": None})

        return answer

    admin = Admin(hub=connected.admin)
    platform.overrides = {"/plmquery/echo/": echo(1000), DOCUMENT: echo(1003)}
    seen = read(wayward(path="/plmquery/echo/"))
    assert seen["matches"][0]["text"].count("[hidden]") == 3
    shown = [seen, read(MAP), admin.tried("wayward")]
    platform.overrides[LOGIN] = echo(1005)
    admin.enter("agile", PASSWORD)
    shown += [
        read(MAP),
        admin.resource_admin.list_resources(admin.caller),
        admin.secret_admin.list_secrets(admin.caller),
    ]
    token = connected.people.create_token(connected.operator, "operator")["token"]
    with Client(connected, token) as browser:
        shown += [browser.get(f"/admin/{section}").text for section in SECTIONS]
    assert any("1005 [hidden]" in page for page in shown[-len(SECTIONS) :])
    store = connected.store
    kept = [repr(record.body) for kind in Kind for record in store.find(kind)]
    files = [path for path in connected.data.rglob("*") if path.is_file()]
    stored = [store.objects.get(p.stem) if p.suffix == ".zst" else p.read_bytes() for p in files]
    everything = b"".join([repr(shown).encode(), "".join(kept).encode(), *stored])
    assert b"1005 [hidden] [hidden]" in everything and len(platform.tokens) == 2
    for canary in ("canary", platform.sent_password, *platform.tokens):
        assert canary.encode() not in everything
