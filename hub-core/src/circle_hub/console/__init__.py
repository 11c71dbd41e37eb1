"""The console: the entry point for browsers. It has no rules of its own."""

from .routes import console_routes

__all__ = ["console_routes"]
