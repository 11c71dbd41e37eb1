"""Regression scope and maintenance sweep. Other packs find its entries under `KIND`."""

from .filing import KIND

__all__ = ["KIND"]
