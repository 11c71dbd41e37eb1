"""What people decide about findings."""

from .rulings import RuledValue, Rulings, ruled_value
from .waivers import Waiver, add_waiver, fault_digests, item_digest, waived, waivers_of

__all__ = [
    "RuledValue",
    "Rulings",
    "Waiver",
    "add_waiver",
    "fault_digests",
    "item_digest",
    "ruled_value",
    "waived",
    "waivers_of",
]
