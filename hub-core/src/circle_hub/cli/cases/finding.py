"""`circle-hub finding`."""

from typing import Annotated, Any

import typer

from circle_hub_contracts import FindingChange, FindingEventKind, FindingStatus, Severity
from circle_hub_contracts.operations import Decide, ListFindings

from ...wording import MESSAGES
from ..shell import AsJson, AsUser, Shell, opened

app = typer.Typer()

Keys = Annotated[list[str], typer.Argument(metavar="KEY...", help="From finding list.")]
Reason = Annotated[str, typer.Option(help="Kept with the record. The next drafter sees it.")]


@app.command("list")
def list_findings(
    context: typer.Context, run: str, user: AsUser = None, as_json: AsJson = False
) -> None:
    """List what code and models found in a run's cases, with what became of each."""
    with opened(context, as_json, user) as shell:
        listed = shell.ask(ListFindings(runs=[run]))
        if as_json:
            shell.json({"findings": listed["findings"]})
        else:
            shell.write(listed["summary"])
            show_findings(shell, listed["findings"])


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
            + MESSAGES.say(language, "not_rechecked") * ("not_rechecked" in finding)
            + MESSAGES.say(language, "unchecked") * ("unchecked" in finding),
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
        decided = shell.ask(Decide(keys=keys, action=action, reason=reason))
        if as_json:
            shell.json({"findings": decided})
        for each in () if as_json else decided:
            shell.say("finding_decided", key=each["key"], status=FindingStatus(each["status"]))
