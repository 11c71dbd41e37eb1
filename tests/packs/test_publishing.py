"""The publishing tutorial's own commands, against a real package index."""

import hashlib
import json
import os
import re
import subprocess
import sys
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
from hub_gitea import ADMIN, Gitea
from hub_programs import ROOT
from hub_wheels import pack_wheel, wheel
from uv import find_uv_bin

from circle_hub.hub import Hub
from circle_hub.packs import read_deployment
from circle_hub.settings import Settings
from circle_hub_contracts import HubError
from circle_hub_demo.scratch import ScratchHub

TUTORIAL = (ROOT / "docs" / "publishing.md").read_text()
PUBLISH, INSTALL, PUBLISH_AGAIN, UPGRADE, FREEZE, SYNC = re.findall(
    r"```sh\n(.*?)```", TUTORIAL, re.DOTALL
)
(DECLARATION,) = re.findall(r"```python\n(.*?)```", TUTORIAL, re.DOTALL)


@pytest.fixture(scope="module")
def gitea():
    with Gitea() as running:
        yield running


def new_index(gitea, owner, visibility="private"):
    gitea.api.post("/orgs", json={"username": owner, "visibility": visibility}).raise_for_status()
    return f"{gitea.url}/api/packages/{owner}/pypi/simple"


def publish(gitea, index, *wheels):
    login = {"UV_PUBLISH_USERNAME": ADMIN, "UV_PUBLISH_PASSWORD": gitea.token}
    command = [find_uv_bin(), "publish", "-q", "--publish-url", index.removesuffix("/simple")]
    subprocess.run([*command, *wheels], env=os.environ | login, check=True)


