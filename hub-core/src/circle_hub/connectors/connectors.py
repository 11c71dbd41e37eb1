"""Fetching the document for an external id, through requests that the resource's pack plans."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from sqlalchemy import Connection

from circle_hub_contracts import (
    BatchStep,
    Code,
    HubError,
    Listed,
    Problem,
    Read,
    RecoverableError,
    Reply,
    Shape,
    Step,
    cached_property,
)

from ..packs import Packs
from ..records import Kind, Provenance, Store, pointers, sha256
from ..telemetry import RESOURCE_READ
from ..wording import MESSAGES
from .directory import Directory
from .resources import Configured, Resource, Resources
from .vault import Vault

# The HTTP client is slow to import, and most commands send no request.
if TYPE_CHECKING:
    from .logins import Logins
    from .wire import Wire

StepT = TypeVar("StepT", Step, BatchStep)

_MOST_ROUNDS = 32
_MOST_READS = 2_000
_LONGEST_ID = 2_000
_IDS_AT_A_TIME = 2_000
_FROM_A_PACK = {Code.PARSE_FAILED: Code.REPLY_UNEXPECTED, Code.INVALID_ARGUMENT: Code.READ_REFUSED}
_OF_ONE_DOCUMENT = (Code.READ_REFUSED, Code.ROUTE_REFUSED, Code.LIMIT_EXCEEDED)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Fetched:
    id: str
    name: str
    data: bytes
    listed: tuple[Listed, ...]
    replies: tuple[Reply, ...]
    read_at: str


class Health(Shape):
    """How the latest read went. A missing document does not count against the resource."""

    since: str | None = None
    problems: tuple[Problem, ...] = ()


class Connectors:
    """Reads the business systems. Its errors give the real cause, and are for admins only."""

    def __init__(self, store: Store, packs: Packs) -> None:
        self._store = store
        self._packs = packs
        self.resources = Resources(store, packs)
        self.vault = Vault(store)

    @cached_property
    def _wire(self) -> "Wire":
        from .wire import Wire

        return Wire(self._store.settings.limit)

    @cached_property
    def logins(self) -> "Logins":
        from .logins import Logins

        return Logins(self._store, self.vault, self._wire)

    def fetch(self, external_id: str) -> Fetched:
        name, _, wanted = external_id.strip().partition(":")
        resource = self.resources.named(name)
        if not _is_fit(wanted):
            raise MESSAGES.error("external_id_unfit")
        with RESOURCE_READ.observed(resource.name), self._watching(name, wanted):
            to = self.resources.configured(resource)
            step, replies, send = self._converse(to, "hub_connect", Step, wanted)
            last = [send(step.download)] if step.download else []
            data = last[0].body if last else step.text.encode()
            self._store.settings.limit.hold("file", len(data))
        file, used = step.name or sha256(data)[:16], (*replies, *last)
        return Fetched(f"{to.name}:{wanted}", file, data, step.listed, used, self._store.now())

    def texts(self, name: str, wanted: Sequence[str]) -> dict[str, str]:
        """Many documents of one resource, by their ids in it. Those that it lacks are left out."""
        fit = [each for each in dict.fromkeys(wanted) if _is_fit(each)]
        to = self.resources.configured(self.resources.named(name))
        found: dict[str, str] = {}
        for at in range(0, len(fit), _IDS_AT_A_TIME):
            some = tuple(fit[at : at + _IDS_AT_A_TIME])
            subject = f"{some[0]} and {len(some) - 1} more"
            with RESOURCE_READ.observed(to.name), self._watching(name, subject):
                found |= self._converse(to, "hub_connect_many", BatchStep, some)[0].texts
        return found

    def reads_many(self, name: str) -> bool:
        return self.resources.configured(self.resources.named(name)).pack.has("hub_connect_many")

    def keep(self, fetched: Fetched, by: Provenance) -> str:
        """Store a document and the replies that it was made of, with where and when."""
        objects = self._store.objects
        digest = objects.put(fetched.data, packed=True)
        replies = [
            {"url": each.url, "digest": objects.put(each.body, packed=True)}
            for each in fetched.replies
        ]
        body = {"id": fetched.id, "digest": digest, "read_at": fetched.read_at, "replies": replies}
        with self._store.write() as connection:
            about = by.model_copy(update={"subject": digest})
            self._store.append(connection, Kind.REQUEST, body, about, "original@1")
        return digest

    def probe(self, resource: Resource) -> Health:
        try:
            self.fetch(f"{resource.name}:{self.resources.configured(resource).system.probe}")
        except RecoverableError as error:
            self._note(resource.name, error.problems)
        return self.health(resource)

    def health(self, resource: Resource) -> Health:
        with self._store.read() as connection:
            health = Health.model_validate(pointers.get(connection, _health(resource.name)) or {})
        try:
            owner = self._login_owner(resource)
        except RecoverableError as error:
            return Health(problems=error.problems)
        if stop := self.logins.stop_of(owner.resource):
            return Health(since=health.since, problems=stop.problems)
        is_resumed = any(each.code == Code.RESOURCE_STOPPED for each in health.problems)
        return Health() if is_resumed else health

    def forget_health(self, connection: Connection, name: str) -> None:
        """Reset the health of a resource, and of those that borrow its login."""
        borrowers = self.resources.borrowers(name)
        for each in (name, *(borrower.name for borrower in borrowers)):
            pointers.put(connection, _health(each), None)

    def close(self) -> None:
        if "_wire" in vars(self):
            self._wire.close()

    def _login_owner(self, resource: Resource) -> Configured:
        """The resource whose login is used. Raises if its settings or secret are wrong."""
        to = self.resources.configured(resource)
        owner = self.resources.lender(to)
        if to.system.login and owner.resource.secret:
            self.logins.credential(to, owner)
        return owner

    @contextmanager
    def _watching(self, name: str, wanted: str) -> Iterator[None]:
        """Update the resource's health from the outcome of the read in this block."""
        try:
            yield
        except RecoverableError as error:
            log.warning("%s:%s could not be read: %s", name, wanted, error)
            if error.code not in _OF_ONE_DOCUMENT:
                self._note(name, error.problems)
            raise
        self._note(name, ())

    def _converse(
        self, to: Configured, hook: str, shape: type[StepT], wanted: object
    ) -> tuple[StepT, tuple[Reply, ...], Callable[[Read], Reply]]:
        """Run the pack's requests. Return its last step, the replies, and the send function."""
        replies: dict[str, Reply] = {}
        send, limits, count = self._sender(to), self._store.settings.limit, 0
        for _ in range(_MOST_ROUNDS):
            step = self._step(to, hook, shape, wanted, replies)
            if (count := count + len(step.reads)) > _MOST_READS:
                break
            for key, read in step.reads.items():
                replies[key] = send(read)
                limits.hold("unpacked", sum(len(each.body) for each in replies.values()))
            if not step.reads:
                return step, tuple(replies.values()), send
        raise MESSAGES.error("connect_endless", pack=to.pack.name)

    def _sender(self, to: Configured) -> Callable[[Read], Reply]:
        from .transport import Transport

        if to.system.is_local:
            return Directory(Path(to.settings["path"]), self._store.settings).send
        owner = self.resources.lender(to)
        is_anonymous = to.system.login is None or owner.resource.secret is None
        credential = None if is_anonymous else self.logins.credential(to, owner)
        return Transport(self._store, self._wire, self.logins, to, credential).send

    def _step(
        self,
        to: Configured,
        hook: str,
        shape: type[StepT],
        wanted: object,
        replies: dict[str, Reply],
    ) -> StepT:
        arguments = {
            "resource": lambda: to.name,
            "wanted": lambda: wanted,
            "settings": lambda: to.settings,
            "replies": lambda: replies,
        }
        try:
            step = self._packs.call(to.pack, hook, shape, arguments)
        except RecoverableError as error:
            raise HubError(*map(_in_the_cores_terms, error.problems)) from None
        if step is None:
            raise MESSAGES.error("connect_endless", pack=to.pack.name)
        return step

    def _note(self, name: str, problems: tuple[Problem, ...]) -> None:
        if problems:
            try:
                self._login_owner(self.resources.named(name))
            except RecoverableError:
                # `health` detects this itself, and a stored problem would remain after the fix.
                return
        with self._store.read() as connection:
            before = pointers.get(connection, _health(name))
        if before is None or Health.model_validate(before).problems != problems:
            health = Health(since=self._store.now(), problems=problems)
            with self._store.write() as connection:
                pointers.put(connection, _health(name), health.model_dump(mode="json"))


def _is_fit(wanted: str) -> bool:
    return len(wanted) <= _LONGEST_ID and wanted.replace("\u3000", " ").isprintable()


def _health(name: str) -> str:
    return f"resource-health/{name}"


def _in_the_cores_terms(problem: Problem) -> Problem:
    code = next((own for theirs, own in _FROM_A_PACK.items() if theirs == problem.code), None)
    return problem.model_copy(update={"code": code.value}) if code else problem
