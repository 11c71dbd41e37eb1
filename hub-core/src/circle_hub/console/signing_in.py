"""Signing in, by a token, a one-time link or the team's provider, and out."""

import re
import secrets
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import TYPE_CHECKING

from starlette.responses import Response

from circle_hub_contracts import HubError

from ..admin import LINK_ROUTE, SESSION_LIFE
from ..wording import MESSAGES
from .router import SESSION_COOKIE
from .visit import Visit, go_to

if TYPE_CHECKING:
    from .openid import Provider, SignInAttempt

PROVIDER_ROUTE = f"{LINK_ROUTE}/oidc"
CALLBACK_ROUTE = f"{PROVIDER_ROUTE}/callback"
_ATTEMPT_COOKIE = "circle_hub_sign_in"
_ATTEMPT_SECONDS = 600
_LONGEST_NEXT = 1_000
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
    if visit.request.method == "HEAD":  # A link preview must not use up the link.
        return Response()
    wanted = _own_path(visit.asked("next"))
    try:
        return _signed_in(visit, visit.hub.sessions.open_by_link(visit.part("secret")), wanted)
    except HubError as error:
        return visit.page("sign_in", error, next=wanted)


def to_provider(visit: Visit) -> Response:
    wanted, provider = _own_path(visit.asked("next")), _provider(visit)
    try:
        url, attempt = provider.begin(wanted if len(wanted.encode()) <= _LONGEST_NEXT else "/")
    except HubError as error:
        return visit.page("sign_in", error, next=wanted)
    response = go_to(url)
    response.set_cookie(
        _ATTEMPT_COOKIE,
        urlsafe_b64encode(attempt.model_dump_json().encode()).decode(),
        max_age=_ATTEMPT_SECONDS,
        path=PROVIDER_ROUTE,
        secure=visit.hub.settings.base_url.startswith("https:"),
        httponly=True,
        samesite="lax",
    )
    return response


def by_provider(visit: Visit) -> Response:
    provider, wanted = _provider(visit), "/"
    try:
        attempt = _attempt(visit)
        wanted = _own_path(attempt.next)
        if not visit.asked("code"):
            raise MESSAGES.error("provider_failed", cause=visit.asked("error")[:80] or "-")
        user = visit.hub.identities.admit(provider.identify(visit.asked("code"), attempt))
        response = _signed_in(visit, visit.hub.sessions.open_for(user), wanted)
    except HubError as error:
        response = visit.page("sign_in", error, next=wanted)
    response.delete_cookie(_ATTEMPT_COOKIE, PROVIDER_ROUTE)
    return response


def sign_out(visit: Visit) -> Response:
    visit.hub.sessions.close(visit.request.cookies[SESSION_COOKIE])
    response = go_to(LINK_ROUTE)
    response.delete_cookie(SESSION_COOKIE)
    return response


def _provider(visit: Visit) -> "Provider":
    if not visit.hub.settings.oidc_issuer:
        raise MESSAGES.error("page_unknown")
    from .openid import Provider  # A Hub with no provider need not wait for Authlib's import.

    return Provider(visit.hub.settings, visit.hub.addresses.console_url() + CALLBACK_ROUTE)


def _attempt(visit: Visit) -> "SignInAttempt":
    """Only the browser that began a sign-in can end it."""
    from .openid import SignInAttempt

    try:
        kept = urlsafe_b64decode(visit.request.cookies.get(_ATTEMPT_COOKIE, ""))
        attempt = SignInAttempt.model_validate_json(kept)
        if secrets.compare_digest(attempt.state.encode(), visit.asked("state").encode()):
            return attempt
    except ValueError:
        pass
    raise MESSAGES.error("sign_in_not_begun")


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
