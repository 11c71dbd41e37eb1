"""Each limit at its default, on a real `serve` with a cap on its memory. `nox -s limits` runs it.

The expected sizes are written out here, not read from the Hub.
"""

import http.client
import json
import resource
import struct
import sys
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import httpx2
import pytest
from hub_documents import deflated_pdf, ods, pdf, repeated
from hub_knowledge import add_files
from hub_reviews import cite, draft, drafting, finding, plain_map
from hub_serving import Member, Served
from limits_inputs import MIB, WITH_NODES, prose, sheet, zipped

sys.path.append(str(Path(__file__).parents[2] / "hub-core" / "tests"))
from packs_on_path import write_pack

ADDRESS_SPACE = 4 << 30
SECONDS_TO_ACCEPT, SECONDS_TO_REFUSE = 60, 15
GREEDY = """
import time

@hookimpl
def hub_check(run):
    held, until = bytes(run.parameters["bytes"]), time.monotonic() + run.parameters["seconds"]
    while time.monotonic() < until:
        time.sleep(0.01)
    return Checked(outcome={"bytes": len(held)})
"""
GREEDY_TASK = (
    'tasks=(Task(name="take", title=Text.plain("a"), summary=Text.plain("a"), needs_model=False, '
    'target="none", parameters_schema={"type": "object"}),)'
)


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packs")
    write_pack(folder, "greedy", GREEDY, manifest=GREEDY_TASK)
    served = Served(tmp_path_factory.mktemp("hub") / "data")
    served.environment["PYTHONPATH"] = str(folder)
    with served:
        resource.prlimit(served.process.pid, resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
        yield served


@pytest.fixture
def member(hub):
    """Whatever a test did, the Hub serves the next agent."""
    with ExitStack() as stack:
        yield Member(hub, stack, admin=True)
        drafting(Member(hub, stack).agent()).complete(draft())


@contextmanager
def within(seconds):
    started = time.monotonic()
    yield
    assert time.monotonic() - started < seconds


def put(agent, name, content):
    url = agent.call("upload_file", name=name)["upload_url"]
    return httpx2.put(url, content=content, trust_env=False, timeout=SECONDS_TO_ACCEPT)


def opening(agent, name, content):
    ref = put(agent, name, content).json()["ref"]
    return lambda: agent.call("get_nodes", ref=ref, limit=1)


def accepts(call):
    with within(SECONDS_TO_ACCEPT):
        answer = call()
    assert answer["errors"] == []
    return answer


def refuses(call, limit):
    with within(SECONDS_TO_REFUSE):
        (error,) = call()["errors"]
    assert error["code"] == "LIMIT_EXCEEDED", error
    assert f"CIRCLE_HUB_LIMIT_{limit}" in error["fix"]


def test_a_file(drafter):
    data = prose(64 * MIB + 1)
    assert accepts(opening(drafter, "a.txt", data[:-1]))["nodes"]
    for content in (data, iter([data])):  # With a declared length, and without.
        answer = put(drafter, "a.txt", content)
        assert answer.status_code == 413
        refuses(answer.json, "FILE")


def test_an_archive_of_texts(drafter):
    def archive(*more):
        texts = [prose(64 * MIB)] * 4 + list(more)
        return opening(drafter, "a.zip", zipped({f"{n}.txt": t for n, t in enumerate(texts)}))

    assert accepts(archive())["total"] == 4
    refuses(archive("a"), "UNPACKED")


@pytest.mark.parametrize("name", ["a.zip", "a.xmind", "a.xlsx", "a.docx", "a.ods"])
def test_a_zip_bomb(drafter, name):
    refuses(opening(drafter, name, zipped({"content.json": 300 * MIB})), "UNPACKED")


def test_bombs_that_are_each_inside_the_limit_in_one_archive(drafter):
    inner = zipped({"content.json": '[{"rootTopic": {"title": "a"}}]', "pad": 200 * MIB})
    accepts(opening(drafter, "a.xmind", inner))
    refuses(opening(drafter, "a.zip", zipped({"a.xmind": inner, "b.xmind": inner})), "UNPACKED")


def test_a_bomb_that_declares_a_small_size_is_damaged(drafter):
    size = 1024 * MIB
    data = zipped({"content.json": size}).replace(struct.pack("<I", size), struct.pack("<I", 9))
    call = opening(drafter, "a.xmind", data)
    with within(SECONDS_TO_REFUSE):
        assert [each["code"] for each in call()["errors"]] == ["PARSE_FAILED"]


def test_members(drafter):
    def archive(count):
        return opening(drafter, "a.zip", zipped({f"{n}.txt": "a" for n in range(count)}))

    assert accepts(archive(10_000))["total"] == 10_000
    refuses(archive(10_001), "MEMBERS")
    refuses(archive(400_000), "MEMBERS")


@pytest.mark.parametrize("name", WITH_NODES)
def test_nodes(drafter, name):
    accepts(opening(drafter, name, WITH_NODES[name](500_000)))
    refuses(opening(drafter, name, WITH_NODES[name](500_001)), "NODES")


@pytest.mark.parametrize("name", WITH_NODES)
def test_as_many_nodes_as_fit_in_a_file(drafter, name):
    make = WITH_NODES[name]
    count = (
        9_000_000
        if name.endswith((".xmind", ".xlsx", ".ods"))
        else 60 * MIB // len(make(999)) * 999
    )
    refuses(opening(drafter, name, make(count)), "NODES")


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("cells.csv", lambda: "a," * (30 * MIB)),
        (
            "far.xlsx",
            lambda: sheet('<row><c r="A1"><v>1</v></c><c r="XFD99999"><v>1</v></c></row>'),
        ),
        ("cells.ods", lambda: ods(repeated(rows=1_000, columns=10**9))),
        ("lines.txt", lambda: "a\n" * (30 * MIB)),
        ("blank.md", lambda: "a" + "\n" * (60 * MIB)),
        ("lines.html", lambda: "a<br>" * (12 * MIB)),
        (
            "lines.docx",
            lambda: zipped({"word/document.xml": f"<a>{'<p><t>a</t></p>' * 2**24}</a>"}),
        ),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_flood_of_cells_or_lines(drafter, name, make):
    refuses(opening(drafter, name, make()), "NODES")


def test_pages(drafter):
    accepts(opening(drafter, "a.pdf", pdf(*[["A line"] * 40] * 10_000)))
    refuses(opening(drafter, "a.pdf", pdf(*[["A line"]] * 10_001)), "NODES")
    refuses(opening(drafter, "a.pdf", pdf(*[""] * 200_000)), "NODES")


def test_a_bomb_in_a_page(drafter):
    packer = zlib.compressobj(1)
    packed = b"".join(packer.compress(b" " * MIB) for _ in range(300)) + packer.flush()
    data = deflated_pdf(packed)
    refuses(opening(drafter, "a.pdf", data), "UNPACKED")


def test_a_review_of_as_many_cases_as_the_nodes_allow(drafter):
    target = put(drafter, "a.km", plain_map(249_749, 500)).json()["ref"]
    started = accepts(lambda: drafter.call("start_run", task="case-review.draft", target=target))
    assert started["item_count"] == 249_749


def checking(agent, cases, name, source, **given):
    target = put(agent, "cases.csv", "Title,Steps,Expected,Requirement\n" + cases).json()["ref"]
    sources = [{"ref": put(agent, name, source).json()["ref"], **given}]
    return lambda: agent.call("start_run", task="case-review.check", target=target, sources=sources)


def faults_in(agent, start):
    return agent.call("get_nodes", run=accepts(start)["run"], view="findings")["total"]


def test_a_list_of_requirements(drafter):
    def listed(count):
        rows = "".join(f"REQ-{n},Thing {n}\n" for n in range(count))
        return checking(drafter, "a,b,c,REQ-0\n", "a.csv", rows, group="requirements")

    assert faults_in(drafter, listed(20_000)) == 19_999
    refuses(listed(500_001), "NODES")


def test_an_openapi_document_as_a_source(drafter):
    def described(count):
        operation = {"get": {"responses": {"200": {"description": "a"}}}}
        paths = {f"/things{n}": operation for n in range(count)}
        document = {"openapi": "3.0.0", "info": {"title": "a", "version": "1"}, "paths": paths}
        return checking(drafter, "a,GET /nothing,200,\n", "a.json", json.dumps(document))

    assert faults_in(drafter, described(20_000)) == 1
    refuses(described(200_000), "NODES")


def test_aliases_that_multiply_an_openapi_document(drafter):
    levels = "".join(f"x-{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}*a{n}]\n" for n in range(12))
    document = (
        f"openapi: 3.0.0\ninfo: {{title: a}}\nx-0: &a0 [1]\n{levels}paths: {{/a: {{get: *a12}}}}\n"
    )
    refuses(checking(drafter, "a,GET /a,200,\n", "a.yaml", document), "NODES")


@pytest.mark.parametrize(
    ("head", "line", "bad"),
    [
        ("", "set name{:05} <1-3600> [force]\n", "set name00007 0"),
        ("Usage: p [OPTION]...\n\n", "  --option{}=N  how\n", "p --other"),
        (".TH P 1\n.SH SYNOPSIS\n.B p\n.SH OPTIONS\n", ".TP\n.B --option{}\nHow.\n", "p --other"),
    ],
    ids=["synopses", "help", "man"],
)
def test_a_long_description_of_commands(hub, drafter, head, line, bad):
    product = f"box{len(head)}"
    hub.knowledge_admin.add_product(hub.operator, product, "cli")
    with within(SECONDS_TO_ACCEPT):
        text = head + "".join(map(line.format, range(20_000)))
        add_files(hub.knowledge, product, "1", {"p.1" if head[:1] == "." else "p.txt": text})
    target = put(drafter, "a.csv", f"Title,Steps,Expected\na,Run `{bad}`,It is set\n").json()["ref"]
    asked = {"task": "case-review.check", "target": target, "product": product}
    assert faults_in(drafter, lambda: drafter.call("start_run", **asked)) == 1


def test_a_submission(drafter):
    review = drafting(drafter)
    room = 8 * MIB - len(json.dumps(draft(reason=""), separators=(",", ":")))
    refuses(lambda: review.submit(draft(reason="r" * (room + 1))), "SUBMISSION")
    assert accepts(lambda: review.submit(draft(reason="r" * room)))["state"] == "completed"


def test_findings(drafter):
    review = drafting(drafter, plain_map(5_001))
    findings = [finding(review.at(n), name=f"F{n}") for n in range(5_001)]
    refuses(lambda: review.submit(draft(*findings)), "FINDINGS")
    false = [each | {"location": cite(each["location"]["ref"], "Set opton")} for each in findings]
    with within(SECONDS_TO_ACCEPT):
        assert review.submit(draft(*false[1:]), mode="check")["errors_total"] == 5_000
    assert accepts(lambda: review.submit(draft(*findings[1:])))["state"] == "completed"


def test_a_request(hub, member):
    def post(size, is_declared):
        body = b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}'.ljust(size)
        headers = {
            "Authorization": f"Bearer {member.token}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
        }
        content = body if is_declared else iter([body])
        return httpx2.post(f"{hub.url}/mcp", content=content, headers=headers, trust_env=False)

    for is_declared in (True, False):
        assert post(16 * MIB, is_declared).status_code == 200
        assert post(16 * MIB + 1, is_declared).status_code == 413


