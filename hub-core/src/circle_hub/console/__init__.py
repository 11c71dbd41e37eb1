"""The console: a door for browsers. Every rule is the service's."""

from .routes import console_routes

__all__ = ["console_routes"]
