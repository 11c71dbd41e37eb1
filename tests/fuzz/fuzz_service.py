"""Tool calls, submissions, bundles and backups, through a real Hub with its sandboxed packs."""

import logging
import tempfile
from contextlib import contextmanager
from pathlib import Path

import fuzz_mutations as mutations
from fuzz_products import SAMPLES
from fuzz_running import Reader, Target
from fuzz_seeds import DIFFS
from hub_knowledge import add_files
from hub_reviews import LEVEL, MANUAL, cite, draft, finding, plain_map
from hub_systems import Admin

from circle_hub.admin import verify_bundle
from circle_hub.hub import restore_hub
from circle_hub.runs import RunRequest
from circle_hub.settings import Settings
from circle_hub.tools import Channel, as_text
from circle_hub_contracts import HubError, Language, Problem, Text
from circle_hub_pack_change_review.checks import LOGS
from circle_hub_pack_famx import samples

BUILD = {"product": "famx", "build": "Rel_FAMX_10_6_0_1"}


class _Logged(logging.Handler):
    """The tracebacks that the Hub keeps from its callers."""

    last = ""

    def emit(self, record):
        self.last = self.format(record)


class Scene(Admin):
    """A Hub with one build and one completed draft. It has no resource, and reads no `path`."""

    def __init__(self, folder):
        super().__init__(folder / "data")
        self.folder, self._logged = folder, _Logged()
        logging.getLogger().addHandler(self._logged)
        files = {"tree.xml": samples.command_tree(SAMPLES), "cli_cn.md": MANUAL}
        add_files(self.knowledge, *BUILD.values(), files)
        self.target, self.manual = self.upload("a.km", plain_map()), self.upload("m.md", MANUAL)
        self.sources = [{"ref": self.manual, "group": "manual"}]
        self.at = cite(f"{self.target}#node=c1", "Set option 1")
        self.evidence = cite(f"{self.manual}#lines=5", "from 1 to 3600")
        commands = [{"text": "slb timeout 0", "claim": "invalid"}]
        self.draft = draft(finding(self.at, self.evidence, commands=commands))
        self.drafted = self.started("case-review.draft", self.target, sources=self.sources, **BUILD)
        submitted = {"run": self.drafted, "result": self.draft, "model": "m"}
        self.receipt = self.answer("submit_result", submitted)

    def upload(self, name, text):
        return self.call("upload_file", name=name, text=text)["ref"]

    def started(self, task, target, session="s", **more):
        asked = {"task": task, "target": target, "session": session, **more}
        run = self.answer("start_run", asked)["run"]
        self.answer("get_nodes", {"run": run, "session": session})
        return run

    def answer(self, tool, arguments):
        """Raises the answer's errors, as any other reader would."""
        body = self.hub.tools.call(
            tool, arguments, Channel(self.caller, False, "http://192.0.2.1")
        ).body
        assert len(as_text(body).encode()) <= 10_000
        codes = {each["code"] for each in body["errors"]}
        assert codes.isdisjoint({"INTERNAL_ERROR", "PACK_FAILED"}), self._logged.last
        if body["errors"]:
            raise HubError(*map(_problem, body["errors"]))
        return body


def _problem(error):
    return Problem(code=error["code"], **{n: Text.plain(error[n]) for n in ("message", "fix")})


@contextmanager
def _scene():
    with tempfile.TemporaryDirectory() as folder, Scene(Path(folder)) as scene:
        yield scene


def _arguments(chance, given):
    changed = mutations.value(chance, given)
    return changed if isinstance(changed, dict) else given


