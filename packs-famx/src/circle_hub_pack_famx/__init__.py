"""The product pack for FAMX, which is also named FAMY."""

from pathlib import PurePosixPath

from circle_hub_contracts import (
    BuildFile,
    BuildName,
    CriterionChange,
    Direction,
    Filing,
    Identity,
    Listings,
    Manifest,
    PackKind,
    PackSettings,
    Produced,
    Product,
    SyncPlan,
)
from circle_hub_plugins import COVERAGE_CHECK, hookimpl, section_entries

from .build_names import read_build_name
from .device import device, identity_in
from .shelves import DOCUMENTS, MANUALS
from .sync_plan import plan
from .template import LABELS, TEMPLATE
from .wording import MESSAGES


@hookimpl
def hub_manifest() -> Manifest:
    product = Product(
        names=("FAMX", "FAMY"),
        builds=MESSAGES.text("builds"),
        files=MESSAGES.text("files"),
        device=device(),
        settings=(
            *("sync.resources", "sync.design", "sync.branches", "line.*"),
            *("type.*", "limit.*", "length.*", "optional.*", "default_value.*"),
        ),
    )
    return Manifest(
        name="famx",
        kind=PackKind.PRODUCT,
        title=MESSAGES.text("title"),
        product=product,
        tables={COVERAGE_CHECK: {name: [*words] for name, words in TEMPLATE.items()}},
        labels=LABELS,
        criterion_changes=(
            CriterionChange(
                version="1.1.0",
                direction=Direction.DIFFERENT,
                what=MESSAGES.text("change_template"),
            ),
        ),
    )


@hookimpl
def hub_name_build(name: str, settings: PackSettings) -> BuildName | None:
    return read_build_name(name, settings)


@hookimpl
def hub_file_under(name: str) -> Filing | None:
    path = PurePosixPath(name.lower())
    if path.suffix == ".xml":
        return Filing(producer="catalog")
    if path.name in MANUALS.values():
        return Filing(producer="manual", part=path.name, is_document=True)
    if path.suffix in DOCUMENTS:
        return Filing(producer="design", part=name, is_document=True)
    return None


@hookimpl
def hub_produce(files: tuple[BuildFile, ...], settings: PackSettings) -> Produced:
    (file,) = files
    if file.document:
        return Produced(entries=section_entries(file.document, PurePosixPath(file.name).stem))
    # Imported here, so that a worker that only reads build names needs no lxml.
    from .command_tree import read_command_tree

    return read_command_tree(file, settings)


@hookimpl
def hub_plan_sync(
    resources: dict[str, str], settings: PackSettings, listings: Listings
) -> SyncPlan:
    return plan(resources, settings, listings)


@hookimpl
def hub_identify(outputs: tuple[str, ...]) -> Identity:
    return identity_in(outputs[0])
