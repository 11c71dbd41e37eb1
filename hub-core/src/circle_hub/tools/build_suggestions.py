"""Suggesting builds for a run that was started without one."""

import logging

from circle_hub_contracts import KnownBuild, Origin, PackKind, RecoverableError

from ..knowledge import Knowledge
from ..packs import Packs
from ..runs import PackCalls, Run
from ..wiring import wired

_HOOK = "hub_suggest_builds"

log = logging.getLogger(__name__)


@wired
class BuildSuggestions:
    packs: Packs
    knowledge: Knowledge
    pack_calls: PackCalls

    def candidate_builds(self, run: Run) -> list[KnownBuild]:
        """The builds that packs suggest, newest first. A pack that fails is skipped."""
        inputs = run.inputs
        source = inputs.target.source if inputs.target else None
        can_be_restarted = not (inputs.lock or inputs.handed_over or inputs.continues)
        if not (source and source.origin is Origin.RESOURCE and can_be_restarted):
            return []
        if not any(group.from_knowledge for group in run.task.groups):
            return []
        suggested: set[KnownBuild] = set()
        for pack in self.packs.active():
            if pack.owner or pack.manifest.kind is not PackKind.WORKFLOW:
                continue
            try:
                said = self.pack_calls.call(
                    run, pack, _HOOK, tuple[KnownBuild, ...], source=lambda: source
                )
                suggested.update(said or ())
            except RecoverableError as error:
                log.warning("%s suggested no build for %s: %s", pack.name, run.id, error)
        # Only builds that the Hub knows are shown, so that no pack can inject text into `next`.
        known = self.knowledge.known_builds() if suggested else []
        return [each for each in reversed(known) if each in suggested]
