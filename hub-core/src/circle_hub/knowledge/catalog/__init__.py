"""Checking a command line against a build's commands. Nothing here reads the store."""

from .catalog import Catalog, entry_ref
from .changes import changes_between
from .paths import Paths

__all__ = ["Catalog", "Paths", "changes_between", "entry_ref"]
