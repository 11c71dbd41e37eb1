"""The MCP doors. Importing this takes seconds, so only commands that serve do."""

from .http import listen, serve_http, served_on_loopback
from .stdio import serve_stdio

__all__ = ["listen", "serve_http", "serve_stdio", "served_on_loopback"]
