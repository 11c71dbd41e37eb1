"""The packs that a user may use, with their tasks."""

from starlette.responses import Response

from ..service import pack_overview
from .visit import Visit


def overview(visit: Visit) -> Response:
    return visit.page("packs", packs=pack_overview.packs_for(visit.engine, visit.caller))
