"""Resolving references, checking quotations, browsing and searching documents."""

from .browsing import LazyNode, children, path_to, text_at, title_of
from .documents import Content, Documents, Held
from .matching import Hit, hits
from .nearest import Passage, nearest
from .passages import terms, words
from .places import Linking, Place, locate
from .quotations import Citable
from .search import Search, SearchHit

__all__ = [
    "Citable",
    "Content",
    "Documents",
    "Held",
    "Hit",
    "LazyNode",
    "Linking",
    "Passage",
    "Place",
    "Search",
    "SearchHit",
    "children",
    "hits",
    "locate",
    "nearest",
    "path_to",
    "terms",
    "text_at",
    "title_of",
    "words",
]
