"""Markdown, Word and web pages, whose cases are sections or the rows of tables."""

from .reader import read_text

__all__ = ["read_text"]
