"""The pack for products that have only manuals. With no catalog, command claims are unknown."""

from circle_hub_contracts import BuildFile, BuildName, Filing, Manifest, PackKind, Produced, Product
from circle_hub_plugins import free_build_name, hookimpl, manual_filing, manual_layer

from .wording import MESSAGES


@hookimpl
def hub_manifest() -> Manifest:
    product = Product(
        names=("documents",),
        builds=MESSAGES.text("builds"),
        files=MESSAGES.text("files"),
        by_declaration=True,
    )
    return Manifest(
        name="documents", kind=PackKind.PRODUCT, title=MESSAGES.text("title"), product=product
    )


@hookimpl
def hub_name_build(name: str) -> BuildName | None:
    return free_build_name(name)


@hookimpl
def hub_file_under(name: str) -> Filing | None:
    return manual_filing(name)


@hookimpl
def hub_produce(files: tuple[BuildFile, ...]) -> Produced:
    return manual_layer(files[0])
