"""Shared lab devices. Only this package holds a connection to one, or its password."""

from . import authorizations, leases
from .beds import Bed, Beds, settings_of_executor
from .guard import Guard
from .lab import Lab, Station
from .leases import Lease
from .link import DeviceError, Heard, Link
from .patterns import is_in

__all__ = [
    "Bed",
    "Beds",
    "DeviceError",
    "Guard",
    "Heard",
    "Lab",
    "Lease",
    "Link",
    "Station",
    "authorizations",
    "is_in",
    "leases",
    "settings_of_executor",
]
