"""What code checked in an earlier round and did not check in the new one."""

from collections.abc import Container

from circle_hub_contracts import Manifest, TrackedFinding, cached_property

from ...checks import weakened_rules
from ...wiring import wired
from ..run import Run


@wired
class LostChecks:
    old: Run
    new: Run
    manifest: Manifest
    unchanged: Container[str]
    """The old run's items that the new one has as they were."""

    def has_failed(self, finding: TrackedFinding) -> bool:
        """Whether the extension that raised the finding failed in the new run."""
        return any(
            each.failure and each.name == _pack_of(finding) for each in self.new.inputs.extensions
        )

    def covers(self, finding: TrackedFinding) -> bool:
        """Whether code may have stopped finding it only because it no longer looks."""
        if finding.code in self._rules or _pack_of(finding) in self._extensions:
            return True
        # A fact does not say which input it needed, so the doubt is on all that nothing else ended.
        return self._lacks_an_input and (
            finding.item is None or finding.item in self.unchanged or finding.fact in self._orphans
        )

    @cached_property
    def unread_files(self) -> set[str]:
        """The folder's files whose items are unknown. A failed extension may have been a reader."""
        read, has_failed = self.new.projection, any(e.failure for e in self.new.inputs.extensions)
        return {*read.unreadable, *(read.skipped if has_failed else ())}

    @cached_property
    def files_without_a_reader(self) -> set[str]:
        """Those that may be skipped only because an extension was taken away."""
        return set(self.new.projection.skipped if self._extensions else ())

    @cached_property
    def _rules(self) -> list[str]:
        return weakened_rules(
            self.new.inputs.parameters, self.manifest, self.old.inputs.parameters, {}
        )

    @cached_property
    def _extensions(self) -> set[str]:
        old, new = ({each.name for each in run.inputs.extensions} for run in (self.old, self.new))
        return old - new

    @cached_property
    def _lacks_an_input(self) -> bool:
        return bool(_inputs_of(self.old) - _inputs_of(self.new))

    @cached_property
    def _orphans(self) -> set[str]:
        """The old facts on a requirement about which the new run has no fact at all."""
        checked = {each.requirement for each in self.new.projection.facts}
        return {each.id for each in self.old.part.whole.facts if each.requirement not in checked}


def _pack_of(finding: TrackedFinding) -> str:
    return finding.code.partition(".")[0]


def _inputs_of(run: Run) -> set[str]:
    group = run.task.requirements_group
    has = {
        "catalog": run.inputs.lock,
        "requirements": group and any(each.source.group == group for each in run.inputs.sources),
    }
    return {name for name, is_there in has.items() if is_there}
