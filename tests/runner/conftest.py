import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import scripted_reviewer
from hub_forking import run_forked
from platformdirs import user_cache_path


class Shell:
    """Somebody at a shell, with no agent program installed and a home of their own."""

    def __init__(self, folder):
        self.folder, self.log = folder, folder / "agents.log"
        (folder / "home").mkdir()
        self.environment = {
            "HOME": str(folder / "home"),
            "PATH": os.defpath,
            # With the packs' manifests cached, each command starts seconds sooner.
            "XDG_CACHE_HOME": str(user_cache_path()),
            "LANG": "en_GB.UTF-8",
            "CIRCLE_HUB_DATA": str(folder / "data"),
            "CIRCLE_HUB_SANDBOX": os.environ.get("CIRCLE_HUB_SANDBOX", "on"),
        }

    def write_cases(self, count, wrong=(), name="cases.csv"):
        """In Chinese, about 35 to a page."""
        titles = [f"设置第{n}个选项{' WRONG' * (n in wrong)}" for n in range(count)]
        rows = (
            f"TC-{n},模块{n // 20},{title},把选项{n}设为{n * 7}并保存,页面显示选项{n}的值为{n * 7}"
            for n, title in enumerate(titles)
        )
        text = "\n".join(("用例编号,模块,用例标题,步骤,预期结果", *rows))
        (self.folder / name).write_text(text, encoding="utf-8")
        return titles

    def scripted(self, *quirks):
        return " ".join(
            (f"command:{sys.executable}", scripted_reviewer.__file__, str(self.log), *quirks)
        )

    def agents(self, *quirks):
        return "--drafter", self.scripted(*quirks), "--verifier", self.scripted()

    def sessions(self):
        """What each scripted agent logged since the last look."""
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        self.log.unlink(missing_ok=True)
        return [json.loads(line) for line in lines]

    def start(self, *words):
        return subprocess.Popen(
            [sys.executable, "-m", "circle_hub", *map(str, words)],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
        )

    def run(self, *words):
        done = run_forked(words, self.environment, folder=self.folder)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *words, code=0):
        done = self.run(*words, "--json")
        assert done.returncode == code, done.stderr + done.stdout
        self.said = done.stderr
        return json.loads(done.stdout)

    def review(self, *flags, code=0):
        summary = self.json("review", "cases.csv", *flags, code=code)
        self.report = summary.get("report") and Path(self.folder, summary["report"]).read_bytes()
        return summary


@pytest.fixture
def tester(tmp_path):
    return Shell(tmp_path)
