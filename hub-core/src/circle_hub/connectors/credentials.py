"""A resource's credential, and the one request that logs in with it."""

import hashlib
from base64 import b64encode
from dataclasses import dataclass, field

from httpx2 import codes

from circle_hub_contracts import Login, Read, Transform

from ..wording import MESSAGES
from .addresses import address
from .resources import Configured
from .wire import UntriedError, Wire

_LATEST_EXPIRY = 2**52
_SCHEMES = {"basic": "Basic ", "bearer": "Bearer "}


@dataclass(frozen=True)
class Credential:
    owner: Configured
    login: Login
    version: str
    """The secret's name and version."""
    password: str = field(repr=False)

    @property
    def transform(self) -> Transform:
        chosen = self.owner.settings.get(self.login.transform_setting or "", "")
        return self.login.transforms.get(chosen, Transform.PLAIN)

    @property
    def binding(self) -> list[str]:
        """The values that a token is bound to. It is invalid once any of them changes."""
        owner = self.owner
        user = owner.settings.get("username", "")
        return ["token", owner.name, str(owner.base), user, self.version, self.transform.value]

    @property
    def sent(self) -> str:
        if self.login.form == "basic":
            return b64encode(f"{self.owner.settings['username']}:{self.password}".encode()).decode()
        if self.login.form == "bearer":
            return self.password.strip()
        digest = hashlib.sha512(self.password.encode())
        match self.transform:
            case Transform.PLAIN:
                return self.password
            case Transform.SHA512_BASE64:
                return b64encode(digest.digest()).decode()
            case Transform.SHA512_HEX_BASE64:
                return b64encode(digest.hexdigest().encode()).decode()

    def header(self, token: str) -> dict[str, str]:
        prefix = _SCHEMES.get(self.login.form, self.login.prefix)
        return {"Authorization": prefix + token}

    def log_in(self, wire: Wire) -> tuple[str, int | None]:
        """Return a token and its expiry in epoch seconds, with no redirects or retries."""
        owner, login = self.owner, self.login
        if login.form == "bearer":
            if not _fits_a_header(self.sent):
                raise MESSAGES.error("token_unfit", name=owner.name)
            return self.sent, None
        url = address(owner.base, Read(path=login.path))
        if login.form == "basic":
            answer = wire.send(login.method, url, None, self.header(self.sent), owner.seconds)
        else:
            user = owner.settings["username"]
            form = {login.username_field: user, login.password_field: self.sent}
            answer = wire.send(login.method, url, {**form}, {}, owner.seconds)
        token = answer.at(*login.token_at)
        shown = answer.without([self.password, self.sent, token if isinstance(token, str) else ""])
        if refusal := shown.refusal(owner.system.envelope):
            raise MESSAGES.error("login_refused", name=owner.name, code=refusal[0], said=refusal[1])
        if login.form == "basic" and codes.is_server_error(answer.status):
            raise UntriedError(MESSAGES.problem("server_failing", url=url, status=answer.status))
        if login.form == "basic":
            return self.sent, None
        if answer.status != codes.OK or not isinstance(token, str) or not _fits_a_header(token):
            raise shown.unexpected(".".join(login.token_at))
        expiry = str(answer.at(*login.expiry_at)).partition(".")[0][:20]
        return token, min(int(expiry), _LATEST_EXPIRY) if expiry.isdecimal() else None


def _fits_a_header(token: str) -> bool:
    return token.isascii() and token.isprintable() and token == token.strip() != ""
