"""Signing in, by a token or a one-time link, and out."""

import re

from starlette.responses import Response

from circle_hub_contracts import HubError

from ..admin import LINK_ROUTE, SESSION_LIFE
from .router import SESSION_COOKIE
from .visit import Visit, go_to

_OWN_PATH = re.compile(r"/(?!/)[^\\\s]*")


def form(visit: Visit) -> Response:
    wanted = _own_path(visit.asked("next"))
    return go_to(wanted) if visit.session else visit.page("sign_in", next=wanted)


def by_token(visit: Visit) -> Response:
    wanted = _own_path(visit.sent("next"))
    try:
        return _signed_in(visit, visit.hub.sessions.open_by_token(visit.sent("token")), wanted)
    except HubError as error:
        return visit.page("sign_in", error, next=wanted)


def by_link(visit: Visit) -> Response:
    if visit.request.method == "HEAD":  # Whatever only looks at a link must not spend it.
        return Response()
    wanted = _own_path(visit.asked("next"))
    try:
        return _signed_in(visit, visit.hub.sessions.open_by_link(visit.part("secret")), wanted)
    except HubError as error:
        return visit.page("sign_in", error, next=wanted)


def sign_out(visit: Visit) -> Response:
    visit.hub.sessions.close(visit.request.cookies[SESSION_COOKIE])
    response = go_to(LINK_ROUTE)
    response.delete_cookie(SESSION_COOKIE)
    return response


def _signed_in(visit: Visit, secret: str, wanted: str) -> Response:
    if earlier := visit.request.cookies.get(SESSION_COOKIE):
        visit.hub.sessions.close(earlier)
    response = go_to(wanted)
    response.set_cookie(
        SESSION_COOKIE,
        secret,
        max_age=int(SESSION_LIFE.total_seconds()),
        secure=visit.hub.store.settings.base_url.startswith("https:"),
        httponly=True,
        samesite="lax",
    )
    return response


def _own_path(wanted: str) -> str:
    return wanted if _OWN_PATH.fullmatch(wanted) else "/"
