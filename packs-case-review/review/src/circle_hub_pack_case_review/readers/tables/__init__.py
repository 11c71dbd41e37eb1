"""Tables, whose cases are rows."""

from .rows import read_table

__all__ = ["read_table"]
