"""The packs as one user may know them."""

from circle_hub_contracts import PackKind

from ..packs import PackVersion
from ..runs import Caller, Engine, may_read_knowledge, offers


def packs_for(engine: Engine, caller: Caller) -> list[PackVersion]:
    """Those whose tasks they may run, then the products. An admin has the rest too."""
    user = caller.user
    offered = {offer.pack.name: offer.pack for offer in offers(engine, user)}
    products = may_read_knowledge(engine, user)
    others = (
        pack
        for pack in sorted(engine.packs.active(), key=lambda each: each.manifest.kind)
        if not pack.owner and (user.admin or (products and pack.manifest.kind is PackKind.PRODUCT))
    )
    return [*offered.values(), *(pack for pack in others if pack.name not in offered)]
