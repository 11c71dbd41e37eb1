"""Detecting totals that mix versions of a pack, which may judge by different criteria."""

from collections import Counter
from collections.abc import Iterable

from ..runs import RunSummary


def mixed_versions(runs: Iterable[RunSummary]) -> list[str]:
    """The pack versions of these runs, for each pack that appears in more than one version."""
    used = {(run.inputs.pack.name, run.inputs.pack.version) for run in runs}
    counts = Counter(name for name, _ in used)
    return [f"{name} {version}" for name, version in sorted(used) if counts[name] > 1]
