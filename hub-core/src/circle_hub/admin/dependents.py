"""Describing what depends on something that an admin is about to remove."""

from collections.abc import Iterable

from circle_hub_contracts import Text

from ..access import Caller, require_admin
from ..connectors import Connectors
from ..devices import Lab
from ..knowledge import Knowledge
from ..packs import Packs
from ..records import Accounts
from ..wiring import wired
from ..wording import MESSAGES


@wired
class Dependents:
    accounts: Accounts
    packs: Packs
    knowledge: Knowledge
    connectors: Connectors
    lab: Lab

    def of_pack(self, caller: Caller, name: str, version: str | None) -> list[Text]:
        """What depends on a pack.

        Empty for an inactive version, and for a caller who is no admin.
        """
        pack = self.packs.named(name)
        if not (caller.user.admin and pack and version in (None, pack.version)):
            return []
        products = [each for each in self.knowledge.declaring.listed() if each.pack == name]
        served = [each.product for each in products]
        return _said(
            users=(u.name for u in self.accounts.all() if name in self.accounts.packs_of(u)),
            extensions=(each.name for each in self.packs.extensions_of(name)),
            products=(each.product for each in products if each.declared or each.builds),
            resources=(each.name for each in self.connectors.resources.all() if each.pack == name),
            beds=(b.name for b in self.lab.beds.all() if b.pack == name or b.product in served),
        )

    def of_resource(self, caller: Caller, name: str) -> list[Text]:
        require_admin(caller)
        products = [str(each["product"]) for each in self.knowledge.products()]
        return _said(
            resources=(each.name for each in self.connectors.resources.borrowers(name)),
            settings=(
                f"{product} {key}"
                for product in products
                for key, value in self.knowledge.settings(product).items()
                if name in value.replace("，", ",").replace(",", " ").split()
            ),
            ids=[f"{name}:…"],
        )

    def of_variable(self, caller: Caller, name: str) -> list[Text]:
        require_admin(caller)
        return _said(
            resources=(r.name for r in self.connectors.resources.all() if r.names_variable(name)),
            beds=(bed.name for bed in self.lab.beds.all() if bed.names_variable(name)),
        )

    def of_bed(self, caller: Caller, name: str) -> list[Text]:
        require_admin(caller)
        return _said(authorizations=self.lab.authorized(name))


def _said(**kinds: Iterable[str]) -> list[Text]:
    listed = {kind: ", ".join(names) for kind, names in kinds.items()}
    return [MESSAGES.text(f"dependent_{kind}", names=each) for kind, each in listed.items() if each]
