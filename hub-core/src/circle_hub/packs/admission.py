"""Whether a Hub accepts a pack version. Used by `pack check`, `install`, `upgrade` and `sync`."""

from circle_hub_contracts import HubError, Text

from ..records import Kind
from ..wording import MESSAGES
from .criteria import criteria_digest, ordered, undeclared
from .declarations import faults_of_manifest
from .installed import PackEntry
from .registry import PackRegistry
from .versions import ASSIGNABLE_KINDS, PackVersion

_THE_HUBS_OWN = ("knowledge", "referral")


def admit(
    registry: PackRegistry, pack: PackVersion, content: str, pack_entry: PackEntry | None
) -> None:
    """Raise unless the version is accepted. `content` is the digest of its wheel's files."""
    known = registry.versions_of(pack.name)
    holders = [each.distribution for each in (pack_entry.versions.values() if pack_entry else ())]
    holders += [each.distribution for each in known]
    holders += ["circle-hub"] if pack.name in _THE_HUBS_OWN else []
    has_another_owner = bool(holders) and (pack_entry.owner if pack_entry else None) != pack.owner
    if has_another_owner or set(holders) - {pack.distribution}:
        values = {"name": pack.name, "first": holders[0], "second": pack.distribution}
        raise refused(MESSAGES.text("pack_name_in_use", **values))
    if pack.owner and pack.manifest.kind not in ASSIGNABLE_KINDS:
        raise MESSAGES.error("personal_pack_is_a_wheel")
    for record in registry.installed_packs.store.find(Kind.PACK_VERSION, pack.name):
        is_other = record.body.get("content") not in (None, content)
        if record.body["version"] == pack.version and is_other:
            raise MESSAGES.error("pack_version_taken", name=pack.name, version=pack.version)
    if pack_entry and pack.version in pack_entry.versions:
        return
    if faults := list(faults_of_manifest(pack)):
        raise HubError(*faults)
    if earlier := [each for each in known if ordered(each.version) < ordered(pack.version)]:
        last = max(earlier, key=lambda each: ordered(each.version))
        criteria = criteria_digest(last.manifest)
        if problem := undeclared(pack.manifest, pack.version, last.version, criteria):
            raise refused(problem)


def refused(problem: Text) -> HubError:
    return MESSAGES.error("pack_refused", problem=problem)
