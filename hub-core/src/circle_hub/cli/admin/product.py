"""`circle-hub product`."""

from typing import Annotated

import typer

from ..shell import AsJson, AsUser, opened

app = typer.Typer()


@app.command()
def add(
    context: typer.Context,
    name: str,
    pack: Annotated[str, typer.Option("--pack", metavar="PACK", help="documents, openapi or cli.")],
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Add a product whose files an installed pack reads. Then import a build of it."""
    with opened(context, as_json, user) as shell:
        shell.done(shell.hub.knowledge_admin.add_product(shell.caller, name, pack), "product_added")


@app.command("list")
def list_products(context: typer.Context, user: AsUser = None, as_json: AsJson = False) -> None:
    """List the products: those that were added, and those that are packs."""
    with opened(context, as_json, user) as shell:
        products = shell.hub.knowledge_admin.list_products(shell.caller)
        shell.listing("products", products, "product", "names", "pack", "declared", "builds")


@app.command()
def remove(context: typer.Context, name: str, user: AsUser = None, as_json: AsJson = False) -> None:
    """Remove a product that was added. Its runs stay readable, and its builds are kept."""
    with opened(context, as_json, user) as shell:
        shell.done(shell.hub.knowledge_admin.remove_product(shell.caller, name), "product_removed")
