"""The views of a run, each a list of nodes of which one page is made at a time."""

from collections.abc import Iterator

from circle_hub_contracts import (
    Attribution,
    Citation,
    Claim,
    Fact,
    JsonObject,
    Language,
    Origin,
    Scheme,
    Scope,
    State,
    Term,
    Tier,
    at_place,
    short_ref,
)
from circle_hub_plugins import escaped

from ..checks import BY_LETTER, Assessment, partitions
from ..execution import Sending, sendings
from ..findings import finding_json
from ..records import Store
from ..reports import Layouts
from ..runs import FindingLists, Run, Runs, item_range
from ..wiring import wired
from ..wording import MESSAGES, problem_json
from .paging import KeptNode
from .target_views import REMARKS, Nodes, fact_nodes, item_nodes


class View(Term):
    ITEMS = "items", "待判断的条目", "the items to judge"
    ALL_ITEMS = "all_items", "全部条目", "all items, also those reused or already read"
    FACTS = "facts", "代码发现", "what code found"
    FINDINGS = "findings", "发现", "what code and models found, from round to round"
    SOURCES = "sources", "来源", "the bound sources"
    CLAIMS = "claims", "判断", "the judgments handed over or carried, then the run's own"
    STATES = "states", "状态", "each item's partition and states"
    VIOLATIONS = "violations", "错误与违反", "the latest submission's errors and violations"
    REPORT = "report", "报告", "the report, a section a node"
    BLOCKS = "blocks", "分块", "the target's blocks"
    PROJECTION = "projection", "读取方式", "what was ignored, inferred or left outside"
    CROSS_ITEM = "cross_item", "跨条目", "the facts and judgments across items"
    PROGRESS = "progress", "执行进度", "each line that an execution has sent so far, with its reply"


@wired
class Views:
    store: Store
    runs: Runs
    finding_lists: FindingLists
    layouts: Layouts

    def view_of(self, run: Run, view: View, language: Language, *, goes_on: bool = False) -> Nodes:
        """A view's nodes. `goes_on` is true when the reader has already had the first page."""

        def on_target(node: JsonObject) -> JsonObject:
            item = node.get("item")
            return {"ref": run.item_ref(item if isinstance(item, str) else None)} | node

        match view:
            case View.ITEMS | View.ALL_ITEMS:
                return item_nodes(run, everything=view is View.ALL_ITEMS)
            case View.FACTS:
                return fact_nodes(run, language)
            case View.FINDINGS:
                findings = self.finding_lists.of(run).shown
                return Nodes.of(findings, lambda each: finding_json(each, language))
            case View.SOURCES:
                return Nodes.of(sources(run), dict)
            case View.CLAIMS:
                return self._claims(run)
            case View.STATES:
                return self._states(run)
            case View.VIOLATIONS:
                return Nodes.of(self._violations(run, language), on_target)
            case View.REPORT:
                return self._report(run, language, goes_on)
            case View.BLOCKS:
                return Nodes.of(blocks(run), on_target)
            case View.PROJECTION:
                whole = run.projection
                remarks = [(kind, each) for kind in REMARKS for each in getattr(whole, kind)]
                return Nodes.of(remarks, lambda pair: pair[1].model_dump() | {"kind": pair[0]})
            case View.CROSS_ITEM:
                return Nodes.of(cross_item(self.runs.assessment(run, run.revision)), on_target)
            case View.PROGRESS:
                return Nodes.of(sendings(self.store, run.id), lambda s: on_target(_sending(s)))

    def _report(self, run: Run, language: Language, goes_on: bool) -> Nodes:
        """The report view. It is built for the first page, and cached for the later ones."""
        made_from = (language, run.state, self.finding_lists.version(run))
        fresh = None if goes_on else self._sections(run, language)

        def keep() -> tuple[list[KeptNode], int]:
            sections = fresh or self._sections(run, language)
            return sections, sum(3 * len(each.text) for each in sections)

        kept = self.runs.shapes.derived(f"report/{made_from}", keep)
        if fresh:
            kept[:] = fresh
        return Nodes.of(tuple(kept), lambda node: node)

    def _sections(self, run: Run, language: Language) -> list[KeptNode]:
        """Each section's title and its Markdown; joined, they are the report."""
        laid_out = self.layouts.report(run, language)
        sections = [(s.title, f"## {s.title}\n\n{s.text.strip()}\n") for s in laid_out.sections]
        title, first = sections[0] if sections else (laid_out.title, "")
        sections[:1] = [(title, f"# {escaped(laid_out.title)}\n\n{first}")]
        return [KeptNode(ref=run.item_ref(None), title=name, text=text) for name, text in sections]

    def _claims(self, run: Run) -> Nodes:
        """The run's claims. A result includes the carried claims, but a checkpoint does not."""
        own = run.revision.commentary or run.revision.checkpoint or run.revision.result
        kept = self.runs.accepted(run, own)
        claims = kept.claims if kept else ()
        carried = () if any(claim.carried for claim in claims) else run.inherited.claims
        groups = ((run.handed_claims, run.inputs.handed_over), (carried, None), (claims, own))
        placed = [(claim, record, at) for group, record in groups for at, claim in enumerate(group)]
        return Nodes.of(placed, lambda each: claim_node(run, *each))

    def _states(self, run: Run) -> Nodes:
        assessment, requirements = self.runs.assessment(run, run.revision), run.task.requirements
        placed = partitions(requirements, run.items, assessment, run.revision.rounds_left)
        rows = {
            each.id: assessment.states[each.id] for each in requirements if each.scope is Scope.ITEM
        }

        def node(index: int) -> JsonObject:
            item = run.items.ids[index]
            return {
                "ref": run.item_ref(item),
                "item": item,
                "partition": placed[index].value,
                "requirements": {name: BY_LETTER[row[index]].value for name, row in rows.items()},
            }

        return Nodes(len(placed), node)

    def _violations(self, run: Run, language: Language) -> list[JsonObject]:
        errors = [problem_json(each, language) for each in self.runs.errors(run, run.revision)]
        if run.revision.number == 0:
            return []
        return [*errors, *violations(run, self.runs.assessment(run, run.revision), language)]


