"""The HTTP and stdio servers. Importing this takes seconds, so only serving commands do it."""

from .http import listen, serve_http, served_on_loopback
from .stdio import serve_stdio

__all__ = ["listen", "serve_http", "serve_stdio", "served_on_loopback"]