@contextmanager
def _tools():
    with _scene() as scene:
        target, draft_task = scene.target, {"task": "case-review.draft", "session": "s"}
        run = scene.started("case-review.draft", target, **BUILD)
        parameters = {"scan_commands": True, "coverage_table": {"a": ["b"]}, "linked_ids": ["12"]}
        whole = {"target": target, "sources": scene.sources, "parameters": parameters, **BUILD}
        computed = {"task": "traceability.matrix", "product": "famx", "parameters": {"ids": [1]}}
        root = scene.answer("start_run", draft_task | whole)["locked"]["root"]
        calls = [
            ("list_task_packs", {"task": "case-review.draft"}),
            ("upload_file", {"name": "a.txt", "text": "some text"}),
            ("upload_file", {"name": "a.txt", "base64": "c29tZSB0ZXh0"}),
            ("start_run", draft_task | whole),
            ("start_run", draft_task | {"target": target, "predecessor": scene.drafted}),
            ("start_run", computed | {"client_key": "k"}),
            ("start_run", {"task": "case-location.locate", "target": f"{target[4:]}:c1"}),
            ("get_nodes", {"run": run, "view": "facts", "cursor": "1", "limit": 2}),
            ("get_nodes", {"run": run, "query": "timeout 连接", "session": "s"}),
            ("get_nodes", {"ref": f"{target}#path=0.0"}),
            ("resolve_reference", {"run": run, **scene.at}),
            ("resolve_reference", {"ref": f"{scene.receipt['result']}#ptr=/claims/0/id"}),
            ("resolve_reference", {"ref": f"{root}#entry=slb%20timeout"}),
            ("get_nodes", {"ref": root, "query": "timeout"}),
            ("resolve_reference", {"command": "slb timeout 5", **BUILD}),
            ("submit_result", {"run": run, "model": "m", "mode": "checkpoint", "note": {"a": 1}}),
        ]
        yield Reader(calls, mutations.one_of(None, _arguments), lambda call: scene.answer(*call))


@contextmanager
def _submissions():
    with _scene() as scene:
        because = {"reason": "I looked.", "evidence": [scene.at]}
        verification = {
            "dispositions": [{"finding": "F1", "value": "verified", **because}],
            "checks": [{"description": "Looked again.", "evidence": [scene.at]}],
            "level": LEVEL,
            "verdict": "PASS",
        }
        step = {"text": "Run `slb timeout 5`", "expected": scene.evidence, "expects_error": False}
        cases = {"cases": [{"title": "A", "type": "Functional", "steps": [step]}]}
        starts = {
            "case-review.draft": {"target": scene.target, "sources": scene.sources, **BUILD},
            "case-review.verify": {"target": scene.drafted, "session": "other"},
            "case-drafting.draft": {"target": scene.manual, "parameters": {"cases": 1}, **BUILD},
            "change-review.propose": {
                "target": scene.upload("a.diff", DIFFS[0]),
                "sources": [{"ref": scene.manual, "group": LOGS}],
            },
        }
        runs = {task: scene.started(task, **asked) for task, asked in starts.items()}
        proposal = {"summary": "Mend.", "tests": [{"command": "t", "evidence": [scene.evidence]}]}

        def submit(given):
            """What passes a check is also stored, in a run of its own, and reported."""
            task, result = given
            asked = {"result": result, "model": "n", "session": starts[task].get("session", "s")}
            scene.answer("submit_result", asked | {"run": runs[task], "mode": "check"})
            run = scene.started(task, **starts[task])
            scene.answer("submit_result", asked | {"run": run})
            scene.answer("get_nodes", {"run": run, "view": "report"})

        results = zip(starts, (scene.draft, verification, cases, proposal), strict=True)
        yield Reader(list(results), mutations.one_of(None, _arguments), submit)


@contextmanager
def _bundles():
    with _scene() as scene:
        pem, file = scene.integrity.public_key().encode(), scene.folder / "bundle.zip"

        def verify(data):
            file.write_bytes(data)
            _hold_to_sound(verify_bundle(file, pem, Language.EN))

        yield Reader(
            [scene.integrity.export_run(scene.caller, scene.drafted)], mutations.zip_file, verify
        )


@contextmanager
def _backups():
    with _scene() as scene:
        scene.computed_runs.plan(
            scene.caller, RunRequest(task="traceability.matrix"), "a job", "1d"
        )
        scene.backups.back_up(scene.caller, file := scene.folder / "backup.zip")

        def restore(data):
            file.write_bytes(data)
            with tempfile.TemporaryDirectory(dir=scene.folder) as folder:
                _hold_to_sound(restore_hub(Settings(data=Path(folder, "data")), file))

        yield Reader([file.read_bytes()], mutations.zip_file, restore)


def _hold_to_sound(found):
    if not found["ok"]:
        raise HubError(*map(_problem, found["errors"]))


TARGETS = (
    Target("tools", _tools),
    Target("submission", _submissions, 0.5),
    Target("bundle", _bundles, 0.5),
    Target("backup", _backups, 0.1),
)