def test_two_versions_are_published_upgraded_and_synced_to_the_same_findings(gitea, tmp_path):
    index = new_index(gitea, "testers")
    variables = {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "CIRCLE_HUB_LANG": "en",
        "INDEX": index,
        "UPLOAD": index.removesuffix("/simple"),
        "UV_PUBLISH_USERNAME": ADMIN,
        "UV_PUBLISH_PASSWORD": gitea.token,
        "READ_TOKEN": gitea.token,
    }
    first, second = (ScratchHub(tmp_path / name, variables) for name in ("first", "second"))

    def follow(hub, script, folder=tmp_path, status=0):
        options = {"env": hub.environment, "capture_output": True, "text": True, "input": ""}
        done = subprocess.run(["bash", "-ec", script], cwd=folder, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def findings(hub):
        checked = json.loads(hub.run("check", tmp_path / "boot.csv", "--json").stdout)
        found = [(each["code"], each["severity"]) for each in checked["findings"]]
        return found + [(each["ref"], each["message"]) for each in checked["facts"]]

    (tmp_path / "boot.csv").write_text("Title,Steps,Expected\nBoot,Sleep 30,It is up\n")
    follow(first, PUBLISH + "cd ..\n" + INSTALL)
    before = findings(first)
    assert ("team.fixed_wait", "major") in before

    (source,) = tmp_path.glob("team/src/*/__init__.py")
    source.write_text(source.read_text().replace("Severity.MAJOR", "Severity.MINOR"))
    assert "criterion_changes" in follow(first, PUBLISH_AGAIN, tmp_path / "team", status=1)
    source.write_text(source.read_text().replace("rules=[", f"{DECLARATION}, rules=["))
    follow(first, PUBLISH_AGAIN, tmp_path / "team")
    said = follow(first, UPGRADE + FREEZE)
    assert said.count("0.2.0, looser: A fixed wait is minor.") == 2
    assert said.rindex("A fixed wait is minor.") < said.index("team 0.2.0 is active")

    text = (tmp_path / "packs.toml").read_text()
    (built,) = tmp_path.glob("team/dist/*-0.2.0-*.whl")
    frozen = tomllib.loads(text)["packs"]["team"]
    assert frozen["sha256"] == hashlib.sha256(built.read_bytes()).hexdigest()
    assert frozen["source"] == f"index+{index}" and gitea.token not in text

    assert "match the file" in follow(second, INSTALL.splitlines()[0] + "\n" + SYNC)
    after = findings(first)
    assert ("team.fixed_wait", "minor") in after
    assert findings(second) == after
    assert follow(second, "circle-hub pack freeze") == text


@pytest.fixture
def hub(tmp_path):
    with closing(Hub(Settings(data=tmp_path / "data", lang="en"))) as opened:
        yield opened


def install(hub, name, index=None):
    return hub.pack_admin.install(hub.local_caller(), name, index=index)


def test_a_private_index_is_opened_only_by_its_own_password(gitea, hub, tmp_path):
    index, other = new_index(gitea, "closed"), new_index(gitea, "elsewhere")
    publish(gitea, index, pack_wheel(tmp_path, "closed"))
    with_user = index.replace("://", f"://{ADMIN}@")

    def enter(password, *consumers):
        hub.secret_admin.set_secrets(hub.local_caller(), {"index": password}, consumers)

    enter(gitea.token, other)
    with pytest.raises(HubError, match="the vault has none"):
        install(hub, "closed", index)
    with pytest.raises(HubError, match="may hold no password"):
        install(hub, "closed", index.replace("://", f"://{ADMIN}:{gitea.password}@"))
    enter("wrong", with_user)
    with pytest.raises(HubError, match="refused the password"):
        install(hub, "closed", index)
    enter(gitea.password)
    with pytest.raises(HubError, match=r"Its versions: 1\.0\."):
        install(hub, "closed==2", index)
    assert install(hub, "Circle_Hub_Pack_Closed==1.0", f" {index}/ ")["active"]
    assert gitea.password not in str(hub.pack_admin.refused_installs(hub.local_caller()))


def test_a_pack_comes_from_its_index_and_its_dependencies_from_pips_mirror(
    gitea, hub, tmp_path, monkeypatch
):
    def library(version):
        return wheel(tmp_path, "team-words", version, {"team_words.py": ""})

    def pack(version):
        return pack_wheel(tmp_path, "wordy", version, requires=["team-words"])

    index, mirror = new_index(gitea, "ours", "public"), new_index(gitea, "pip-mirror")
    publish(gitea, index, pack("1.0"), pack("1.1"), pack("2.0rc1"), library("9"))
    publish(gitea, mirror, pack("9.0"), library("1"))
    for name in [each for each in os.environ if each.startswith(("PIP_", "UV_"))]:
        monkeypatch.delenv(name)
    with_login = mirror.replace("://", f"://{ADMIN}:{gitea.token}@")
    (tmp_path / "pip.conf").write_text(f"[global]\nindex_url = {with_login}\nextra-index-url =\n")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    operator = hub.local_caller()

    with pytest.raises(HubError, match="not named for it"):
        install(hub, "circle-hub-pack-wordy")
    install(hub, "wordy==1.0", index)
    assert [each["latest"] for each in hub.pack_upgrades.outdated(operator)] == ["1.1"]
    assert not hub.pack_upgrades.upgrade(operator, None, lambda _: False)[0]["upgraded"]
    assert hub.packs.named("wordy").version == "1.0"
    assert install(hub, "wordy")["version"] == "1.1"
    assert hub.pack_upgrades.outdated(operator) == []

    frozen = hub.pack_deployments.freeze(operator)
    (needed,) = frozen.packs["wordy"].dependencies
    assert (needed.version, needed.source) == ("1", "mirror") and gitea.token not in frozen.toml()
    publish(gitea, mirror, library("2"))
    with closing(Hub(Settings(data=tmp_path / "second"))) as second:
        wanted = read_deployment(frozen.toml().encode())
        second.pack_deployments.sync(second.local_caller(), wanted, (), dry_run=False)
        assert (second.packs.named("wordy").files.folder / "team_words-1.dist-info").is_dir()

    publish(gitea, index, pack_wheel(tmp_path, "wordy", "3.0", ('"blocking"', '"advisory"')))
    (row,) = hub.pack_upgrades.outdated(operator)
    assert row["latest"] == "3.0" and "criterion_changes" in row["errors"][0]["message"]
