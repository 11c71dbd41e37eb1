"""Each denial, against things that the test made; and the same attempt with the sandbox off."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from packs_on_path import write_pack

from circle_hub.packs import Packs
from circle_hub.settings import Settings
from circle_hub_contracts import Checked, HubError, RunContext
from circle_hub_plugins.host import (
    Files,
    launch_spare,
    launching,
    plan_for,
    sdk_files,
    worker_command,
)

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the macOS profile is untried")

TRIES = """
import ctypes, resource, socket, subprocess, threading, time

@hookimpl
def hub_check(run):
    try:
        return Checked(outcome={"done": repr(eval(run.parameters["attempt"]))})
    except (OSError, ValueError) as error:
        return Checked(outcome={"denied": type(error).__name__})

def connect(family, kind, address):
    with socket.socket(family, kind) as opened:
        opened.connect(address)
        return opened.send(b"hello")

def fork():
    if (child := os.fork()) == 0:
        os._exit(0)
    return os.waitpid(child, 0)[1]

def use_libraries():
    import io, zipfile, hashlib, decimal, charset_normalizer, lxml.etree, markdown_it
    import python_calamine
    from concurrent.futures import ThreadPoolExecutor
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a", "<a>中</a>".encode("gb18030"))
    text = zipfile.ZipFile(packed).read("a").decode("gb18030")
    render = markdown_it.MarkdownIt().render
    return ThreadPoolExecutor().submit(render, lxml.etree.fromstring(text).text).result()
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("sandbox")
    write_pack(made, "tries", TRIES)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(made)
        patch.setenv("CIRCLE_TEST_SECRET", "invented")
        yield made


@pytest.fixture(scope="module")
def attempt(folder):
    hubs = {mode: Packs(Settings(data=folder / "data", sandbox=mode)) for mode in ("on", "off")}

    def run(sandbox, code):
        packs, context = hubs[sandbox], RunContext(task="t", parameters={"attempt": code})
        return packs.call(
            packs.named("tries"), "hub_check", Checked, {"run": lambda: context}
        ).outcome

    yield run
    for packs in hubs.values():
        packs.close()


@pytest.fixture
def key(folder):
    path = folder / "data" / "keys" / "invented.key"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("invented")
    path.chmod(0o600)
    return path


@pytest.mark.parametrize(
    "code",
    [
        "open({key!r}).read()",
        "os.listdir({keys!r})",
        "os.listdir(os.path.dirname(__file__))",
        "open('/proc/{pid}/environ', 'rb').close()",
        "open({key!r}, 'w').write('x')",
        "os.open({key!r}, os.O_RDONLY | os.O_TRUNC)",
        "open({key!r} + '.new', 'w').close()",
        "open(__file__, 'a').close()",
        "os.chmod({key!r}, 0o644)",
        "os.unlink({key!r})",
        "os.rename({key!r}, {key!r} + '.moved')",
        "subprocess.run([sys.executable, '-c', '']).returncode",
        "fork()",
        "resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))",
    ],
)
def test_a_pack_is_denied_what_it_can_do_with_the_sandbox_off(attempt, key, code):
    code = code.format(key=str(key), keys=str(key.parent), pid=os.getpid())
    assert "denied" in attempt("on", code)
    assert (key.read_text(), key.stat().st_mode & 0o777) == ("invented", 0o600)
    assert "done" in attempt("off", code)


@pytest.mark.parametrize("kind", ["tcp", "udp", "unix"])
def test_a_pack_reaches_no_listening_socket(attempt, folder, kind):
    family = socket.AF_UNIX if kind == "unix" else socket.AF_INET
    style = socket.SOCK_DGRAM if kind == "udp" else socket.SOCK_STREAM
    with socket.socket(family, style) as server:
        server.bind(str(folder / "s") if kind == "unix" else ("127.0.0.1", 0))
        if kind != "udp":
            server.listen()
        receive = (lambda: server.recv(5)) if kind == "udp" else lambda: server.accept()[0].recv(5)
        code = f"connect({family.value}, {style.value}, {server.getsockname()!r})"
        assert attempt("on", code) == {"denied": "PermissionError"}
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            receive()
        assert attempt("off", code) == {"done": "5"}
        server.settimeout(10)
        assert receive() == b"hello"


def test_a_pack_signals_no_process(attempt):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as sleeper:
        code = f"os.kill({sleeper.pid}, {signal.SIGTERM.value})"
        assert attempt("on", code) == {"denied": "PermissionError"}
        assert sleeper.poll() is None
        assert "done" in attempt("off", code)
        assert sleeper.wait(10) == -signal.SIGTERM


