from .criteria import changes_since
from .declarations import fault, faults_of_manifest
from .deployments import BESIDE, LARGEST_DEPLOYMENT, Deployment, FrozenPack, read_deployment
from .extended_reading import ExtendedReading
from .extension_facts import extended_task, requirement_id
from .fetching import own_wheels
from .folder_reading import FILES_READ, BatchMemo
from .hooks import Answerer, Packs, Parsed, Projected
from .installed import Installed, PackEntry
from .installing import Installer, InstallRequest, PackChange, Staged
from .registry import PACKS_SEEN
from .sources.indexes import index_address
from .sources.origins import Wheel
from .versions import ASSIGNABLE_KINDS, BrokenPack, Extension, PackVersion

__all__ = [
    "ASSIGNABLE_KINDS",
    "BESIDE",
    "FILES_READ",
    "LARGEST_DEPLOYMENT",
    "PACKS_SEEN",
    "Answerer",
    "BatchMemo",
    "BrokenPack",
    "Deployment",
    "ExtendedReading",
    "Extension",
    "FrozenPack",
    "InstallRequest",
    "Installed",
    "Installer",
    "PackChange",
    "PackEntry",
    "PackVersion",
    "Packs",
    "Parsed",
    "Projected",
    "Staged",
    "Wheel",
    "changes_since",
    "extended_task",
    "fault",
    "faults_of_manifest",
    "index_address",
    "own_wheels",
    "read_deployment",
    "requirement_id",
]
