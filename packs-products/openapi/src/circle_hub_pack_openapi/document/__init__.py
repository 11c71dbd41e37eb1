"""From a document's files to a catalog."""

from .catalog import SUFFIXES, catalog_of, filing_of

__all__ = ["SUFFIXES", "catalog_of", "filing_of"]
