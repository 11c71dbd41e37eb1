"""All that a report is drawn from: the target, the pack's layout, and the claims behind it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from circle_hub_contracts import (
    Annotation,
    Citation,
    Claim,
    Document,
    Fact,
    FindingStatus,
    Items,
    Language,
    Partition,
    RecoverableError,
    Reference,
    Report,
    Severity,
    Standing,
    State,
    Text,
    TrackedFinding,
    cached_property,
)
from circle_hub_plugins.parsers import Original, media_type_of

from ..checks import partitions
from ..findings import open_by_severity
from ..packs import Packs
from ..records import ShapeStore, Store
from ..references import Citable, DocumentHandle
from ..runs import FindingLists, Run, Runs, Verifications
from ..wiring import wired
from .layout import Layouts, extensions_named, reading_of_target
from .target_map import TargetMap, chart_of

_GRAVEST_FIRST = list(Severity)


@dataclass(frozen=True, slots=True)
class SupportingClaim:
    """A claim behind an annotation."""

    claim: Claim
    task: Text


@dataclass(frozen=True, slots=True)
class Note:
    """An annotation, at its place in the target."""

    annotation: Annotation
    position: int | None
    """None where it is about the target as a whole."""
    node: int
    grounds: tuple[SupportingClaim, ...]
    fact: str | None
    """The id of the violated fact that it shows."""
    finding: TrackedFinding | None = None

    @property
    def severity(self) -> Severity:
        return self.annotation.severity

    @property
    def rank(self) -> int:
        """The severity as a number, with 0 for the most severe."""
        return _GRAVEST_FIRST.index(self.severity)

    @property
    def is_fault(self) -> bool:
        return self.severity is not Severity.INFO or self.fact is not None

    @property
    def is_counted(self) -> bool:
        """Leads, and refuted or dismissed findings, are shown but not counted."""
        return self.finding is None or self.finding.is_open_fault

    @property
    def evidence(self) -> list[Citation]:
        cited = (each for ground in self.grounds for each in ground.claim.citations)
        return list({(c.ref, c.quote): c for c in cited if c.kind == "evidence"}.values())


@dataclass(frozen=True)
class ReportData:
    task: str
    name: str
    """The target's file name, or else the run's title."""
    language: Language
    standing: Standing
    reading: str | None
    """How the target was read, and what that left out."""
    extensions: tuple[str, ...]
    """One sentence about each extension."""
    failed_extensions: Mapping[str, str]
    """Why each one that failed did so, by its name."""
    report: Report
    labels: Mapping[str, Text]
    """The pack's labels for its codes and values."""
    document: Document | None
    chart: TargetMap
    items: Items
    """All the target's items, including those outside the run's block."""
    partitions: Mapping[int, Partition]
    """The partition of each of the run's own items, by its index in `items`."""
    notes: tuple[Note, ...]
    """The most severe first."""
    folder: str = ""
    """For a folder target, the prefix that makes a file's name a path in the repository."""
    original: Callable[[], Original] | None = None
    """Gives the target's own file."""

    @cached_property
    def notes_on(self) -> dict[int, list[Note]]:
        found: dict[int, list[Note]] = {}
        for note in self.notes:
            found.setdefault(note.node, []).append(note)
        return found

    @cached_property
    def notes_under(self) -> dict[int, list[Note]]:
        """By node, the notes on it and below it. The key -1 has all notes."""
        found: dict[int, list[Note]] = {}
        for note in self.notes:
            for node in (-1, *self.chart.outline.ancestors(note.node), note.node):
                found.setdefault(node, []).append(note)
        return found

    @cached_property
    def open_findings(self) -> dict[Severity, int]:
        return open_by_severity(self.standing.findings)

    def lines_of(self, item: str | None) -> Iterator[tuple[int, str]]:
        """An item's nodes and their notes, each with its depth below the first."""
        if item not in self.items.index:
            return
        at, outline = self.items.index[item], self.chart.outline
        first, last = map(self.chart.node_at, (self.items.firsts[at], self.items.lasts[at]))
        for node in range(first, last + 1):
            depth = max(outline.depths[node] - outline.depths[first], 0)
            yield depth, outline.texts[node]
            if note := outline.notes.get(node):
                yield depth + 1, note

    def with_leads_as_faults(self) -> "ReportData":
        def as_fault(note: Note) -> Note:
            found = note.finding
            if not (found and found.is_open and found.is_lead):
                return note
            annotation = note.annotation.model_copy(update={"severity": found.severity})
            return replace(note, annotation=annotation, fact=found.fact)

        return replace(self, notes=tuple(map(as_fault, self.notes)))

    def file_and_line(self, note: Note) -> tuple[str, int | None]:
        """A note's file and line. The file is empty for the target itself; the line may be None."""
        annotation, document, position = note.annotation, self.document, note.position
        if annotation.file:
            return annotation.file, annotation.line
        file = file_of(annotation.ref) if self.is_folder else ""
        if document and position is not None and file in document.members:
            document, position = document.members[file], position - document.offsets[file]
        if document is None or position is None:
            return file, None
        return file, document.line_at(position)

    @property
    def is_folder(self) -> bool:
        return bool(self.document and self.document.members)

    def quoted(self, citation: Citation) -> str:
        """A quotation and its location, as one line of plain text."""
        source = None if citation.in_target else citation.source
        named = (
            (source.title or source.name, source.origin.label.to(self.language)) if source else ()
        )
        where = ", ".join(filter(None, (*named, citation.ref.partition("#")[2])))
        return f"{'∅ ' * citation.absent}“{citation.quote}” ({where})"

    def in_full(self, note: Note) -> str:
        return "\n".join((note.annotation.text, *map(self.quoted, note.evidence)))


