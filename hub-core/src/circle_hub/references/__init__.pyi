from .browsing import LazyNode, children, path_to, text_at, title_of
from .documents import Content, DocumentHandle
from .matching import Hit, hits, mention, splits_a_word
from .nearest import Passage, nearest
from .passages import passages, terms, words
from .places import Linking, Place, locate
from .quotations import Citable

__all__ = [
    "Citable",
    "Content",
    "DocumentHandle",
    "Hit",
    "LazyNode",
    "Linking",
    "Passage",
    "Place",
    "children",
    "hits",
    "locate",
    "mention",
    "nearest",
    "passages",
    "path_to",
    "splits_a_word",
    "terms",
    "text_at",
    "title_of",
    "words",
]
