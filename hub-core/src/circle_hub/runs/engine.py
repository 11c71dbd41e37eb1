"""The parts that every step of a run works with."""

from dataclasses import dataclass, field

from circle_hub_contracts import Limits

from ..connectors import Connectors
from ..devices import Lab
from ..knowledge import Knowledge
from ..packs import Packs
from ..records import Accounts, Store
from ..references import Documents, Search
from .background import Background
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
    lab: Lab
    background: Background = field(default_factory=Background)

    @property
    def limits(self) -> Limits:
        return self.store.settings.limit
