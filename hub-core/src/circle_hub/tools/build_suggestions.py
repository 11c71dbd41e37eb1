"""The builds that a run with none might have locked."""

import logging
from dataclasses import dataclass

from circle_hub_contracts import KnownBuild, Origin, PackKind, RecoverableError

from ..knowledge import Knowledge
from ..packs import Packs
from ..runs import PackCalls, Run

_HOOK = "hub_suggest_builds"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class BuildSuggestions:
    packs: Packs
    knowledge: Knowledge
    pack_calls: PackCalls

    def candidate_builds(self, run: Run) -> list[KnownBuild]:
        """Newest first. A pack that fails costs only its suggestion."""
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
        # The Hub's own list decides, so no pack can put words of its own into `next`.
        known = self.knowledge.known_builds() if suggested else []
        return [each for each in reversed(known) if each in suggested]
