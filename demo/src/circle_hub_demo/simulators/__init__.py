"""Stand-ins for the private business systems. They speak real HTTP, with invented content."""

from .build_site import BuildSite, Listing, SiteBuild
from .invented import invented_site, invented_tree
from .platform import Platform
from .serving import Logged, Response, Simulator

__all__ = [
    "BuildSite",
    "Listing",
    "Logged",
    "Platform",
    "Response",
    "Simulator",
    "SiteBuild",
    "invented_site",
    "invented_tree",
]
