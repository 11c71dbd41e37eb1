"""The builds that a run with none might have locked."""

import logging

from circle_hub_contracts import KnownBuild, Origin, PackKind, RecoverableError

from ..runs import Run

_HOOK = "hub_suggest_builds"

log = logging.getLogger(__name__)


def candidate_builds(run: Run) -> list[KnownBuild]:
    """Newest first. A pack that fails costs only its suggestion."""
    locked, engine = run.locked, run.engine
    source = locked.target.source if locked.target else None
    can_be_restarted = not (locked.lock or locked.handed_over or locked.continues)
    if not (source and source.origin is Origin.RESOURCE and can_be_restarted):
        return []
    if not any(group.from_knowledge for group in run.task.groups):
        return []
    suggested: set[KnownBuild] = set()
    for pack in engine.packs.active():
        if pack.owner or pack.manifest.kind is not PackKind.WORKFLOW:
            continue
        try:
            arguments = {"source": lambda: source}
            said = engine.packs.call(pack, _HOOK, tuple[KnownBuild, ...], arguments, run.answer)
            suggested.update(said or ())
        except RecoverableError as error:
            log.warning("%s suggested no build for %s: %s", pack.name, run.id, error)
    # The Hub's own list decides, so no pack can put words of its own into `next`.
    known = engine.knowledge.known_builds() if suggested else []
    return [each for each in reversed(known) if each in suggested]
