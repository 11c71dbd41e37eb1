"""A review from the user's files to its report."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from circle_hub_contracts import JsonObject, Role, Severity
from circle_hub_contracts import operations as ask
from circle_hub_plugins.local import project_file_for
from circle_hub_plugins.local.places import path_digest

from .agents import Pair, choose
from .budget import Budget
from .client import Hub
from .files import Uploader, format_for, local_path, refuse_if_input, save, split_source
from .terminal import Terminal
from .wording import MESSAGES
from .work import Part, Work

PASSED, BLOCKED, UNFINISHED = 0, 1, 2
_FINDINGS_SHOWN = 20


@dataclass
class Block:
    """The runs of one block, or of the whole target, as far as they have come."""

    block: str | None
    draft: str
    verification: str | None
    outcome: JsonObject | None = None
    """The outcome of the block's completed verification."""

    @property
    def last_run(self) -> str:
        return self.verification if self.verification and self.outcome else self.draft


@dataclass
class Review:
    order: ask.ReviewOrder
    hub: Hub
    budget: Budget
    terminal: Terminal
    blocks: list[Block] = field(default_factory=list)
    told: JsonObject = field(default_factory=dict)
    """Fields of the summary that are known by now."""

    def run(self) -> int:
        """Run the review, and return the exit code."""
        order, path = self.order, local_path(self.order.target)
        file = project_file_for(path or Path())
        project = file.with_flags(order.product, order.build, None, order.parameters)
        sources = order.sources or project.sources
        requirements = order.requirements or project.requirements
        agents = choose(order.drafter, order.verifier, file)
        output = Path(order.output).expanduser() if order.output else None
        inputs = [order.target, *requirements, *(split_source(each)[1] for each in sources)]
        kind = format_for(output, inputs) if output else "md"

        about = ask.HubDescription.model_validate(self.hub.ask(ask.DescribeHub()))
        uploader = Uploader(self.hub, about)
        # A rule that was taken out of circle-hub.toml must not live on in the next round.
        round_ = ask.StartRound(
            target=uploader.ref(order.target),
            path=path_digest(path) if path else None,
            after=order.after,
            sources=[*map(uploader.source, sources)] or ([] if file.names_sources else None),
            requirements=[*map(uploader.ref, requirements)]
            or ([] if file.names_requirements else None),
            product=project.product,
            build=project.build,
            parameters=project.parameters if file.path else project.parameters or None,
        )
        with file.placing(order.parameters):
            if agents.drafter is None:
                return self._by_code_alone(round_, about)
            started = ask.StartedRound.model_validate(self.hub.ask(round_))
        self.blocks = [Block(each.block, each.run, each.verification) for each in started.drafts]
        if output:
            refuse_if_input(self.hub, self.blocks[0].draft, output)
        for remark in started.remarks:
            self.terminal.write(remark)
        self._have_agents_work(agents, started)
        if order.draft_only:
            return PASSED
        self._write_report(output, kind)
        return self._conclude()

    def summary(self) -> JsonObject:
        last, used = self.blocks[-1] if self.blocks else None, self.budget.usage
        blocks: list[Any] = [
            {"block": b.block, "draft": b.draft, "verification": b.verification}
            for b in self.blocks
        ]
        return {
            "draft": last.draft if last else None,
            "verification": last.verification if last and last.outcome else None,
            "outcome": None,
            "open_findings": None,
            "report": None,
            "usage": used._asdict()
            | {"total_tokens": used.total, "agents_started": len(self.budget.processes)},
            **({"blocks": blocks} if len(blocks) > 1 else {}),
            **self.told,
        }

    def _have_agents_work(self, agents: Pair, started: ask.StartedRound) -> None:
        """Run the agents on every block. A block that fails does not stop the others."""
        parts = [name for name, agent in agents._asdict().items() if agent]
        said = "agents" if agents.verifier else "drafting" if self.order.draft_only else "one_agent"
        self.terminal.note(said, **agents._asdict(), count=started.item_count)
        with (
            self.terminal.bars(dict.fromkeys(parts, started.item_count)),
            ThreadPoolExecutor(self.order.jobs) as pool,
        ):
            futures = [pool.submit(self._review, each, agents, started) for each in self.blocks]
        for future in futures:
            future.result()
        if not self.budget.processes:
            self.terminal.say("nothing_changed")

    def _review(self, block: Block, agents: Pair, started: ask.StartedRound) -> None:
        assert agents.drafter is not None
        work = Work(self.hub, self.budget, self.terminal, self.order.stall_minutes)
        drafter = Part("drafter", started.draft_task, agents.drafter, block.block)
        drafted = work.finish(drafter, block.draft, lambda run: setattr(block, "draft", run))
        if block.verification and (outcome := self.hub.status(block.verification).outcome):
            block.outcome = outcome
            return
        if agents.verifier is None:
            return
        if (model := agents.verifier.model) and model.casefold() in map(
            str.casefold, drafted.models
        ):
            raise MESSAGES.error("verifier_is_an_author", model=model, run=block.draft)
        self.budget.require_left()
        block.verification = run = (
            block.verification
            or self.hub.call("start_run", task=started.verify_task, target=drafted.result)["run"]
        )
        verifier = Part("verifier", started.verify_task, agents.verifier, block.block)
        verified = work.finish(verifier, run, lambda run: setattr(block, "verification", run))
        block.outcome = verified.outcome

    def _write_report(self, output: Path | None, kind: str) -> None:
        runs, target = [each.last_run for each in self.blocks], Path(self.order.target)
        # Code scanning wants the target's path in its repository.
        is_placed = kind == "sarif" and not target.is_absolute() and target.exists()
        asked = ask.WriteReport(runs=runs, format=kind, path=str(target) if is_placed else None)
        made = ask.WrittenReport.model_validate(self.hub.ask(asked))
        output = output or Path(self.order.reports, f"{runs[-1]}.md")
        save(output, made.data)
        self.told["report"] = str(output)

    def _conclude(self) -> int:
        listed = self.hub.ask(ask.ListFindings(runs=[each.last_run for each in self.blocks]))
        gate = self.hub.ask(ask.GateOnRun(run=self.blocks[-1].draft, fail_on=self.order.fail_on))
        self._show(listed)
        own = {each["key"] for each in listed["findings"] if each["status"] == "open"}
        if others := [each for each in gate["blocking"] if each["key"] not in own]:
            self.terminal.say("of_other_reviews")
            self._list(others)
        is_verified = all(each.outcome for each in self.blocks)
        self.told |= {"outcome": gate["outcome"] if is_verified else None, "passed": gate["passed"]}
        if not is_verified:
            self.terminal.say("unverified")
        self.terminal.write(gate["message"])
        if gate["reason"] == "failed":
            self.terminal.say("draft_again", run=gate["run"])
        if self.budget.usage.total:
            self.terminal.say(
                "usage", count=len(self.budget.processes), **self.budget.usage._asdict()
            )
        self.terminal.say("report", path=self.told["report"])
        return PASSED if gate["passed"] else BLOCKED

    def _by_code_alone(self, round_: ask.StartRound, about: ask.HubDescription) -> int:
        if task := about.check_task:
            group = about.requirements_group
            sources = [
                *({"ref": ref, "group": group} for ref in round_.requirements or ()),
                *({"ref": each.ref, "role": Role.EXPECTED} for each in round_.sources or ()),
            ]
            given = round_.model_dump(include={"target", "product", "build", "parameters"})
            run = self.hub.call("start_run", task=task, sources=sources, **given)["run"]
            self._show(self.hub.ask(ask.ListFindings(runs=[run])))
        raise MESSAGES.error("no_agent")

    def _show(self, listed: Any) -> None:
        found = [each for each in listed["findings"] if each["status"] == "open"]
        self.told["open_findings"] = sum(not each.get("lead") for each in found)
        self.terminal.write(listed["summary"])
        found.sort(key=lambda each: (bool(each.get("lead")), [*Severity].index(each["severity"])))
        self._list(found)
        if len(found) > _FINDINGS_SHOWN:
            self.terminal.say("more_findings", count=len(found) - _FINDINGS_SHOWN)

    def _list(self, findings: list[Any]) -> None:
        for each in findings[:_FINDINGS_SHOWN]:
            case = " ".join(filter(None, map(each["case"].get, ("file", "autoid", "title"))))
            severity = Severity(each["severity"]).label.to(self.terminal.language)
            if each.get("lead"):
                severity = MESSAGES.say(self.terminal.language, "lead")
            text = " ".join(each["text"].split())
            self.terminal.write(f"  {each['key']}  {severity}  {case}{': ' * bool(case)}{text}")
