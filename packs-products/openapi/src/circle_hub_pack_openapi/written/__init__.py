"""Requests as testers write them."""

from .bodies import Content, is_placeholder
from .lines import read_requests, statuses_in
from .request import Request

__all__ = ["Content", "Request", "is_placeholder", "read_requests", "statuses_in"]
