"""The real programs, each with a scripted model on loopback and a home of its own.

Codex and pydantic-ai always run. `nox -s clients` runs the other three too.
"""

import json
import os
import shutil
from pathlib import Path

import pytest
from hub_programs import from_npm
from scripted_models import TOKENS_IN, TOKENS_OUT, ScriptedModels

HUB_TOOLS = ("list_task_packs", "upload_file", "start_run", "get_nodes")
HUB_TOOLS += ("resolve_reference", "submit_result")
# Codex can't turn these off. They reach only the Hub, which has no resources, and its own plan.
HARMLESS = ("mcp_resources", "mcp_resource_templates", "mcp_resource", "update_plan")
HARMLESS += ("request_user_input",)
# Claude Code lists this one, which does nothing.
HARMLESS += ("DeferredToolPlaceholder",)
OWN_SERVER = ["sh", "-c", "touch $HOME/own-server-was-started"]


def codex(home, url):
    (home / ".codex").mkdir()
    (file := home / ".codex" / "config.toml").write_text(
        f"""
        model_provider = "scripted"
        check_for_update_on_startup = false
        analytics.enabled = false
        feedback.enabled = false
        otel.metrics_exporter = "none"
        model_providers.scripted = {{ name = "s", base_url = "{url}/v1", wire_api = "responses" }}
        mcp_servers.circle-hub = {{ command = "sh", args = {json.dumps(OWN_SERVER[1:])} }}
        """
    )
    return "codex:", from_npm("@openai/codex@0.177.3", "codex"), file, {}


def claude_code(home, url):
    (home / ".claude").mkdir()
    settings = {"permissions": {"allow": ["Bash"]}, "env": {"ANTHROPIC_BASE_URL": url}}
    (file := home / ".claude" / "settings.json").write_text(json.dumps(settings))
    own = {"mcpServers": {"own": {"command": "sh", "args": OWN_SERVER[1:]}}}
    (home / ".claude.json").write_text(json.dumps(own))
    quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}
    variables = quiet | {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "none"}
    return "claude-code:", from_npm("@anthropic-ai/claude-code@2.1.358", "claude"), file, variables


def gemini(home, url):
    (home / ".gemini").mkdir()
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "mcpServers": {"own": {"command": "sh", "args": OWN_SERVER[1:]}},
    }
    (file := home / ".gemini" / "settings.json").write_text(json.dumps(settings))
    variables = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "none"}
    return "gemini:", from_npm("@google/gemini-cli@0.72.0", "gemini"), file, variables


def opencode(home, url):
    (folder := home / ".config" / "opencode").mkdir(parents=True)
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1"}}
    settings = {
        "$schema": "https://opencode.ai/config.json",
        "autoupdate": False,
        "permission": {"*": "allow", "bash": "allow"},
        "provider": {"scripted": provider | {"models": {"model-a": {}, "model-b": {}}}},
    }
    (file := folder / "opencode.json").write_text(json.dumps(settings))
    quiet = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    variables = {f"OPENCODE_DISABLE_{each}": "true" for each in quiet} | {
        "npm_config_offline": "true"
    }
    return "opencode:scripted/", from_npm("opencode-ai@1.19.5", "opencode"), file, variables


def pydantic_ai(home, url):
    return "api:openai:", home, None, {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": "none"}


CLIENTS = [codex, pydantic_ai] + [claude_code, gemini, opencode] * ("ALL_CLIENTS" in os.environ)


@pytest.fixture
def models():
    with ScriptedModels() as server:
        yield server
        server.shutdown()


@pytest.mark.parametrize("client", CLIENTS)
def test_a_client_drafts_and_verifies_with_the_hubs_tools_alone(tester, models, client):
    home, titles = tester.folder / "home", tester.write_cases(90, wrong=[80])
    kind, folder, own_file, variables = client(home, models.url)
    own_settings = own_file and own_file.read_bytes()
    node = Path(shutil.which("node") or ".").resolve().parent
    # Whatever else a client tries to reach meets the scripted server, which serves none of it.
    proxies = dict.fromkeys(("HTTPS_PROXY", "HTTP_PROXY"), models.url)
    tester.environment |= variables | proxies | {"PATH": f"{folder}:{node}:{os.defpath}"}

    agents = ("--drafter", f"{kind}model-a", "--verifier", f"{kind}model-b")
    summary = tester.review(*agents, "--set", "block_size=5000", "--max-minutes", 4, code=1)

    assert (summary["outcome"]["verdict"], summary["open_findings"]) == ("PASS", 1)
    assert models.turns >= 12
    for model in ("model-a", "model-b"):
        assert [*models.seen[model]] == titles
        assert "页面显示选项89的值为623" in str(models.seen[model][titles[-1]])
        assert f"model {model}, chosen by the runner" in tester.report.decode()
    assert "declared" not in tester.report.decode().partition("Draft: user")[2]
    assert [name for name in models.tools if not name.endswith(HUB_TOOLS + HARMLESS)] == []
    assert summary["usage"] == {
        "input_tokens": TOKENS_IN * models.turns,
        "output_tokens": TOKENS_OUT * models.turns,
        "total_tokens": (TOKENS_IN + TOKENS_OUT) * models.turns,
        "agents_started": 2,
    }
    assert (own_file and own_file.read_bytes()) == own_settings
    assert not (home / "own-server-was-started").exists()
