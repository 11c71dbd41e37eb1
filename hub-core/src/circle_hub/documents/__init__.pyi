from .search import Search, SearchHit
from .store import Documents

__all__ = ["Documents", "Search", "SearchHit"]
