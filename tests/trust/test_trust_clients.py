"""What real MCP clients need of the tools and of the printed configuration."""

import json
import tomllib

import pytest
from hub_forking import ForkedHub


def test_the_argument_that_gemini_adds_is_ignored(drafter):
    assert drafter.call("list_task_packs", wait_for_previous=True)["errors"] == []


def test_schemas_and_hints_say_what_clients_would_otherwise_assume(drafter):
    tools = {each.name: each for each in drafter.portal.call(drafter.client.list_tools).tools}
    submit, start = (tools[n].input_schema["properties"] for n in ("submit_result", "start_run"))
    for free in (submit["result"], start["parameters"], submit["note"]["anyOf"][1]):
        assert free["additionalProperties"] is True
    assert '"type": [' not in json.dumps([each.input_schema for each in tools.values()])
    hints = {
        name: (each.annotations.destructive_hint, each.annotations.open_world_hint)
        for name, each in tools.items()
    }
    assert hints["start_run"] == (True, True)
    assert hints["get_nodes"] == hints["resolve_reference"] == (False, True)
    assert hints["list_task_packs"] == hints["upload_file"] == (False, False)


def test_each_client_gets_its_own_format(tmp_path):
    hub, url = ForkedHub(tmp_path), "http://127.0.0.1:8731/mcp"
    codex = tomllib.loads(hub.run("connect", "codex", "--answer-bytes", 40_000).stdout)
    assert codex["mcp_servers"]["circle-hub"] == {
        "url": url,
        "bearer_token_env_var": "CIRCLE_HUB_TOKEN",
        "http_headers": {"Circle-Answer-Bytes": "40000"},
        "required": True,
        "startup_timeout_sec": 60,
    }
    assert hub.command("connect", "gemini")["mcpServers"]["circle-hub"]["httpUrl"] == url
    opencode = hub.command("connect", "opencode")["mcp"]["circle-hub"]
    assert (opencode["type"], opencode["url"]) == ("remote", url)
    assert opencode["headers"]["Authorization"] == "Bearer {env:CIRCLE_HUB_TOKEN}"


@pytest.mark.parametrize("client", ["claude-code", "codex", "opencode"])
def test_stdio_gets_the_settings_and_only_the_names_of_secrets(tmp_path, client):
    settings = {
        "CIRCLE_HUB_DATABASE_URL": "postgresql://hub:not-real@127.0.0.1/hub",
        "CIRCLE_HUB_OBJECTS_SECRET": "not-real",
        "CIRCLE_HUB_LIMIT_FILE": "5000",
    }
    printed = ForkedHub(tmp_path, settings).run("--lang", "en", "connect", client, "--stdio").stdout
    assert "not-real" not in printed
    (servers,) = (tomllib if client == "codex" else json).loads(printed).values()
    server = servers["circle-hub"]
    environment = server.get("env") or server["environment"]
    assert environment["CIRCLE_HUB_LIMIT_FILE"] == "5000"
    assert settings.keys() <= {*environment, *server.get("env_vars", ())}

    refused = ForkedHub(tmp_path).run(*(server.get("args") or server["command"][1:]))
    assert refused.returncode == 2
    assert "CIRCLE_HUB_DATABASE_URL is not set" in refused.stderr
    assert list(tmp_path.iterdir()) == []