@wired
class ReportGatherer:
    store: Store
    shapes: ShapeStore
    packs: Packs
    runs: Runs
    verifications: Verifications
    finding_lists: FindingLists
    layouts: Layouts

    def report_data_of(self, run: Run, language: Language) -> ReportData:
        """Cached until something in the report changes, since a page asks for it at every click."""
        verifications, pack = self.verifications.of(run), self.packs.named(run.inputs.pack.name)
        later = verifications.standing
        shown = (
            run.state,
            self.finding_lists.version(run),
            self.verifications.overall(later or run),
        )

        def make() -> tuple[ReportData, int]:
            extensions = filter(None, (self.packs.named(e.name) for e in run.inputs.extensions))
            labels = {rule.code: rule.title for each in extensions for rule in each.manifest.rules}
            labels |= pack.manifest.codes | pack.manifest.labels if pack else {}
            made = self._gathered(run, language, labels)
            return made, 100 * len(made.chart.outline) + 2_000 * len(made.notes)

        key = f"report-data/{run.id}/{language}/{pack and pack.digest}/{shown}"
        return self.shapes.derived(key, make)

    def ground_of(self, claim: Claim) -> SupportingClaim:
        name = self.runs.recorded_inputs(claim.run).task
        task = self.packs.tasks().get(name)
        return SupportingClaim(claim, task.title if task else Text.plain(name))

    def _gathered(self, run: Run, language: Language, labels: Mapping[str, Text]) -> ReportData:
        now, laid_out, citable = (
            self.layouts.standing(run, self.verifications.of(run)),
            self.layouts.report(run, language),
            run.citable(),
        )
        document = citable.target.open().document if citable.target else None
        name = citable.target.name if citable.target else run.inputs.title
        items = run.projection.items
        chart = chart_of(name, document, items)
        placed = partitions(
            run.task.requirements,
            run.items,
            self.runs.assessment(run, run.revision),
            run.revision.rounds_left,
        )
        offset = items.index[run.items.ids[0]] if run.inputs.block and placed else 0
        grounds = self._grounds(now)
        findings = {
            name: each
            for each in now.findings
            for name in (each.key, each.fact, each.claim and f"{each.claim.run}/{each.claim.id}")
        }
        notes = []
        for annotation, fact in _with_faults(run, laid_out, language, labels):
            position = _position(citable, annotation.ref)
            node = chart.files.get(file_of(annotation.ref), 0)
            if position is not None:
                node = chart.node_at(position)
            cited = tuple(grounds[each] for each in annotation.claims if each in grounds)
            names = (annotation.finding, fact, *annotation.claims)
            finding = next((findings[name] for name in names if name and name in findings), None)
            if finding and finding.status is FindingStatus.DISMISSED:
                annotation = annotation.model_copy(update={"severity": Severity.INFO})
            notes.append(Note(annotation, position, node, cited, fact, finding))
        notes.sort(key=lambda note: note.rank)
        return ReportData(
            task=run.inputs.task,
            name=name,
            language=language,
            standing=now,
            reading=reading_of_target(run, language),
            extensions=extensions_named(run, language),
            failed_extensions={
                each.name: each.failure.to(language)
                for each in run.inputs.extensions
                if each.failure
            },
            report=laid_out,
            labels=labels,
            document=document,
            chart=chart,
            items=items,
            partitions=dict(enumerate(placed, offset)),
            notes=tuple(notes),
            original=partial(self._original, citable.target) if citable.target else None,
        )

    def _original(self, target: DocumentHandle) -> Original:
        data, limits = self.store.objects.get(target.digest), self.store.settings.limit
        return Original(data, target.name, media_type_of(target.name), limits)

    def _grounds(self, now: Standing) -> dict[str, SupportingClaim]:
        titles = {name: task.title for name, task in self.packs.tasks().items()}
        results = filter(None, (now.earlier, now.own, now.later))
        claims = [(claim, result.task) for result in results for claim in result.claims]
        # A finding of an earlier round has its claims with it.
        kept = (claim for each in now.findings for claim in (each.claim, each.word) if claim)
        claims += ((claim, self.runs.recorded_inputs(claim.run).task) for claim in kept)
        return {
            f"{claim.run}/{claim.id}": SupportingClaim(claim, titles.get(task, Text.plain(task)))
            for claim, task in claims
        }


