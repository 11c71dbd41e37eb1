"""The wiring: which part is given which. A part is made when it is first needed.

Entry points call the parts through a `Hub`. No part is given the `Hub` itself. The outer parts are
named with their package, so that a command imports only those that it uses.
"""

from __future__ import annotations

import logging
from contextlib import closing
from copy import copy
from pathlib import Path
from typing import Self

import circle_hub.admin
import circle_hub.builtin
import circle_hub.connectors
import circle_hub.devices
import circle_hub.documents
import circle_hub.execution
import circle_hub.findings
import circle_hub.history
import circle_hub.knowledge
import circle_hub.operations
import circle_hub.reports
import circle_hub.runs
import circle_hub.tools
from circle_hub_contracts import HubError, JsonObject, Language, Task, cached_property

from . import proof
from .access import Audit, Caller, Offers, Tokens
from .documents import Documents
from .evidence import Binder, Footprints, Originals, PackQueries, Trackers
from .packs import Packs
from .records import OPERATOR, Accounts, Clock, ShapeStore, Store, system_clock
from .runs import (
    Driver,
    FindingLists,
    Grants,
    InputsBuilder,
    PackCalls,
    RequestResolver,
    Reuse,
    Revisions,
    Rounds,
    RunIndex,
    Runs,
    Starter,
    TargetReader,
    Verifications,
    update_indexes,
)
from .settings import Settings
from .wiring import later
from .wording import MESSAGES

log = logging.getLogger(__name__)


