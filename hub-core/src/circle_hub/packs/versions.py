"""One version of a pack: where its files are, and what it says of itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from circle_hub_contracts import Manifest, PackKind, Text
from circle_hub_plugins.host import Files, Stamp

ASSIGNABLE_KINDS = (PackKind.WORKFLOW, PackKind.EXTENSION)
"""The kinds of pack that are assigned to users, or owned by one."""


@dataclass(frozen=True)
class PackVersion:
    name: str
    version: str
    digest: str
    """The digest of its files."""
    manifest: Manifest = field(compare=False, repr=False)
    hooks: Mapping[str, tuple[str, ...]] = field(compare=False, repr=False)
    """Each hook that it implements, with the arguments that it names."""
    files: Files = field(compare=False, repr=False)
    stamp: Stamp = field(compare=False, repr=False)
    distribution: str = ""
    owner: str | None = None
    """The id of the one user who may use a personal pack."""

    def has(self, hook: str) -> bool:
        return hook in self.hooks

    def is_unchanged(self) -> bool:
        if self.files.folder:
            # Installed versions are never edited, and each new worker checks the digest.
            return True
        try:
            return self.files.stamp() == self.stamp
        except OSError:
            return False


@dataclass(frozen=True)
class BrokenPack:
    name: str
    version: str
    problem: Text
    extends: tuple[str, ...] = ()
    """The packs that it last declared it extends, if it is the active version."""
    owner: str | None = None


Extension = PackVersion | BrokenPack
"""A broken extension still applies, so that runs report it as missing."""
