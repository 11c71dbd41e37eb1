from . import authorizations, leases
from .beds import Bed, Beds, settings_of_executor
from .guard import Guard
from .lab import BedSetup, Lab
from .leases import Lease
from .link import DeviceError, DeviceOutput, Link
from .patterns import is_in

__all__ = [
    "Bed",
    "BedSetup",
    "Beds",
    "DeviceError",
    "DeviceOutput",
    "Guard",
    "Lab",
    "Lease",
    "Link",
    "authorizations",
    "is_in",
    "leases",
    "settings_of_executor",
]
