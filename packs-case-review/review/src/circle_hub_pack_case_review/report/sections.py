"""The report's sections, as Markdown."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from circle_hub_contracts import (
    Citation,
    Claim,
    Fact,
    Items,
    Language,
    Origin,
    Partition,
    Result,
    RunContext,
    RunState,
    Section,
    Standing,
    State,
)
from circle_hub_plugins import escaped, marked

from ..results import Probe
from ..vocabulary import CODE_LABELS, PackCode
from ..wording import MESSAGES
from .review import Entry, Review, Status, claims_in, grade_of


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


@dataclass(frozen=True, slots=True)
class Layout:
    run: RunContext
    items: Items
    standing: Standing
    review: Review
    language: Language

    def sections(self) -> tuple[Section, ...]:
        """Those that have something to say."""
        standing = (status for status in Status if status is not Status.REFUTED)
        parts = {
            "conclusion": self._conclusion(),
            **{status.value: self._findings(status) for status in standing},
            "suggestions": self._suggestions(),
            "facts": self._facts(),
            "refuted": self._findings(Status.REFUTED),
            "checks": self._checks(),
            "gaps": self._gaps(),
            "record": self._record(),
        }
        return tuple(
            Section(title=self._say(f"section_{name}"), text=text)
            for name, blocks in parts.items()
            if (text := "\n\n".join(filter(None, blocks)))
        )

    def _say(self, key: str, /, **values: object) -> str:
        return MESSAGES.say(self.language, f"report_{key}", **values)

    def _conclusion(self) -> Iterator[str]:
        review, standing = self.review, self.standing
        if self.run.task != "check" and not review.verification:
            yield self._say("not_verified" if review.draft else "no_draft")
        if review.draft and review.draft.state is not RunState.COMPLETED:
            yield self._say("draft_incomplete", state=review.draft.state)
        lines = []
        if review.verification and (verdict := review.verdict):
            lines.append(self._say("verdict", value=verdict.value, meaning=verdict))
            lines.append(self._level("level", review.verification))
        if review.draft:
            lines.append(self._level("draft_level", review.draft))
            lines.append(self._say("finding_count", count=len(review.entries)) + self._tallies())
        if self.run.block and (overall := standing.overall):
            verdict_and_level = {name: overall.get(name) for name in ("verdict", "level")}
            lines.append(self._say("overall", block=self.run.block, **verdict_and_level))
        elif self.run.block:
            lines.append(self._say("no_overall", block=self.run.block))
        lines.append(self._say("cases", count=standing.item_count, rule=standing.rule))
        lines += [
            self._say("partition", partition=partition, count=count)
            for partition, count in standing.partitions.items()
            if count and partition is not Partition.DELIVERED
        ]
        yield _bullets(lines)

    def _tallies(self) -> str:
        entries = self.review.entries
        counts = (Counter(e.finding.severity for e in entries), Counter(e.status for e in entries))
        return "".join(
            "\n  - " + ", ".join(f"{term.label.to(self.language)} {n}" for term, n in each.items())
            for each in counts
            if each
        )

    def _level(self, key: str, result: Result) -> str:
        grade = grade_of(result)
        return self._say(
            key, value=grade.value.value, meaning=grade.value, reason=escaped(grade.reason)
        )

    def _findings(self, status: Status) -> Iterator[str]:
        for entry in self.review.entries:
            if entry.status is status:
                yield from self._finding(entry)

    def _finding(self, entry: Entry) -> Iterator[str]:
        claim, finding = entry.claim, entry.finding
        yield "### " + self._say(
            "finding",
            id=escaped(claim.id),
            code=finding.code,
            value=finding.code.value,
            severity=finding.severity,
        )
        yield escaped(finding.description)
        if entry.caveat:
            yield self._say("caveat", caveat=entry.caveat)
        lines = list(self._grounds(claim))
        if claim.rests_on:
            lines.append(self._say("rests_on", facts=escaped(", ".join(claim.rests_on))))
        if claim.carried:
            lines.append(self._say("carried"))
        yield _bullets(lines)
        if entry.word:
            yield self._say("word", status=entry.status, reason=escaped(entry.reason))
            yield _bullets(line for line in self._grounds(entry.word) if line not in lines)

    def _grounds(self, claim: Claim) -> Iterator[str]:
        yield from map(self._quotation, claim.citations)
        for check in claim.commands:
            yield self._say(
                f"command_{'unrelated' if claim.is_unrelated(check) else check.state.value}",
                text=escaped(check.answer.text),
                claim=check.claim,
                answer=check.answer.reason or check.answer.status,
            )

    def _quotation(self, citation: Citation) -> str:
        source, ref = citation.source, escaped(citation.ref)
        if citation.item in self.items.index:
            case = self.items[self.items.index[citation.item]].fields
            ref = f"{escaped(' / '.join([*case.get('path', ()), case.get('title', '')]))} · {ref}"
        if citation.kind == "location":
            lead = self._say("location", ref=ref)
        elif citation.in_target or source is None:
            lead = self._say("evidence", ref=ref)
        else:
            lead = self._say(
                "source_evidence",
                name=escaped(source.title or source.name),
                role=source.role,
                origin=source.origin,
                ref=ref,
            )
        return f"{lead}\n  > {marked(citation)}"

    def _suggestions(self) -> Iterator[str]:
        yield _bullets(
            self._say(
                "suggestion",
                case=escaped(each.case),
                why=escaped(each.why),
                expected=escaped(each.expected),
            )
            for each in self.review.suggestions
        )

    def _facts(self) -> Iterator[str]:
        by_code: dict[str, list[Fact]] = {}
        for fact in self.standing.facts:
            if fact.cross_item:
                yield escaped(fact.message.to(self.language))
            elif fact.code != PackCode.COMMANDS_VALID:
                by_code.setdefault(fact.code, []).append(fact)
        if all(fact.state is not State.VIOLATED for fact in self.standing.facts):
            yield self._say("no_faults")
        for code, facts in by_code.items():
            yield "### " + self._say(
                "code", label=CODE_LABELS.get(code, ""), code=code, count=len(facts)
            )
            yield _bullets(
                f"{escaped(fact.message.to(self.language))} {escaped(fact.ref or '')}"
                for fact in facts
            )

    def _checks(self) -> Iterator[str]:
        for claim in claims_in(self.review.verification, "checks"):
            yield escaped(Probe.model_validate(claim.value).description)
            yield _bullets(self._grounds(claim))

    def _gaps(self) -> Iterator[str]:
        yield _bullets(
            self._say("gap", group=escaped(gap.group), reason=escaped(gap.reason.to(self.language)))
            for gap in self.standing.gaps
        )

    def _record(self) -> Iterator[str]:
        run, standing = self.run, self.standing
        lines = [
            self._say("run", run=standing.run, state=standing.state, version=standing.pack_version)
        ]
        for key, result in (("drafter", self.review.draft), ("verifier", self.review.verification)):
            for author in result.authors if result else ():
                declared = {name: escaped(value or "?") for name, value in author}
                lines.append(self._say(key, **declared))
        if run.build:
            lines.append(self._say("build", product=escaped(run.product), build=escaped(run.build)))
        sources = {each.ref: each for each in (run.target, *run.sources) if each}
        lines += [
            self._say(
                "source",
                name=escaped(source.name or source.title),
                role=source.role,
                origin=source.origin,
                ref=escaped(source.ref),
            )
            for source in sources.values()
        ]
        yield _bullets(lines)
        if self.review.draft:
            yield self._say("declared")
        if any(each.origin is Origin.UPLOAD and each != run.target for each in run.sources):
            yield self._say("uploads")
        if not standing.sandboxed:
            yield self._say("no_sandbox")
