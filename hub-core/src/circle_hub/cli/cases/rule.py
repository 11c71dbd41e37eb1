"""`circle-hub rule`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from textwrap import indent
from typing import Annotated, Any

import typer

from circle_hub_contracts import JsonObject, Severity
from circle_hub_plugins.local import project_file_for

from ..shell import AsJson, AsUser, opened

app = typer.Typer()


@app.command("list")
def list_rules(context: typer.Context, user: AsUser = None, as_json: AsJson = False) -> None:
    """List the rules of check, with the team's defaults and the nearest circle-hub.toml."""
    with opened(context, as_json, user) as shell, _settings_here() as settings:
        rules: Any = shell.hub.rule_book.rules(shell.caller, settings)
        for rule in () if as_json else rules:
            rule["severity"] = Severity(rule["severity"]).label.to(shell.language)
        shell.listing("rules", rules, "code", "severity", "enabled", "lead", "title")


@app.command()
def show(
    context: typer.Context,
    code: Annotated[str, typer.Argument(help="From rule list.")],
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Explain a rule, with a bad and a good example."""
    with opened(context, as_json, user) as shell, _settings_here() as settings:
        rule: Any = shell.hub.rule_book.rule(shell.caller, settings, code)
        if as_json:
            shell.json(rule)
            return
        shell.say("rule_shown", **(rule | {"severity": Severity(rule["severity"])}))
        for key, holds in (("rule_is_off", not rule["enabled"]), ("rule_is_lead", rule["lead"])):
            if holds:
                shell.say(key)
        scope = {f"when.{name}": values for name, values in rule.get("when", {}).items()}
        for name, value in (rule.get("definition", {}) | scope).items():
            shell.write(f"    {name} = {json.dumps(value, ensure_ascii=False)}")
        for example in rule["examples"]:
            for name, text in example.get("requirements", {}).items():
                shell.say("rule_example_requirements", name=name)
                shell.write(indent(text.rstrip(), "    "))
            for kind in ("bad", "good"):
                shell.say(f"rule_example_{kind}", name=example["name"])
                shell.write(indent(example[kind].rstrip(), "    "))


@contextmanager
def _settings_here() -> Iterator[JsonObject]:
    file = project_file_for(Path())
    with file.placing():
        yield file.with_flags().parameters
