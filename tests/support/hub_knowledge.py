"""The knowledge layer by itself, for tests and benchmarks."""

from contextlib import contextmanager

from circle_hub.documents import Documents
from circle_hub.knowledge import Incoming, Knowledge
from circle_hub.packs import Packs
from circle_hub.records import Provenance, Store


@contextmanager
def opened_knowledge(settings, packs=None):
    store, used = Store(settings), packs or Packs(settings)
    try:
        yield Knowledge(store, used, Documents(store, used), settings)
    finally:
        store.close()
        if packs is None:
            used.close()


def add_files(knowledge, product, build, files):
    """`files` has each name with its text or bytes."""
    incoming = [
        Incoming(name, lambda data=data: data.encode() if isinstance(data, str) else data)
        for name, data in files.items()
    ]
    return knowledge.add(product, build, incoming, Provenance())
