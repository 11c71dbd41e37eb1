"""A member's own page: their tokens, and the configuration for their MCP client."""

import secrets

from starlette.responses import Response

from circle_hub_contracts import HubError

from ..clients import PROFILES, TOKEN_VARIABLE, configuration_text, over_http
from ..wording import MESSAGES
from .visit import Visit, go_to

_LIVES = ("7d", "30d", "90d", "365d")


def overview(visit: Visit, error: HubError | None = None, made: object = None) -> Response:
    url = visit.hub.addresses.console_url()
    clients = [
        {
            "name": client.value,
            "file": profile.file,
            "text": configuration_text(client, over_http(client, url, profile.answer_bytes)),
        }
        for client, profile in PROFILES.items()
    ]
    return visit.page(
        "account",
        error,
        made=made,
        tokens=visit.hub.people.own_tokens(visit.caller)[::-1],
        lives=_LIVES,
        once=secrets.token_hex(16),
        clients=clients,
        variable=TOKEN_VARIABLE,
    )


def make_token(visit: Visit) -> Response:
    assert visit.session is not None
    caller = visit.caller
    try:
        if visit.session.token_expires:  # Otherwise an expiring token could create a permanent one.
            raise MESSAGES.error("token_from_token")
        visit.hub.sessions.spend_form(caller.user, visit.sent("once"))
        made = visit.hub.people.create_token(
            caller, caller.user.name, visit.sent("expires") or None
        )
    except HubError as error:
        return overview(visit, error)
    return overview(visit, made=made)


def revoke_token(visit: Visit) -> Response:
    try:
        visit.hub.people.revoke_token(visit.caller, visit.sent("token"))
    except HubError as error:
        return overview(visit, error)
    return go_to("/account", done="revoked")
