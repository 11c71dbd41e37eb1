"""The team's OpenID provider: the authorization code flow with PKCE, through Authlib."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import BaseApp, FrameworkIntegration, OAuth2Mixin, OpenIDMixin
from authlib.integrations.httpx_client import OAuth2Client
from httpx2 import HTTPError, InvalidURL, Response
from joserfc.errors import JoseError

from circle_hub_contracts import Shape

from ..admin import ProviderIdentity
from ..settings import Settings
from ..wording import MESSAGES

log = logging.getLogger(__name__)

_SECONDS = 15
_FAILURES = (
    AuthlibBaseError,
    JoseError,
    HTTPError,
    InvalidURL,
    LookupError,
    RuntimeError,
    ValueError,
)


class SignInAttempt(Shape):
    """What the browser keeps while it is with the provider."""

    state: str
    nonce: str
    code_verifier: str
    next: str


class _Client(OAuth2Mixin[Response], OpenIDMixin, BaseApp[Response]):
    client_cls = OAuth2Client


class Provider:
    """Made for each request, so that it always has the provider's current keys."""

    def __init__(self, settings: Settings, callback: str) -> None:
        self._settings = settings
        self._callback = callback
        groups = " groups" if settings.oidc_groups else ""
        self._client = _Client(
            FrameworkIntegration("oidc"),
            client_id=settings.oidc_client_id,
            client_secret=settings.oidc_client_secret.get_secret_value() or None,
            server_metadata_url=f"{settings.oidc_issuer}/.well-known/openid-configuration",
            client_kwargs={
                "scope": settings.oidc_scopes or f"openid profile email{groups}",
                "code_challenge_method": "S256",
                "timeout": _SECONDS,
            },
        )

    def begin(self, wanted: str) -> tuple[str, SignInAttempt]:
        """Where to send the browser."""
        with _failures_explained():
            made = self._client.create_authorization_url(self._callback)
        return made["url"], SignInAttempt.model_validate(made | {"next": wanted})

    def identify(self, code: str, attempt: SignInAttempt) -> ProviderIdentity:
        """Authlib checks the ID token's signature, issuer, audience, expiry and nonce."""
        settings, client = self._settings, self._client
        with _failures_explained():
            token = client.fetch_access_token(
                self._callback, code=code, code_verifier=attempt.code_verifier
            )
            if (signed := client.parse_id_token(token, attempt.nonce)) is None:
                raise ValueError("no ID token")
            claims = dict(signed)
            needed = [
                settings.oidc_name_claim,
                *[settings.oidc_groups_claim] * bool(settings.oidc_groups),
            ]
            if set(needed) - claims.keys() and "userinfo_endpoint" in client.server_metadata:
                claims = dict(client.userinfo(token={**token, "userinfo": signed})) | claims
        name, groups = claims.get(settings.oidc_name_claim), claims.get(settings.oidc_groups_claim)
        is_unverified = (
            settings.oidc_name_claim == "email" and claims.get("email_verified") is not True
        )
        if not isinstance(name, str) or is_unverified:
            raise MESSAGES.error("provider_gave_no_name", claim=settings.oidc_name_claim)
        listed = groups if isinstance(groups, list) else [groups]
        named = frozenset(each for each in listed if isinstance(each, str))
        return ProviderIdentity(str(claims["iss"]), str(claims["sub"]), name, named)


@contextmanager
def _failures_explained() -> Iterator[None]:
    try:
        yield
    except _FAILURES as error:
        log.warning("Signing in through the provider failed: %r", error)
        raise MESSAGES.error("provider_failed", cause=str(error)[:200]) from None
