"""Sending a pack's request: the allow-list, the token, retries and redirects."""

from dataclasses import dataclass

from httpx2 import URL, InvalidURL, codes
from pydantic import JsonValue

from circle_hub_contracts import Code, HubError, Read, Reply

from ..records import Kind, Provenance, Store
from ..wording import MESSAGES
from .addresses import address, is_allowed
from .credentials import Credential
from .logins import Logins
from .rate_limits import PausedError, RateLimit
from .resources import Configured
from .wire import HttpAnswer, UntriedError, Wire

_ATTEMPTS = 3
_FIRST_WAIT_SECONDS = 0.25
_MOST_REDIRECTS = 5
_REDIRECTS = (301, 302, 303, 307, 308)


@dataclass(frozen=True)
class Transport:
    store: Store
    wire: Wire
    logins: Logins
    to: Configured
    credential: Credential | None

    def send(self, read: Read) -> Reply:
        method, shown = read.method, read.link or read.path
        try:
            url = address(self.to.base, read)
            for _ in range(_MOST_REDIRECTS + 1):
                if not is_allowed(self.to.base, self.to.system.routes, method, url):
                    raise self._refused(method, str(url.copy_with(userinfo=b"")))
                answer = self._authorized(method, url, read.body if method == "POST" else None)
                if answer.status not in _REDIRECTS:
                    return self._reply(answer)
                shown = answer.location
                url, method = url.join(shown), "GET" if answer.status == codes.SEE_OTHER else method
        except (InvalidURL, ValueError):
            raise self._refused(method, shown) from None
        raise MESSAGES.error("redirects_endless", url=url)

    def _authorized(self, method: str, url: URL, body: JsonValue) -> HttpAnswer:
        credential = self.credential
        if credential is None:
            return self._retried(method, url, body, None)
        token, is_fresh = self.logins.token(credential)
        answer = self._retried(method, url, body, token)
        refusal = answer.refusal(self.to.system.envelope)
        if refusal is None:
            return answer
        code, said = refusal
        if credential.login.form in ("basic", "bearer"):
            key = "login_refused" if credential.login.form == "basic" else "token_refused"
            error = MESSAGES.error(key, name=self.to.name, code=code, said=said)
            self.logins.stop(credential, error.problems[0])
            raise error
        listed = self.to.settings.get("expired_codes") or credential.owner.settings.get(
            "expired_codes", ""
        )
        expired = "".join(
            each if each.isalnum() or each in "-_" else " " for each in listed
        ).split()
        if is_fresh or (expired and code not in expired):
            return answer
        renewed, _ = self.logins.token(credential, token, is_guess=not expired)
        return answer if renewed == token else self._retried(method, url, body, renewed)

    def _retried(self, method: str, url: URL, body: JsonValue, token: str | None) -> HttpAnswer:
        from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

        headers, secrets = {}, []
        if self.credential and token:
            headers = self.credential.header(token)
            secrets = [token, self.credential.password, self.credential.sent]

        version = self.credential.version if self.credential else ""
        limit = RateLimit(self.store, self.to.name, f"{self.to.base} {version}")

        def attempt() -> HttpAnswer:
            limit.wait()
            answer = self.wire.send(method, url, body, headers, self.to.seconds)
            limit.note(answer.pause)
            is_limited = answer.pause is not None and answer.pause.is_refusal
            if is_limited or codes.is_server_error(answer.status):
                raise MESSAGES.error("server_failing", url=url, status=answer.status)
            return answer.without(secrets)

        return Retrying(
            retry=retry_if_exception(_may_pass),
            stop=stop_after_attempt(_ATTEMPTS),
            wait=wait_exponential(_FIRST_WAIT_SECONDS),
            reraise=True,
        )(attempt)

    def _reply(self, answer: HttpAnswer) -> Reply:
        envelope = self.to.system.envelope
        if not codes.is_success(answer.status):
            said = codes.get_reason_phrase(answer.status)
            raise MESSAGES.error("read_refused", url=answer.url, code=answer.status, said=said)
        if refusal := answer.refusal(envelope):
            raise MESSAGES.error("read_refused", url=answer.url, code=refusal[0], said=refusal[1])
        if envelope and answer.at(envelope.code) is None:
            raise answer.unexpected(envelope.code)
        return Reply(url=str(answer.url), body=answer.body, next_page=answer.next_page)

    def _refused(self, method: str, url: str) -> HubError:
        url = ascii(url[:500])[1:-1]
        with self.store.write() as connection:
            body = {"resource": self.to.name, "method": method, "url": url}
            about = Provenance(subject=f"resource/{self.to.name}")
            self.store.append(connection, Kind.REQUEST, body, about, "refused@1")
        return MESSAGES.error("route_refused", method=method, url=url, pack=self.to.pack.name)


def _may_pass(error: BaseException) -> bool:
    """Whether to retry: after a timeout, a 5xx or a rate limit, but not an unreachable host."""
    is_unanswered = isinstance(error, HubError) and error.code == Code.RESOURCE_UNREACHABLE
    return is_unanswered and not isinstance(error, UntriedError | PausedError)
