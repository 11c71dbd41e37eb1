"""What applies to every console request: the session, the CSRF check and security headers."""

import logging
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto

from anyio import to_thread
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from circle_hub_contracts import MIB, Code, HubError, Language

from ..access import require_admin
from ..admin import LINK_ROUTE
from ..hub import Hub
from ..wording import MESSAGES
from .visit import Visit, go_to

log = logging.getLogger(__name__)

Page = Callable[[Visit], Response]
LanguageOf = Callable[[Mapping[str, str]], Language]

SESSION_COOKIE = "circle_hub_session"
_LANGUAGE_COOKIE = "circle_hub_lang"
_YEAR = 365 * 24 * 3600
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    # With `no-referrer` a browser would send its forms with `Origin: null`.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Access(Enum):
    ANYONE = auto()
    MEMBER = auto()
    ADMIN = auto()


@dataclass(frozen=True, slots=True)
class Router:
    hub: Hub
    language_of: LanguageOf

    def route(self, method: str, path: str, page: Page, access: Access = Access.MEMBER) -> Route:
        async def endpoint(request: Request) -> Response:
            visit = Visit(self.hub, request, self._language(request), FormData())
            try:
                response = await self._answer(visit, page, access)
            except HubError as error:
                if error.reason:
                    log.warning("%s %s was refused: %s", method, path, error.reason)
                # This error's own fix is written for agents.
                is_absent = error.code == Code.SOURCE_UNAVAILABLE
                response = visit.page(
                    "problem", MESSAGES.error("page_unknown") if is_absent else error
                )
            except ClientDisconnect:
                response = Response(status_code=400)
            except Exception:
                trace_id = secrets.token_hex(16)
                log.exception("%s %s failed with the trace id %s", method, path, trace_id)
                failure = MESSAGES.error("internal_error", trace_id=trace_id)
                response = visit.page("problem", failure)
            finally:
                await visit.form.close()
            if visit.asked("lang") == visit.language:
                response.set_cookie(_LANGUAGE_COOKIE, visit.language, _YEAR, httponly=True)
            response.headers.update(_HEADERS)
            return response

        return Route(path, endpoint, methods=[method])

    async def _answer(self, visit: Visit, page: Page, access: Access) -> Response:
        request, is_post = visit.request, visit.request.method == "POST"
        if secret := request.cookies.get(SESSION_COOKIE):
            visit.session = await to_thread.run_sync(visit.hub.sessions.session_of, secret)
        if visit.session is None and access is not Access.ANYONE:
            if is_post:
                raise MESSAGES.error("session_ended")
            query = f"?{request.url.query}" if request.url.query else ""
            return go_to(LINK_ROUTE, next=request.url.path + query)
        if access is Access.ADMIN:
            require_admin(visit.caller)
        if is_post:
            visit.form = await self._form(request, is_known=visit.session is not None)
        if is_post and visit.session and access is not Access.ANYONE:
            sent = visit.sent("csrf").encode(errors="replace")
            if not secrets.compare_digest(sent, visit.session.csrf.encode()):
                raise MESSAGES.error("form_stale")
        return await to_thread.run_sync(page, visit)

    async def _form(self, request: Request, is_known: bool) -> FormData:
        """A browser declares a form's size, and the server reads no more than was declared."""
        limits, declared = self.hub.settings.limit, request.headers.get("content-length", "")
        if not declared.isdecimal() or "transfer-encoding" in request.headers:
            raise MESSAGES.error("form_stale")
        if int(declared) > MIB + (limits.file if is_known else 0):
            raise limits.exceeded("file") if is_known else MESSAGES.error("sign_in_refused")
        try:
            return await request.form(max_files=limits.members if is_known else 0)
        except HTTPException as error:
            if is_known and "Too many files" in error.detail:
                raise limits.exceeded("members") from None
            raise MESSAGES.error("form_stale") from None

    def _language(self, request: Request) -> Language:
        for wanted in (request.query_params.get("lang"), request.cookies.get(_LANGUAGE_COOKIE)):
            if wanted and wanted in tuple(Language):
                return Language(wanted)
        return self.language_of(request.headers)
