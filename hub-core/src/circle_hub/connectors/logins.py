"""Logins shared by all processes: one attempt at a time, and no retry after a failure."""

import time

from sqlalchemy import Connection

from circle_hub_contracts import HubError, Problem, RecoverableError, Shape

from ..records import Kind, Provenance, Store, pointers
from ..wording import MESSAGES
from .credentials import Credential
from .resources import Configured, Resource
from .vault import Vault
from .wire import UntriedError, Wire

_GUESS_SECONDS = 600
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 10


class _State(Shape):
    secret: str = ""
    """The secret's name and version that this state is for. A new version resets the state."""
    token: str | None = None
    """Encrypted by the vault."""
    expires: int | None = None
    trying_until: float | None = None
    guessed_at: float | None = None
    """When a refused request was last assumed to mean that the token had expired."""
    stop: Problem | None = None


class Logins:
    def __init__(self, store: Store, vault: Vault, wire: Wire) -> None:
        self._store = store
        self._vault = vault
        self._wire = wire

    def credential(self, user: Configured, owner: Configured) -> Credential:
        """`user` is `owner`, or borrows its login: at the same origin, or as a named consumer."""
        name, login = owner.resource.secret, owner.system.login
        assert name is not None and login is not None
        secret = self._vault.get(name)
        if secret is None:
            raise MESSAGES.error("secret_missing", name=name, to=owner.name)
        password = self._vault.reveal(secret, owner.name, owner.origin)
        if user.origin not in (owner.origin, secret.consumers.get(user.name)):
            both = secret.named_with(user.name)
            raise MESSAGES.error("secret_not_for", name=name, to=both, origin=user.origin)
        return Credential(owner, login, f"{name}@{secret.version}", password)

    def token(
        self, credential: Credential, refused: str | None = None, *, is_guess: bool = False
    ) -> tuple[str, bool]:
        """Return the token, and whether it was issued during this call.

        With `refused`, get a new one, unless expiry was already assumed a short while ago.
        """
        name, has_waited = credential.owner.name, False
        while True:
            stored, state = self._state(name, credential.version)
            now = self._store.clock().timestamp()
            if state.stop:
                raise _stopped(name, state.stop)
            if state.trying_until is not None:
                # The process that was logging in died, so the result is unknown.
                if now > state.trying_until:
                    stop = MESSAGES.problem("login_interrupted", name=name)
                    self._swap(name, stored, _State(secret=state.secret, stop=stop))
                has_waited = True
                time.sleep(_POLL_SECONDS)
                continue
            token = state.token and self._vault.unseal(state.token, credential.binding)
            if token and (state.expires is None or now < state.expires):
                is_too_soon = is_guess and now - (state.guessed_at or 0) < _GUESS_SECONDS
                if token != refused or is_too_soon or has_waited:
                    return token, has_waited
            trying = _State(
                secret=credential.version,
                trying_until=now + 4 * credential.owner.seconds + _GRACE_SECONDS,
                guessed_at=now if is_guess else state.guessed_at,
            )
            if self._swap(name, stored, trying):
                return self._log_in(credential, trying, state), True

    def stop(self, credential: Credential, problem: Problem) -> None:
        stored, _ = self._state(credential.owner.name, credential.version)
        self._swap(credential.owner.name, stored, _State(secret=credential.version, stop=problem))

    def stop_of(self, resource: Resource) -> HubError | None:
        secret = self._vault.get(resource.secret) if resource.secret else None
        stop = secret and self._state(resource.name, f"{secret.name}@{secret.version}")[1].stop
        return _stopped(resource.name, stop) if stop else None

    def resume(self, connection: Connection, name: str) -> None:
        stored = pointers.get(connection, f"login/{name}")
        if _State.model_validate(stored or {}).stop:
            pointers.swap(connection, f"login/{name}", stored, None)

    def _log_in(self, credential: Credential, trying: _State, before: _State) -> str:
        name, held = credential.owner.name, trying.model_dump(mode="json")
        try:
            token, expires = credential.log_in(self._wire)
        except UntriedError:
            self._swap(name, held, before)
            raise
        except RecoverableError as error:
            self._swap(name, held, _State(secret=trying.secret, stop=error.problems[0]))
            raise _stopped(name, error.problems[0]) from None
        # An expiry in the past means clock skew. Using it would make every read log in.
        is_ahead = expires is not None and expires > self._store.clock().timestamp()
        done = _State(
            secret=trying.secret,
            token=self._vault.seal(token, credential.binding),
            expires=expires if is_ahead else None,
            guessed_at=trying.guessed_at,
        )
        self._swap(name, held, done)
        return token

    def _state(self, name: str, version: str) -> tuple[object, _State]:
        with self._store.read() as connection:
            stored = pointers.get(connection, f"login/{name}")
        state = _State.model_validate(stored or {})
        return stored, state if version == state.secret else _State()

    def _swap(self, name: str, stored: object, new: _State) -> bool:
        with self._store.write() as connection:
            done = pointers.swap(connection, f"login/{name}", stored, new.model_dump(mode="json"))
            if done and new.stop:
                body = {"resource": name, "code": new.stop.code, "cause": new.stop.message.en}
                about = Provenance(subject=f"resource/{name}")
                self._store.append(connection, Kind.REQUEST, body, about, "stop@1")
        return done


def _stopped(name: str, cause: Problem) -> HubError:
    return HubError(cause, MESSAGES.problem("resource_stopped", name=name))
