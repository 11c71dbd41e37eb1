"""The MCP doors. Importing this takes seconds, so only commands that serve do."""

from .http import listen, serve_http
from .stdio import serve_stdio

__all__ = ["listen", "serve_http", "serve_stdio"]
