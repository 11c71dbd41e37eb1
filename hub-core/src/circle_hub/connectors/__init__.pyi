from .connectors import Connectors, Fetched, Health
from .resources import Resource, Resources, require_valid_name, settings_of, value_of
from .vault import Vault

__all__ = [
    "Connectors",
    "Fetched",
    "Health",
    "Resource",
    "Resources",
    "Vault",
    "require_valid_name",
    "settings_of",
    "value_of",
]