class Hub:
    def __init__(
        self, settings: Settings, clock: Clock = system_clock, packs: Packs | None = None
    ) -> None:
        self.settings, self.limits = settings, settings.limit
        # Created first, because it refuses a data directory that workers could read.
        self.packs = packs or Packs(settings)
        self.store = store = Store(settings, clock)
        try:
            update_indexes(store)
        except HubError:  # The Hub must still open, so that `verify` can name the damage.
            log.exception("The indexes could not be brought up to date")
        self.packs.share_through(store)
        self.shapes, self.accounts = ShapeStore(store), Accounts(store)
        self.documents = Documents(store, self.packs)
        if store.bucket:
            proof.require_shared_keys(store, self.connectors.vault)
        if settings.otlp_url:
            from .telemetry import export_to

            export_to(settings.otlp_url)
        self.background = circle_hub.execution.Background()
        self._made_at_once = dict(vars(self))

    def local_caller(self, name: str | None = None, language: Language | None = None) -> Caller:
        """With access to the data directory, a person may act as any enabled user."""
        user = self.accounts.named(name or OPERATOR)
        if user.disabled:
            raise MESSAGES.error("user_disabled", name=user.name)
        return Caller(user, language or self.settings.lang)

    def with_stand_ins(
        self, knowledge: circle_hub.knowledge.Knowledge, lab: circle_hub.devices.Lab
    ) -> Self:
        """The same storage with another product and other beds, for playing a pack's examples."""
        other = copy(self)
        other.__dict__ = self._made_at_once | {"connectors": self.connectors}
        other.knowledge, other.lab = knowledge, lab
        return other

    def close(self) -> None:
        self.background.finish()
        if "connectors" in vars(self):
            self.connectors.close()
        self.packs.close()
        self.store.close()

    def driver_for(self, name: str, task: Task) -> Driver:
        if task.on_bed:
            return self.executions
        if name == circle_hub.builtin.PLACE_TASK:
            return self.placing
        return self.referrals if name == circle_hub.builtin.REFERRAL_TASK else Driver()

    @cached_property
    def search(self) -> circle_hub.documents.Search:
        return circle_hub.documents.Search(self.store)

    @cached_property
    def connectors(self) -> circle_hub.connectors.Connectors:
        return circle_hub.connectors.Connectors(self.store, self.packs)

    @cached_property
    def knowledge(self) -> circle_hub.knowledge.Knowledge:
        return circle_hub.knowledge.Knowledge(self.store, self.packs, self.documents, self.settings)

    @cached_property
    def lab(self) -> circle_hub.devices.Lab:
        return circle_hub.devices.Lab(
            self.store, self.accounts, self.packs, self.knowledge, self.connectors
        )

    @cached_property
    def jobs(self) -> dict[str, circle_hub.admin.Job]:
        """The jobs that can be scheduled. Those with a `default` time are on by default."""
        return {
            circle_hub.admin.SYNC_JOB: circle_hub.admin.Job(
                self.syncing.scheduled, default="0 18 * * *"
            ),
            "seal": circle_hub.admin.Job(lambda *_: proof.seal(self.store), default="10m"),
            "backup": circle_hub.admin.Job(
                lambda caller, _: self.backups.back_up_in_folder(caller), default="off"
            ),
            "prune-logs": circle_hub.admin.Job(
                lambda *_: circle_hub.tools.prune_log_files(self.store), default="1d"
            ),
            "conclude-executions": circle_hub.admin.Job(
                lambda caller, _: self.conclusions.conclude_abandoned(caller), default="1m"
            ),
            circle_hub.admin.RUN_JOB: circle_hub.admin.Job(self.computed_runs.scheduled),
        }

    @cached_property
    def offers(self) -> Offers:
        return Offers(
            self.accounts, self.packs, lambda reads: circle_hub.builtin.built_in_packs(reads)
        )

    @cached_property
    def queries(self) -> PackQueries:
        return PackQueries(
            self.shapes,
            self.accounts,
            later(lambda: self.knowledge),
            self.offers,
            self.trackers,
            lambda *asked: circle_hub.execution.refusals(self.lab, *asked),
        )

    @cached_property
    def audit(self) -> Audit:
        return Audit(self.store)

    @cached_property
    def originals(self) -> Originals:
        return Originals(
            self.store,
            self.documents,
            later(lambda: self.knowledge),
            later(lambda: self.connectors),
            self.offers,
        )

    @cached_property
    def trackers(self) -> Trackers:
        return Trackers(later(lambda: self.connectors))

    @cached_property
    def binder(self) -> Binder:
        return Binder(
            self.packs, self.documents, later(lambda: self.knowledge), self.originals, self.trackers
        )

    @cached_property
    def footprints(self) -> Footprints:
        return Footprints(self.store, later(lambda: self.knowledge), self.originals)

    @cached_property
    def rulings(self) -> circle_hub.findings.Rulings:
        return circle_hub.findings.Rulings(self.store, self.offers)

    @cached_property
    def index(self) -> RunIndex:
        return RunIndex(self.store)

    @cached_property
    def runs(self) -> Runs:
        return Runs(
            self.store,
            self.shapes,
            self.accounts,
            self.documents,
            self.offers,
            self.originals,
            self.binder,
            self.index,
        )

    @cached_property
    def revisions(self) -> Revisions:
        return Revisions(self.store, self.shapes)

    @cached_property
    def verifications(self) -> Verifications:
        return Verifications(self.store, self.accounts, self.runs)

    @cached_property
    def grants(self) -> Grants:
        return Grants(self.store, self.accounts, self.runs)

    @cached_property
    def pack_calls(self) -> PackCalls:
        return PackCalls(
            self.shapes, self.packs, self.queries, self.runs, self.verifications, self.driver_for
        )

    @cached_property
    def resolver(self) -> RequestResolver:
        return RequestResolver(
            self.store,
            self.shapes,
            later(lambda: self.knowledge),
            self.offers,
            self.originals,
            self.runs,
        )

    @cached_property
    def reader(self) -> TargetReader:
        return TargetReader(self.store, self.packs, self.queries, self.documents)

    @cached_property
    def finding_lists(self) -> FindingLists:
        return FindingLists(self.store, self.shapes, self.packs, self.runs, self.verifications)

    @cached_property
    def decisions(self) -> circle_hub.runs.Decisions:
        return circle_hub.runs.Decisions(self.store, self.runs, self.finding_lists)

    @cached_property
    def rounds(self) -> Rounds:
        return Rounds(
            self.store,
            self.shapes,
            self.runs,
            self.verifications,
            self.finding_lists,
            self.pack_calls,
            self.reuse,
        )

    @cached_property
    def cases_gate(self) -> circle_hub.history.CasesGate:
        return circle_hub.history.CasesGate(
            self.store,
            self.offers,
            self.runs,
            self.verifications,
            self.finding_lists,
            self.reader,
            self.accounts,
            self.inputs,
            self.originals,
        )

    @cached_property
    def reuse(self) -> Reuse:
        return Reuse(self.runs, self.verifications, self.finding_lists, self.pack_calls)

    @cached_property
    def inputs(self) -> InputsBuilder:
        return InputsBuilder(
            self.shapes,
            self.documents,
            self.originals,
            self.binder,
            self.footprints,
            self.runs,
            self.grants,
            self.resolver,
            self.reader,
            self.reuse,
            self.rounds,
            self.driver_for,
        )

    @cached_property
    def starter(self) -> Starter:
        return Starter(
            self.store,
            self.offers,
            self.runs,
            self.revisions,
            self.pack_calls,
            self.inputs,
            self.driver_for,
        )

    @cached_property
    def submissions(self) -> circle_hub.runs.Submissions:
        return circle_hub.runs.Submissions(
            self.store,
            self.offers,
            self.rulings,
            self.runs,
            self.revisions,
            self.verifications,
            self.finding_lists,
            self.pack_calls,
            self.driver_for,
        )

    @cached_property
    def conclusions(self) -> circle_hub.execution.Conclusions:
        return circle_hub.execution.Conclusions(
            self.store,
            self.shapes,
            self.packs,
            self.documents,
            self.lab,
            self.footprints,
            self.runs,
            self.revisions,
            self.pack_calls,
        )

    @cached_property
    def executions(self) -> circle_hub.execution.Executions:
        return circle_hub.execution.Executions(
            self.store,
            self.shapes,
            self.knowledge,
            self.lab,
            self.runs,
            self.pack_calls,
            self.conclusions,
            self.background,
        )

    @cached_property
    def placing(self) -> circle_hub.builtin.PlacementTask:
        return circle_hub.builtin.PlacementTask(self.knowledge)

    @cached_property
    def gate(self) -> circle_hub.history.Gate:
        return circle_hub.history.Gate(
            self.store, self.packs, self.offers, self.runs, self.verifications, self.reader
        )

    @cached_property
    def tools(self) -> circle_hub.tools.Toolbox:
        return circle_hub.tools.Toolbox(
            self.store,
            self.runs,
            self.conclusions,
            self.remainders,
            self.next_calls,
            self.task_list,
            self.uploads,
            self.descriptions,
            self.node_reader,
            self.reference_resolver,
            self.receipts,
        )

    @cached_property
    def bed_list(self) -> circle_hub.execution.BedList:
        return circle_hub.execution.BedList(self.store, self.accounts, self.packs, self.lab)

    @cached_property
    def remainders(self) -> circle_hub.tools.Remainders:
        return circle_hub.tools.Remainders(self.store, self.runs)

    @cached_property
    def advice(self) -> circle_hub.tools.Advice:
        return circle_hub.tools.Advice(self.index, self.pack_calls, self.suggestions)

    @cached_property
    def next_calls(self) -> circle_hub.tools.NextCalls:
        return circle_hub.tools.NextCalls(self.runs)

    @cached_property
    def suggestions(self) -> circle_hub.tools.BuildSuggestions:
        return circle_hub.tools.BuildSuggestions(self.packs, self.knowledge, self.pack_calls)

    @cached_property
    def task_list(self) -> circle_hub.tools.TaskList:
        return circle_hub.tools.TaskList(
            self.packs, self.knowledge, self.offers, self.index, self.bed_list
        )

    @cached_property
    def uploads(self) -> circle_hub.tools.Uploads:
        return circle_hub.tools.Uploads(
            self.store, self.limits, self.accounts, self.originals, self.packs
        )

    @cached_property
    def descriptions(self) -> circle_hub.tools.RunDescriptions:
        return circle_hub.tools.RunDescriptions(
            self.runs,
            self.verifications,
            self.finding_lists,
            self.pack_calls,
            self.starter,
            self.node_reader,
            self.advice,
            self.next_calls,
            self.receipts,
        )

    @cached_property
    def node_reader(self) -> circle_hub.tools.NodeReader:
        return circle_hub.tools.NodeReader(
            self.search,
            self.knowledge,
            self.runs,
            self.executions,
            self.remainders,
            self.advice,
            self.next_calls,
            self.views,
            self.places,
        )

    @cached_property
    def reference_resolver(self) -> circle_hub.tools.ReferenceResolver:
        return circle_hub.tools.ReferenceResolver(
            self.limits,
            self.knowledge,
            self.offers,
            self.queries,
            self.runs,
            self.places,
            self.next_calls,
        )

    @cached_property
    def receipts(self) -> circle_hub.tools.Receipts:
        return circle_hub.tools.Receipts(
            self.runs, self.submissions, self.executions, self.addresses
        )

    @cached_property
    def views(self) -> circle_hub.tools.Views:
        return circle_hub.tools.Views(self.store, self.runs, self.finding_lists, self.layouts)

    @cached_property
    def places(self) -> circle_hub.tools.Places:
        return circle_hub.tools.Places(self.documents, self.knowledge, self.offers, self.originals)

    @cached_property
    def addresses(self) -> circle_hub.tools.Addresses:
        return circle_hub.tools.Addresses(self.store)

    @cached_property
    def history(self) -> circle_hub.history.RunHistory:
        return circle_hub.history.RunHistory(
            self.accounts,
            self.index,
            self.runs,
            self.grants,
            self.conclusions,
            self.descriptions,
            self.run_search,
            self.report_gatherer,
        )

    @cached_property
    def run_pages(self) -> circle_hub.history.RunPages:
        return circle_hub.history.RunPages(
            self.runs, self.grants, self.run_search, self.report_gatherer
        )

    @cached_property
    def run_search(self) -> circle_hub.history.RunSearch:
        return circle_hub.history.RunSearch(
            self.store,
            self.accounts,
            self.packs,
            self.index,
            self.runs,
            self.pack_calls,
            self.finding_counts,
        )

    @cached_property
    def finding_counts(self) -> circle_hub.history.FindingCounts:
        return circle_hub.history.FindingCounts(
            self.store, self.shapes, self.runs, self.verifications, self.finding_lists
        )

    @cached_property
    def timelines(self) -> circle_hub.history.Timelines:
        return circle_hub.history.Timelines(self.runs, self.run_search, self.finding_counts)

    @cached_property
    def quality(self) -> circle_hub.history.Quality:
        return circle_hub.history.Quality(
            self.store,
            self.shapes,
            self.packs,
            self.offers,
            self.runs,
            self.finding_lists,
            self.report_gatherer,
        )

    @cached_property
    def scoring(self) -> circle_hub.history.Scoring:
        return circle_hub.history.Scoring(
            self.packs, self.knowledge, self.offers, self.runs, self.reader
        )

    @cached_property
    def excerpts(self) -> circle_hub.history.Excerpts:
        return circle_hub.history.Excerpts(self.limits, self.runs, self.verifications, self.places)

    @cached_property
    def rule_book(self) -> circle_hub.history.RuleBook:
        return circle_hub.history.RuleBook(self.offers, self.reader, self.file_checks)

    @cached_property
    def file_checks(self) -> circle_hub.history.FileChecks:
        return circle_hub.history.FileChecks(
            self.store,
            self.offers,
            self.index,
            self.finding_lists,
            self.starter,
            self.originals,
        )

    @cached_property
    def readings(self) -> circle_hub.history.Readings:
        return circle_hub.history.Readings(
            self.store, self.offers, self.originals, self.documents, self.reader
        )

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens(self.store, self.accounts)

    @cached_property
    def reviews(self) -> circle_hub.operations.Reviews:
        return circle_hub.operations.Reviews(
            self.tokens,
            self.runs,
            self.inputs,
            self.starter,
            self.verifications,
            self.file_checks,
            self.cases_gate,
        )

    @cached_property
    def operations(self) -> circle_hub.operations.Operations:
        return circle_hub.operations.Operations(
            self.store,
            self.tokens,
            self.runs,
            self.finding_lists,
            later(lambda: self.decisions),
            self.packs,
            self.file_checks,
            later(lambda: self.gate),
            later(lambda: self.history),
            later(lambda: self.cases_gate),
            later(lambda: self.reviews),
        )

    @cached_property
    def activity(self) -> circle_hub.admin.Activity:
        return circle_hub.admin.Activity(self.store, self.accounts)

    @cached_property
    def bed_admin(self) -> circle_hub.admin.BedAdmin:
        return circle_hub.admin.BedAdmin(
            self.store,
            self.accounts,
            self.knowledge,
            self.connectors,
            self.lab,
            self.audit,
            self.bed_list,
        )

    @cached_property
    def backups(self) -> circle_hub.admin.Backups:
        return circle_hub.admin.Backups(self.store, self.audit)

    @cached_property
    def integrity(self) -> circle_hub.admin.Integrity:
        return circle_hub.admin.Integrity(self.store, self.audit, self.index, self.runs)

    @cached_property
    def doctor(self) -> circle_hub.admin.Doctor:
        return circle_hub.admin.Doctor(self.store, self.packs, self.connectors)

    @cached_property
    def indexing(self) -> circle_hub.admin.Indexing:
        return circle_hub.admin.Indexing(
            self.store,
            self.shapes,
            self.limits,
            self.packs,
            self.documents,
            self.knowledge,
            self.connectors,
            self.offers,
            self.originals,
            self.reader,
        )

    @cached_property
    def knowledge_admin(self) -> circle_hub.admin.KnowledgeAdmin:
        return circle_hub.admin.KnowledgeAdmin(
            self.limits, self.packs, self.search, self.knowledge, self.offers, self.audit
        )

    @cached_property
    def pack_admin(self) -> circle_hub.admin.PackAdmin:
        return circle_hub.admin.PackAdmin(
            self.store,
            self.accounts,
            self.packs,
            self.knowledge,
            self.offers,
            self.audit,
            self.index,
            self.reader,
            self.connectors.vault,
        )

    @cached_property
    def pack_upgrades(self) -> circle_hub.admin.PackUpgrades:
        return circle_hub.admin.PackUpgrades(self.packs, self.pack_admin.installer_for)

    @cached_property
    def pack_deployments(self) -> circle_hub.admin.PackDeployments:
        return circle_hub.admin.PackDeployments(
            self.store, self.packs, self.audit, self.pack_admin.installer_for
        )

    @cached_property
    def people(self) -> circle_hub.admin.People:
        return circle_hub.admin.People(self.accounts, self.packs, self.audit)

    @cached_property
    def resource_admin(self) -> circle_hub.admin.ResourceAdmin:
        return circle_hub.admin.ResourceAdmin(self.packs, self.connectors, self.lab, self.audit)

    @cached_property
    def secret_admin(self) -> circle_hub.admin.SecretAdmin:
        return circle_hub.admin.SecretAdmin(self.connectors, self.lab, self.audit)

    @cached_property
    def dependents(self) -> circle_hub.admin.Dependents:
        return circle_hub.admin.Dependents(
            self.accounts, self.packs, self.knowledge, self.connectors, self.lab
        )

    @cached_property
    def schedule(self) -> circle_hub.admin.Schedule:
        return circle_hub.admin.Schedule(self.store, self.accounts, self.audit)

    @cached_property
    def identities(self) -> circle_hub.admin.Identities:
        return circle_hub.admin.Identities(self.store, self.accounts, self.audit)

    @cached_property
    def sessions(self) -> circle_hub.admin.Sessions:
        return circle_hub.admin.Sessions(self.store, self.accounts, self.audit, self.addresses)

    @cached_property
    def syncing(self) -> circle_hub.admin.Syncing:
        return circle_hub.admin.Syncing(
            self.packs, self.knowledge, self.connectors, self.schedule, self.computed_runs
        )

    @cached_property
    def topics(self) -> circle_hub.admin.Topics:
        return circle_hub.admin.Topics(self.store, self.accounts, self.audit)

    @cached_property
    def computed_runs(self) -> circle_hub.admin.ComputedRuns:
        return circle_hub.admin.ComputedRuns(
            self.store,
            self.knowledge,
            self.offers,
            self.starter,
            self.originals,
            self.uploads,
            self.descriptions,
            self.views,
            self.file_checks,
            self.schedule,
            self.layouts,
        )

    @cached_property
    def referrals(self) -> circle_hub.builtin.Referrals:
        return circle_hub.builtin.Referrals(
            self.store,
            self.accounts,
            self.search,
            self.knowledge,
            self.offers,
            self.originals,
            self.runs,
        )

    @cached_property
    def layouts(self) -> circle_hub.reports.Layouts:
        return circle_hub.reports.Layouts(
            self.runs, self.verifications, self.finding_lists, self.pack_calls
        )

    @cached_property
    def report_gatherer(self) -> circle_hub.reports.ReportGatherer:
        return circle_hub.reports.ReportGatherer(
            self.store,
            self.shapes,
            self.packs,
            self.runs,
            self.verifications,
            self.finding_lists,
            self.layouts,
        )


def restore_hub(settings: Settings, path: Path) -> JsonObject:
    """Fill an empty Hub from a backup, and verify it."""
    proof.restore(settings, path)
    with closing(Hub(settings)) as hub:
        secrets = [secret.name for secret in hub.connectors.vault.all()]
        return hub.integrity.verify_restored(hub.local_caller()) | {"secrets": [*secrets]}
