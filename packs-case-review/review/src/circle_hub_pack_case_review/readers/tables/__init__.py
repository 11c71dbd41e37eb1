"""Tables, whose cases are rows."""

from .sheets import read_table

__all__ = ["read_table"]
