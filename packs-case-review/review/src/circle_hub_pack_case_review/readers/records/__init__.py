"""JSON, YAML and XML, whose cases are records with named members."""

from .reader import read_records

__all__ = ["read_records"]
