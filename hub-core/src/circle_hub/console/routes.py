"""Every address of the console, with who may open it."""

from functools import partial
from pathlib import Path

from starlette.responses import FileResponse, Response
from starlette.routing import Route

from ..admin import LINK_ROUTE
from ..hub import Hub
from ..reports import ASSETS
from ..wording import MESSAGES
from . import (
    account,
    admin,
    checking,
    findings,
    knowledge,
    packs,
    quality,
    reading,
    runs,
    signing_in,
)
from .router import Access, LanguageOf, Router
from .visit import Visit

_STATIC = Path(__file__).with_name("static")


def console_routes(hub: Hub, language_of: LanguageOf) -> list[Route]:
    router = Router(hub, language_of)
    get, post = partial(router.route, "GET"), partial(router.route, "POST")
    return [
        *(_file(path) for folder in (_STATIC, ASSETS) for path in sorted(folder.iterdir())),
        get(LINK_ROUTE, signing_in.form, Access.ANYONE),
        post(LINK_ROUTE, signing_in.by_token, Access.ANYONE),
        get(signing_in.PROVIDER_ROUTE, signing_in.to_provider, Access.ANYONE),
        get(signing_in.CALLBACK_ROUTE, signing_in.by_provider, Access.ANYONE),
        get(LINK_ROUTE + "/{secret}", signing_in.by_link, Access.ANYONE),
        post("/sign-out", signing_in.sign_out),
        get("/account", account.overview),
        post("/account/token", account.make_token),
        post("/account/revoke", account.revoke_token),
        get("/", runs.listing),
        get("/runs", runs.listing),
        get("/runs/{run}", runs.overview),
        get("/runs/{run}/report", runs.report),
        get("/runs/{run}/rounds", runs.rounds),
        get("/runs/{run}/findings", findings.listing),
        post("/runs/{run}/findings", findings.decide_many),
        get("/runs/{run}/findings/{key}", findings.one),
        post("/runs/{run}/findings/{key}", findings.decide_one),
        get("/findings/{key}", findings.by_key),
        get("/runs/{run}/nodes", runs.nodes),
        get("/runs/{run}/notes", runs.notes),
        get("/runs/{run}/source", runs.source),
        get("/runs/{run}/download/{format}", runs.download),
        post("/runs/{run}/waive", runs.waive),
        post("/runs/{run}/unwaive", runs.unwaive),
        post("/runs/{run}/share", runs.share),
        post("/runs/{run}/unshare", runs.unshare),
        get("/check", checking.form),
        post("/check", checking.check),
        get("/runs/{run}/reading", reading.of_run),
        get("/reading", reading.show),
        post("/reading", reading.choose),
        get("/knowledge", knowledge.overview),
        get("/knowledge/browse", knowledge.browse),
        get("/quality", quality.overview),
        post("/quality", quality.compute),
        get("/packs", packs.overview),
        get("/admin", admin.first_section, Access.ADMIN),
        get("/admin/{section}", admin.section, Access.ADMIN),
        post("/admin/{section}/{action}", admin.act, Access.ADMIN),
        get("/{rest:path}", _nowhere, Access.ANYONE),
    ]


def _file(path: Path) -> Route:
    headers = {"Cache-Control": "max-age=600", "X-Content-Type-Options": "nosniff"}
    return Route(f"/static/{path.name}", lambda _: FileResponse(path, headers=headers))


def _nowhere(_: Visit) -> Response:
    raise MESSAGES.error("page_unknown")