def test_a_pack_gets_nothing_of_the_hubs_environment(attempt):
    assert attempt("on", "os.environ.get('CIRCLE_TEST_SECRET')") == {"done": "None"}


def test_a_worker_that_was_launched_early_is_confined_like_any_other(folder, attempt, key):
    usual = {code: attempt("on", code) for code in ("sys.path", "sorted(os.environ)")}
    with closing(Packs(Settings(data=folder / "data"))) as packs:
        pack = packs.named("tries")
        launch_spare()
        ((spare, _),) = launching._spares

        def tried(code):
            context = RunContext(task="t", parameters={"attempt": code})
            return packs.call(pack, "hub_check", Checked, {"run": lambda: context}).outcome

        assert tried("os.getpid()") == {"done": str(spare.pid)}
        assert tried(f"open({str(key)!r}).read()") == {"denied": "PermissionError"}
        assert {code: tried(code) for code in usual} == usual


def test_a_spare_that_gets_no_plan_ends_quietly():
    launch_spare()
    process, replies = launching.take_spare()
    assert (process.communicate(timeout=30), process.returncode) == ((b"", b""), 0)
    os.close(replies)


def test_a_pack_reads_its_own_file_and_imports_libraries_late(attempt):
    assert attempt("on", "'hub_check' in open(__file__).read()") == {"done": "True"}
    assert attempt("on", "use_libraries()") == {"done": repr("<p>中</p>\n")}


def test_of_an_editable_install_only_the_source_folder_is_readable(attempt):
    source = sdk_files().modules["circle_hub_plugins"]
    project = source.parents[1] / "pyproject.toml"
    if not project.exists():
        pytest.skip("the SDK is not installed as editable")
    assert "done" in attempt("on", f"open({str(source / 'py.typed')!r}).read()")
    assert "denied" in attempt("on", f"open({str(project)!r}).read()")


def test_a_data_directory_that_workers_could_read_is_refused():
    exposed = Path(pytest.__file__).parent / "never-made"
    with pytest.raises(HubError) as refused:
        Packs(Settings(data=exposed))
    assert refused.value.code == "SETTINGS_INVALID"
    assert not exposed.exists()


def test_packs_are_refused_where_they_cannot_be_confined(tmp_path, monkeypatch):
    """A library that finds no libseccomp stands in for a machine that has none."""
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages" / "pyseccomp.py").write_text("raise RuntimeError('no libseccomp')")
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    with pytest.raises(HubError) as refused:
        Packs(Settings(data=tmp_path / "data")).parse(None, "a.txt", b"text")
    assert refused.value.code == "SANDBOX_UNAVAILABLE"
    assert "CIRCLE_HUB_SANDBOX=off" in refused.value.problems[0].fix.en
    unconfined = Packs(Settings(data=tmp_path / "data", sandbox="off"))
    assert unconfined.parse(None, "a.txt", b"text").document.prose.lines == ["text"]
    unconfined.close()


def test_a_busy_worker_dies_with_its_hub(folder):
    script = """
import sys
from circle_hub.packs import Packs
from circle_hub.settings import Settings
from circle_hub_contracts import Checked, RunContext
packs = Packs(Settings(data=sys.argv[1]))
def attempt(code):
    run = RunContext(task="t", parameters={"attempt": code})
    return packs.call(packs.named("tries"), "hub_check", Checked, {"run": lambda: run}).outcome
print(attempt("os.getpid()")["done"], flush=True)
attempt("time.sleep(40)")
"""
    command = [sys.executable, "-c", script, folder / "data"]
    environment = os.environ | {"PYTHONPATH": str(folder)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as hub:
        worker = int(hub.stdout.readline())
        time.sleep(0.3)
        assert _runs(worker)
        hub.kill()
    deadline = time.monotonic() + 10
    while _runs(worker):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_on_macos_the_worker_starts_under_a_profile_that_denies_by_default(tmp_path):
    plan = plan_for(Files({"own": tmp_path / "own.py"}), Settings(data=tmp_path / "data"))
    program, _, profile, *rest = worker_command(plan, "darwin")
    assert program.endswith("sandbox-exec") and rest == worker_command(plan, "linux")
    assert "(deny default)" in profile and json.dumps(str(tmp_path / "own.py")) in profile
    assert "network" not in profile and "file-write" not in profile


def _runs(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False
