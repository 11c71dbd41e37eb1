"""Importing builds, and naming them."""

from functools import partial

from ...knowledge import Incoming
from ...service import knowledge, uploading
from ..visit import Visit
from .sections import Section


def _shown(visit: Visit) -> dict[str, object]:
    return {
        "products": [each["product"] for each in visit.engine.knowledge.products()],
        "builds": knowledge.list_builds(visit.engine, visit.caller, None)[::-1],
    }


def _import(visit: Visit) -> object:
    files = [
        Incoming(uploading.printable(name), partial(bytes, data))
        for name, data in visit.files("files")
    ]
    product, build = visit.sent("product"), visit.sent("build").strip()
    return knowledge.import_files(visit.engine, visit.caller, product, build, files)


def _alias(visit: Visit) -> object:
    product, _, build = visit.sent("build").partition(" ")
    return knowledge.alias(visit.engine, visit.caller, product, visit.sent("name"), build)


def _make_current(visit: Visit) -> object:
    product, _, build = visit.sent("build").partition(" ")
    return knowledge.make_current(visit.engine, visit.caller, product, build)


SECTION = Section(
    _shown, {"import": _import, "alias": _alias, "current": _make_current}, answering=("import",)
)
