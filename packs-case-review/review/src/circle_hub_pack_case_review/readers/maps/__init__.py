"""Mind maps and other outlines, whose cases are known by a mark or by their place."""

from .rules import read_map

__all__ = ["read_map"]
