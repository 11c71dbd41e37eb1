"""Another version of a pack may judge by other criteria, so a sum over several says so."""

from collections import Counter
from collections.abc import Iterable

from ..runs import RunSummary


def mixed_versions(runs: Iterable[RunSummary]) -> list[str]:
    """The versions of each pack of which these runs had more than one."""
    used = {(run.inputs.pack.name, run.inputs.pack.version) for run in runs}
    counts = Counter(name for name, _ in used)
    return [f"{name} {version}" for name, version in sorted(used) if counts[name] > 1]