def blocks(run: Run) -> list[JsonObject]:
    whole = run.projection
    return [
        {"block": b.id, "title": b.title, "item_count": len(range(*item_range(whole.items, b)))}
        for b in whole.blocks
    ]


def sources(run: Run) -> list[JsonObject]:
    """The run's sources, with the build's many documents last."""
    ordered = sorted(run.sources.values(), key=lambda each: each.origin is Origin.KNOWLEDGE)
    shown = {"ref", "title", "role", "group", "origin"}
    return [each.model_dump(mode="json", include=shown) for each in ordered]


def violations(run: Run, assessment: Assessment, language: Language) -> Iterator[JsonObject]:
    """The submission's violations, then the target's, which are its violated facts."""
    tiers = {each.id: each.tier.value for each in run.task.requirements}
    for violation in assessment.violations:
        yield problem_json(violation.problem, language) | {
            "requirement": violation.requirement,
            "tier": tiers[violation.requirement],
            "attributed_to": Attribution.SUBMISSION.value,
            "item": violation.item,
        }
    for fact in subject_faults(run, assessment):
        yield {
            "code": fact.code,
            "message": fact.message.to(language),
            "fix": (fact.fix or MESSAGES.text("fix_by_author")).to(language),
            "at": None,
            "requirement": fact.requirement,
            "tier": tiers.get(fact.requirement or "", Tier.ADVISORY.value),
            "attributed_to": Attribution.SUBJECT.value,
            "item": fact.item,
        }


def cross_item(assessment: Assessment) -> list[JsonObject]:
    return [each.model_dump(mode="json") for each in assessment.cross_item]


def subject_faults(run: Run, assessment: Assessment) -> list[Fact]:
    return [f for f in (*run.subject_facts, *assessment.facts) if f.state is State.VIOLATED]


def claim_node(run: Run, claim: Claim, record: str | None, number: int) -> JsonObject:
    location = claim.location
    stored = record and at_place(short_ref(Scheme.RECORD, record), f"ptr=/claims/{number}")
    quotations = [_in_context(run, each) for each in claim.citations]
    commands: list[JsonObject] = [
        {"text": c.answer.text, "state": c.state.value, "reason": c.answer.reason}
        | ({"unrelated": True} if claim.is_unrelated(c) else {})
        for c in claim.commands
    ]
    return {
        "id": claim.id,
        "ref": stored or (location.ref if location else None),
        "run": claim.run,
        "requirement": claim.requirement,
        "field": claim.field,
        "item": claim.item,
        "author": {"session": claim.author.session, "model": claim.author.model},
        "value": claim.value,
        **({"quotations": [*quotations]} if quotations else {}),
        **({"catalog": [*commands]} if commands else {}),
    }


def _in_context(run: Run, citation: Citation) -> JsonObject:
    """A citation with its context. If the viewer may not read the source, only the quotation."""
    source = citation.source
    if citation.absent:
        return {
            "ref": citation.ref,
            "role": source.role.value if source else None,
            "absent": citation.quote,
        }
    is_readable = source is not None and source.ref in run.sources
    around = (citation.before, citation.after) if is_readable else ("", "")
    return {
        "ref": citation.ref,
        "role": source.role.value if source else None,
        "context": (citation.exact or citation.quote).join(around),
    }


def _sending(sending: Sending) -> JsonObject:
    intent, effect = sending.intent, sending.effect
    return {
        **intent.model_dump(include={"item", "attempt", "number"}),
        "command": intent.text,
        "at": sending.at,
        **effect.model_dump(mode="json", include={"state", "reason"}, exclude_none=True),
        **({"text": effect.output.text} if effect.output else {}),
    }
