"""The parts that every step of a run works with."""

from dataclasses import dataclass

from circle_hub_contracts import Limits

from ..connectors import Connectors
from ..knowledge import Knowledge
from ..packs import Packs
from ..records import Accounts, Store
from ..references import Documents, Search
from .shelf import Shelf


@dataclass(frozen=True, slots=True)
class Engine:
    store: Store
    accounts: Accounts
    packs: Packs
    documents: Documents
    search: Search
    knowledge: Knowledge
    connectors: Connectors
    shelf: Shelf

    @property
    def limits(self) -> Limits:
        return self.store.settings.limit
