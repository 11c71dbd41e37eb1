"""How the review declares a rule."""

from circle_hub_contracts import Rule, RuleExample, Severity, Text

from ..vocabulary import PackCode


def rule(
    code: PackCode,
    *,
    en: str,
    zh: str,
    bad: str,
    good: str,
    name: str = "cases.md",
    severity: Severity = Severity.MINOR,
    gives_leads: bool = False,
    requirements: str = "",
) -> Rule:
    """Declare a rule.

    `en` and `zh` explain it; `bad` and `good` are versions of the file `name`.
    """
    listed = {"requirements.md": requirements} if requirements else {}
    return Rule(
        code=code.value,
        title=code.label,
        severity=severity,
        gives_leads=gives_leads,
        explanation=Text(zh=zh, en=en),
        examples=(RuleExample(name=name, bad=bad, good=good, requirements=listed),),
    )
