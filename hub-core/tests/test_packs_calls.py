"""Calls to hooks: what is sent, what comes back, and what a failure costs."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from packs_on_path import write_pack

from circle_hub.packs import Packs
from circle_hub.settings import Settings
from circle_hub_contracts import MIB, Checked, HubError, Limits, Report, Role, RunContext, Source

BODY = """
import ctypes, time, warnings

def fail(code):
    raise HubError(Problem(code=code, message=Text.plain("m"), fix=Text.plain("f")))

def ask(kind="document", **arguments):
    return Needs(queries={str(len(arguments)): Query(kind=kind, arguments=arguments)})

def garble():
    for descriptor in range(3, 1000):
        try:
            os.write(descriptor, b"this is no message")
        except OSError:
            pass

@hookimpl
def hub_check(run, answers):
    return eval(run.parameters["do"])

@hookimpl
def hub_force_role(source):
    return Role.HINT if source.name == "cases" else None

@hookimpl
def hub_parse(data, media_type):
    outline = Outline(parents=[-1], texts=[data.decode()], ids=["n"])
    return Document(media_type=media_type, outline=outline) if data != b"pass" else None

@hookimpl
def hub_project(run, document, answers):
    if not answers:
        return ask()
    fields = [run.parameters.get("fields", "{}")]
    items = Items(ids=["a"], selectors=[""], firsts=[0], lasts=[0], digests=["d"], fields=fields)
    return Projection(items=items, rule=f"{run.target.title} {answers}")
"""
MANIFEST = (
    'codes={"calls.own": Text.plain("x")}, '
    'formats=(Format(media_type="text/x-own", suffixes=(".own",)),)'
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("calls")
    write_pack(made, "calls", BODY, manifest=MANIFEST)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(made)
        yield made


@pytest.fixture(scope="module")
def packs(folder):
    limit = Limits(pack_seconds=4, pack_memory=600 * MIB, pack_output=MIB)
    opened = Packs(Settings(data=folder / "data", limit=limit))
    yield opened
    opened.close()


def do(packs, code, answer=None):
    run = RunContext(task="t", parameters={"do": code})
    arguments = {"run": lambda: run, "items": lambda: pytest.fail("the hook does not name it")}
    return packs.call(packs.named("calls"), "hub_check", Checked, arguments, answer)


def worker_id(packs):
    return do(packs, "Checked(outcome={'pid': os.getpid()})").outcome["pid"]


def reading(packs, name, data, **parameters):
    target = Source(ref="src:" + "0" * 16, document_id="d", name=name)
    run = RunContext(task="t", target=target, parameters=parameters)
    return packs.read(packs.named("calls"), run, data, lambda query: query.kind.value)


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("sys.exit(3)", "SystemExit"),
        ("input()", "EOFError"),
        ("os._exit(3)", "exit status 3"),
        ("ctypes.string_at(0)", "Segmentation fault"),
        ("time.sleep(60)", "ran out of time"),
        ("bytearray(1 << 30)", "memory"),
        ("print('debugging') or Checked()", "printed “debugging"),
        ("Checked(outcome={'a': 'x' * (2 << 20)})", "bytes of output"),
        ("garble()", "no reply"),
        ("{'outcome': {}}", "returned dict"),
        ("Report(title='another shape')", "returned Report"),
        ("Checked.model_construct(facts=5)", "wrong shape"),
        ("fail('UNAUTHORIZED')", "does not declare"),
        ("ask()", "still asked"),
    ],
)
def test_a_failing_call_names_its_cause_and_the_next_gets_a_fresh_worker(packs, code, cause):
    before = worker_id(packs)
    with pytest.raises(HubError) as failed:
        do(packs, code, lambda _: None)
    (problem,) = failed.value.problems
    assert problem.code == "PACK_FAILED"
    assert cause in problem.message.en and "Traceback" not in problem.message.en
    assert worker_id(packs) != before


def test_the_traceback_goes_to_the_log(packs, caplog):
    with pytest.raises(HubError):
        do(packs, "1 / 0")
    assert "in hub_check" in caplog.text


@pytest.mark.parametrize("code", ["PARSE_FAILED", "LIMIT_EXCEEDED", "calls.own"])
def test_an_error_that_a_hook_may_give_passes_and_keeps_the_worker(packs, code):
    before = worker_id(packs)
    with pytest.raises(HubError) as failed:
        do(packs, f"fail({code!r})")
    assert (failed.value.code, worker_id(packs)) == (code, before)


def test_a_warning_fails_nothing(packs):
    assert do(packs, "warnings.warn('old') or Checked()") == Checked()


def test_answers_add_up_over_the_rounds(packs):
    code = "Checked(outcome=answers) if '1' in answers else ask(n=7) if answers else ask()"
    assert do(packs, code, lambda query: query.arguments).outcome == {"0": {}, "1": {"n": 7}}


def test_a_missing_hook_and_an_answer_of_none_both_give_none(packs):
    pack = packs.named("calls")
    assert not pack.has("hub_render") and packs.call(pack, "hub_render", Report, {}) is None
    for name, role in (("cases", Role.HINT), ("manual", None)):
        source = Source(ref="r", document_id="d", name=name)
        assert packs.call(pack, "hub_force_role", Role, {"source": lambda s=source: s}) is role


def test_a_packs_own_format_comes_before_the_built_in_ones(packs):
    pack = packs.named("calls")
    assert packs.parse(pack, "A.OWN", b"text").document.media_type == "text/x-own"
    assert packs.parse(pack, "a.own", b"pass").document.media_type == "text/plain"
    assert packs.parse(None, "a.own", b"text").document.media_type == "text/plain"
    assert packs.parse(pack, "a.md", b"# Title").document.media_type == "text/markdown"


def test_reading_parses_and_projects_with_the_documents_title(packs):
    read = reading(packs, "a.md", b"# Title\n")
    assert read.projection.rule == "Title {'0': 'document'}"
    assert type(read.document).model_validate_json(read.document_json) == read.document
    assert type(read.projection).model_validate_json(read.projection_json) == read.projection


@pytest.mark.parametrize("fields", ["[]", "{", '{"a":NaN}', "{},{}", ""])
def test_fields_that_are_no_json_object_are_a_wrong_shape(packs, fields):
    with pytest.raises(HubError, match=r"PACK_FAILED.*items\.fields"):
        reading(packs, "a.own", b"text", fields=fields)


def test_many_threads_whose_answers_need_a_worker_all_finish(packs):
    def ask_for(number):
        def answer(_):
            return do(packs, f"Checked(outcome={{'n': {number}}})").outcome["n"]

        return do(packs, "Checked(outcome=answers) if answers else ask()", answer).outcome["0"]

    with ThreadPoolExecutor(5) as threads:
        assert list(threads.map(ask_for, range(40))) == list(range(40))


def test_a_worker_outlives_the_thread_that_first_used_it(folder):
    packs = Packs(Settings(data=folder / "data"))
    with ThreadPoolExecutor(1) as thread:
        first = thread.submit(worker_id, packs).result()
    assert worker_id(packs) == first
    packs.close()


def test_a_worker_is_replaced_after_a_large_call_and_only_then(packs):
    first = worker_id(packs)
    assert worker_id(packs) == first
    large = do(packs, "Checked(outcome={'pid': os.getpid()})" + " " * (32 * MIB))
    assert large.outcome["pid"] == first
    with pytest.raises(ProcessLookupError):
        os.kill(first, 0)
    assert worker_id(packs) == worker_id(packs) != first
