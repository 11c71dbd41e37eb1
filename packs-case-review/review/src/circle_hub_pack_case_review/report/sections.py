"""The report's sections, as Markdown."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from circle_hub_contracts import (
    Citation,
    Claim,
    FindingEventKind,
    Items,
    Language,
    Origin,
    Partition,
    Result,
    RunContext,
    RunState,
    Section,
    Standing,
)
from circle_hub_plugins import escaped, marked

from ..results import Probe
from ..vocabulary import CODE_LABELS, PackCode
from ..wording import MESSAGES
from .matrix import matrix_section
from .review import Entry, Review, Status, claims_in, grade_of, place_of

_SHOWN_ELSEWHERE = (
    FindingEventKind.VERIFIED,
    FindingEventKind.PARTIALLY_CORRECT,
    FindingEventKind.REFUTED,
)

_NOT_AMONG_THE_FACTS = (PackCode.COMMANDS_VALID, PackCode.UNTOUCHED, PackCode.REQUIREMENT_CASES)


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
        """The sections that are not empty."""
        closed = (Status.FIXED, Status.UNCHECKED, Status.DISMISSED, Status.REFUTED)
        parts = {
            "conclusion": self._conclusion(),
            **{status.value: self._findings(status) for status in Status if status not in closed},
            "suggestions": self._suggestions(),
            "facts": self._facts(),
            "leads": self._leads(),
            "matrix": matrix_section(self.standing.facts, self.language),
            "untouched": self._untouched(),
            **{status.value: self._findings(status) for status in closed},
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
            lines.append(self._tallies())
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
        entries = [each for each in self.review.entries if each.finding.is_open_fault]
        counts = (
            Counter(each.finding.severity for each in entries),
            Counter(each.status for each in entries if each.finding.by == "model"),
        )
        return self._say("finding_count", count=len(entries)) + "".join(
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
        entries = [each for each in self.review.entries if each.status is status]
        for entry in entries:
            if entry.finding.by == "model" or (entry.finding.claim and entry.finding.is_open_fault):
                yield from self._finding(entry)
        closed = (e for e in entries if e.finding.by == "code" and not e.finding.is_open)
        yield _bullets(map(self._fault, closed))

    def _finding(self, entry: Entry) -> Iterator[str]:
        finding, claim = entry.finding, entry.finding.claim
        assert claim is not None
        title = self._say(
            "finding",
            id=escaped(claim.id),
            code=entry.code,
            value=finding.code,
            severity=finding.severity,
        )
        yield "### " + " · ".join(filter(None, (title, escaped(entry.case(self.language)))))
        yield from map(escaped, entry.texts(self.language))
        if entry.caveat:
            yield self._say("caveat", caveat=entry.caveat)
        lines = list(self._grounds(claim))
        yield _bullets([*lines, *entry.marks(self.language), self._say("key", key=finding.key)])
        if finding.word:
            verdict = Status(finding.verdict or "verified")
            yield self._say("word", status=verdict, reason=escaped(entry.reason))
            yield _bullets(line for line in self._grounds(finding.word) if line not in lines)
        yield _bullets([*self._events(entry), *(self._grounds(finding.fix) if finding.fix else ())])

    def _events(self, entry: Entry) -> Iterator[str]:
        for each in entry.finding.history:
            if each.text and each.event not in _SHOWN_ELSEWHERE:
                by = escaped(each.user or each.model or "?")
                yield self._say("event", event=each.event, by=by, text=escaped(each.text))

    def _fault(self, entry: Entry) -> str:
        """One line for what code found."""
        finding = entry.finding
        where = escaped(entry.case(self.language) or place_of(finding.ref))
        marks = [self._say("not_rechecked")] if finding.is_open and finding.needs_recheck else []
        said = " ".join((escaped(finding.text.to(self.language)), *marks, *self._events(entry)))
        return f"{where}: {said} (`{finding.key}`)" if where else f"{said} (`{finding.key}`)"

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
        source, ref = citation.source, escaped(self._place(citation.item, citation.ref))
        if citation.absent and source:
            lead = self._say("absent", name=escaped(source.title or source.name), role=source.role)
        elif citation.kind == "location":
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

    def _place(self, item: str | None, ref: str | None) -> str:
        """A case by its module, id and title; any other place by its lines, row or node."""
        if item not in self.items.index:
            return place_of(ref)
        case = self.items[self.items.index[item]].fields
        name = " ".join(filter(None, (case.get("autoid"), case.get("title"))))
        return " / ".join([*case.get("path", ()), name])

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
        """The open faults, grouped by code, and then the other facts."""
        listed = {each.finding.fact for each in self.review.entries}
        faults = [
            e for e in self.review.entries if e.finding.by == "code" and e.finding.is_open_fault
        ]
        by_code: dict[str, list[str]] = {}
        for entry in faults:
            by_code.setdefault(entry.finding.code, []).append(self._fault(entry))
        for fact in self.standing.facts:
            message = escaped(fact.message.to(self.language))
            if fact.cross_item:
                yield message
            elif fact.id not in listed and fact.code not in _NOT_AMONG_THE_FACTS:
                where = escaped(self._place(fact.item, fact.ref))
                by_code.setdefault(fact.code, []).append(
                    f"{where}: {message}" if where else message
                )
        if not faults:
            yield self._say("no_faults")
        yield from self._by_code(by_code)

    def _leads(self) -> Iterator[str]:
        by_code: dict[str, list[str]] = {}
        for entry in self.review.entries:
            if entry.finding.is_open and entry.finding.is_lead:
                by_code.setdefault(entry.finding.code, []).append(self._fault(entry))
        if by_code:
            yield self._say("leads")
        yield from self._by_code(by_code)

    def _by_code(self, by_code: dict[str, list[str]]) -> Iterator[str]:
        for code, lines in by_code.items():
            own = self._say("house_rule") if code.startswith("house.") else ""
            yield "### " + self._say(
                "code", label=CODE_LABELS.get(code, own), code=code, count=len(lines)
            )
            yield _bullets(lines)

    def _untouched(self) -> Iterator[str]:
        for fact in self.standing.facts:
            if fact.code == PackCode.UNTOUCHED and isinstance(left := fact.data["commands"], list):
                yield self._say("untouched", count=len(left), total=fact.data["total"])
                yield _bullets(escaped(str(each)) for each in left)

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
        is_declared = False
        for key, result in (("drafter", self.review.draft), ("verifier", self.review.verification)):
            for author in result.authors if result else ():
                named = {
                    name: escaped(getattr(author, name) or "?")
                    for name in ("user", "session", "model")
                }
                lines.append(self._say(f"{key}_chosen" if author.chosen else key, **named))
                is_declared |= not author.chosen
        if run.build:
            lines.append(self._say("build", product=escaped(run.product), build=escaped(run.build)))
        sources = {each.ref: each for each in (run.target, *run.sources) if each}
        lines += [
            self._say(
                "source",
                name=escaped(source.name or source.title),
                role=source.role,
                origin=source.origin,
                ref=source.ref.partition(":")[2],
            )
            for source in sources.values()
        ]
        yield _bullets(lines)
        if is_declared:
            yield self._say("declared")
        if any(each.origin is Origin.UPLOAD and each != run.target for each in run.sources):
            yield self._say("uploads")
        if not standing.sandboxed:
            yield self._say("no_sandbox")