def _with_faults(
    run: Run, laid_out: Report, language: Language, labels: Mapping[str, Text]
) -> Iterator[tuple[Annotation, str | None]]:
    """Each annotation with its fact's id, then the faults that the pack did not annotate."""
    faults: dict[tuple[str, str], list[Fact]] = {}
    for fact in run.subject_facts:
        if fact.state is State.VIOLATED:
            ref = fact.ref or run.item_ref(fact.item) or ""
            faults.setdefault((fact.code, ref), []).append(fact)
    for annotation in laid_out.annotations:
        is_claim = annotation.claims and not annotation.finding
        shown = None if is_claim else faults.get((annotation.code, annotation.ref))
        yield annotation, shown.pop(0).id if shown else None
    for (code, ref), facts in faults.items():
        label = labels.get(code, Text.plain(code)).to(language)
        for fact in facts:
            text = fact.message.to(language)
            drawn = Annotation(
                ref=ref, label=label, severity=fact.severity or Severity.MINOR, text=text, code=code
            )
            yield drawn, fact.id


def file_of(ref: str) -> str:
    """The file of a folder that a reference names, or else nothing."""
    with suppress(RecoverableError):
        return dict(Reference.parse(ref).selectors).get("entry", "") if "#entry=" in ref else ""
    return ""


def _position(citable: Citable, ref: str) -> int | None:
    try:
        place = citable.place(ref)
    except RecoverableError:
        return None
    is_inside = citable.in_target(place) and place.ref != place.handle.ref
    return place.offset + place.first if is_inside else None