@pytest.mark.parametrize(
    ("inside", "past", "limit"),
    [((0, 55), (0, 10**6), "PACK_SECONDS"), ((1_700 * MIB, 0), (2_048 * MIB, 0), "PACK_MEMORY")],
    ids=["seconds", "memory"],
)
def test_a_pack_call(drafter, inside, past, limit):
    def taking(size, seconds):
        parameters = {"bytes": size, "seconds": seconds}
        return drafter.call("start_run", task="greedy.take", parameters=parameters)

    assert accepts(lambda: taking(*inside))["state"] == "completed"
    with within(65):
        (error,) = taking(*past)["errors"]
    assert (error["code"], f"CIRCLE_HUB_LIMIT_{limit}" in error["message"]) == ("PACK_FAILED", True)


def test_calls_of_one_token(hub, member):
    def calls(count):
        with closing(http.client.HTTPConnection(hub.url.removeprefix("http://"))) as connection:
            for _ in range(count):
                connection.request("POST", "/mcp", "", {"Authorization": f"Bearer {member.token}"})
                with connection.getresponse() as answer:
                    answer.read()
                    yield answer.status, answer.headers["Retry-After"]

    started = time.monotonic()
    assert all(status != 429 for status, _ in calls(200))
    with ThreadPoolExecutor(4) as pool:
        answers = [each for some in pool.map(list, map(calls, [500] * 4)) for each in some]
    seconds = time.monotonic() - started
    assert sum(status != 429 for status, _ in answers) <= 200 * seconds
    if (429, "1") not in answers:
        pytest.skip(f"This machine served only {2_200 / seconds:.0f} calls a second.")
