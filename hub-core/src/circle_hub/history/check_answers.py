"""The answer to `check`: all of it for a program, or the part that a person is shown."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath

from circle_hub_contracts import (
    Fact,
    JsonObject,
    Language,
    Origin,
    State,
    TrackedFinding,
    cached_property,
)
from circle_hub_contracts.operations import FIRST_ITEMS, LISTED, CheckedTarget, FaultGroup

from ..assignments import as_flags
from ..findings import finding_json, summary_of
from ..runs import Run, RunRequest
from ..tools import fact_nodes, item_nodes, projection
from ..wiring import wired
from .locations import Locations


@wired
class CheckAnswer:
    run: Run
    request: RunRequest
    findings: Sequence[TrackedFinding]
    path: PurePath
    """The target, as the user named it."""
    language: Language

    def given(self, *, brief: bool) -> CheckedTarget:
        run, findings = self.run, self.findings
        # A lead counts as a fault once a person has confirmed it.
        is_confirmed = any(each.is_suspected and each.is_open_fault for each in findings)
        return CheckedTarget(
            body={"run": run.id, "projection": projection(run)}
            | (self._first_items() if brief else self._everything())
            | {"errors": []},
            item_count=len(run.items),
            groups=[*self._groups()] if brief else [],
            predecessor=run.inputs.predecessor,
            summary=summary_of(findings, self.language),
            inherited=" ".join(filter(None, self._inherited_flags())),
            has_a_fault=run.has_a_fault or is_confirmed,
            has_a_lead=any(each.is_open and each.is_lead for each in findings),
        )

    def _first_items(self) -> dict[str, object]:
        nodes = item_nodes(self.run, everything=False)
        return {"items": [*map(nodes.at, range(min(nodes.count, FIRST_ITEMS)))]}

    def _everything(self) -> dict[str, object]:
        def shown(finding: TrackedFinding) -> JsonObject:
            more = {"location": self._locations.of(finding.ref), "fix": self._fix_of(finding)}
            return finding_json(finding, self.language) | more | {"fact": finding.fact}

        return {
            "items": item_nodes(self.run, everything=False).all(),
            "facts": fact_nodes(self.run, self.language).all(),
            "findings": [*map(shown, self.findings)],
        }

    def _groups(self) -> Iterator[FaultGroup]:
        """The findings by rule, the most severe first, then the facts that stayed unknown."""
        unclaimed, language = dict(self._facts), self.language
        found: dict[tuple[str, str, str], list[TrackedFinding]] = {}
        for each in self.findings:
            if unclaimed.pop(each.fact, None):
                part = "dismissed" if not each.is_open else "leads" if each.is_lead else ""
                found.setdefault((part, each.code, each.severity), []).append(each)
        for (part, code, _), members in found.items():
            heading = f"{code}, {members[0].severity.label.to(language)}"
            yield FaultGroup(part, heading, len(members), [*map(self._entry, members[:LISTED])])
        unknown: dict[str, list[Fact]] = {}
        for fact in unclaimed.values():
            if fact.state is State.UNKNOWN:
                unknown.setdefault(fact.code, []).append(fact)
        for code, facts in unknown.items():
            lines = [(f"{fact.message.to(language)} [{fact.id}]", "") for fact in facts[:LISTED]]
            yield FaultGroup("", f"{code}, {State.UNKNOWN.label.to(language)}", len(facts), lines)

    def _entry(self, finding: TrackedFinding) -> tuple[str, str]:
        message = self._facts[finding.fact].message.to(self.language)
        named = filter(None, (self._locations.of(finding.ref), finding.case.autoid, message))
        fix = self._fix_of(finding) if finding.is_open else None
        return f"{': '.join(named)} [{finding.fact}, {finding.key}]", fix or ""

    def _fix_of(self, finding: TrackedFinding) -> str | None:
        fact = self._facts.get(finding.fact)
        return fact.fix.to(self.language) if fact and fact.fix else None

    @cached_property
    def _facts(self) -> dict[str | None, Fact]:
        return {fact.id: fact for fact in self.run.facts}

    @cached_property
    def _locations(self) -> Locations:
        return Locations(self.run, self.path, self.language)

    def _inherited_flags(self) -> Iterator[str]:
        inputs, request = self.run.inputs, self.request
        if (lock := inputs.lock) and not (request.product or request.build or lock.is_uploaded):
            yield f"--product {lock.product} --build {lock.build}"
        for source in (each.source for each in inputs.sources):
            lists = source.group is not None and source.group == self.run.task.requirements_group
            given = request.requirements if lists else request.sources
            if source.origin is Origin.UPLOAD and not given:
                yield f"--{'requirements' if lists else 'source'} {source.name}"
        if inputs.coverage and request.parameters is None:
            yield as_flags(inputs.coverage.settings)
