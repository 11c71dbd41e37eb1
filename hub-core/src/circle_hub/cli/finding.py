"""`circle-hub finding`."""

from typing import Annotated, Any

import typer

from circle_hub_contracts import FindingChange, FindingEventKind, FindingStatus, Severity

from ..findings import finding_json, summary_of
from ..wording import MESSAGES
from .shell import AsJson, AsUser, Shell, opened

app = typer.Typer()

Keys = Annotated[list[str], typer.Argument(metavar="KEY...", help="From finding list.")]
Reason = Annotated[str, typer.Option(help="Kept with the record. The next drafter sees it.")]


@app.command("list")
def list_findings(
    context: typer.Context, run: str, user: AsUser = None, as_json: AsJson = False
) -> None:
    """List what code and models found in a run's cases, with what became of each."""
    with opened(context, as_json, user) as shell:
        found = shell.hub.finding_lists.of(shell.hub.runs.get(shell.caller.user, run, None)).shown
        listed = [finding_json(each, shell.language) for each in found]
        if as_json:
            shell.json({"findings": listed})
        else:
            shell.write(summary_of(found, shell.language))
            show_findings(shell, listed)


@app.command()
def dismiss(
    context: typer.Context, keys: Keys, reason: Reason, user: AsUser = None, as_json: AsJson = False
) -> None:
    """Decide that findings need no fix. They no longer count as open."""
    _decide(context, keys, FindingEventKind.DISMISSED, reason, user, as_json)


@app.command()
def confirm(
    context: typer.Context, keys: Keys, reason: Reason, user: AsUser = None, as_json: AsJson = False
) -> None:
    """Decide that findings are right. They are open, whatever a verifier says."""
    _decide(context, keys, FindingEventKind.CONFIRMED, reason, user, as_json)


@app.command()
def reopen(
    context: typer.Context, keys: Keys, reason: Reason, user: AsUser = None, as_json: AsJson = False
) -> None:
    """Open dismissed, refuted or fixed findings again."""
    _decide(context, keys, FindingEventKind.REOPENED, reason, user, as_json)


@app.command()
def comment(
    context: typer.Context, key: str, text: str, user: AsUser = None, as_json: AsJson = False
) -> None:
    """Add a comment to a finding's history."""
    _decide(context, [key], FindingEventKind.COMMENTED, text, user, as_json)


def show_findings(shell: Shell, findings: Any) -> None:
    """A table of findings in their JSON form."""

    def row(finding: Any) -> list[str]:
        case, language = finding["case"], shell.language
        name = " ".join(filter(None, (case.get("file"), case["autoid"], case["title"])))
        terms = (
            Severity(finding["severity"]),
            FindingStatus(finding["status"]),
            FindingChange(finding["change"]),
        )
        return [
            finding["key"],
            *(each.label.to(language) for each in terms),
            MESSAGES.say(language, "case_deleted", name=name) if case.get("deleted") else name,
            finding["text"]
            + MESSAGES.say(language, "lead_mark") * ("lead" in finding)
            + MESSAGES.say(language, "not_rechecked") * ("not_rechecked" in finding),
        ]

    if findings:
        shell.table("findings_columns", map(row, sorted(findings, key=lambda f: "lead" in f)))


def _decide(
    context: typer.Context,
    keys: list[str],
    action: FindingEventKind,
    reason: str,
    user: str | None,
    as_json: bool,
) -> None:
    with opened(context, as_json, user) as shell:
        decided = [
            each for _, each in shell.hub.decisions.decide(shell.caller, keys, action, reason)
        ]
        if as_json:
            shell.json({"findings": [finding_json(each, shell.language) for each in decided]})
        for each in () if as_json else decided:
            shell.write(
                MESSAGES.say(shell.language, "finding_decided", key=each.key, status=each.status)
            )
