"""What admins do: users, packs, resources, knowledge, backups and jobs."""

from lazy_loader import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
