"""Beds: an executor, set up for one device of one product."""

import codecs
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from sqlalchemy import Connection

from circle_hub_contracts import Executor, HubError, Problem, RecoverableError, Setting

from ..connectors import Resource, Resources, value_of
from ..packs import Packs, PackVersion
from ..records import Store, pointers
from ..wording import MESSAGES
from .host_keys import fingerprints
from .patterns import finder

_PREFIX = "bed/"
_HOST = re.compile(r"[\w.:%-]{1,253}", re.ASCII)
_PATTERNS = ("prompt", "pager", "error")
_DEFAULTS: dict[str, dict[str, str | None]] = {
    "tcp": {"username": "", "password": ""},
    "ssh": {"username": None, "password": None, "host_key": None, "encoding": "utf-8"}
    | dict.fromkeys(_PATTERNS),
}


class Bed(Resource):
    executor: str
    product: str
    build: str
    """What the device is expected to run."""
    classes: tuple[str, ...]
    """The classes of commands that may ever be sent to it."""


@dataclass(frozen=True)
class Wiring:
    """How a bed is reached. It holds no password."""

    pack: PackVersion
    executor: Executor
    settings: Mapping[str, str]

    @property
    def address(self) -> tuple[str, int]:
        return self.settings["host"], int(self.settings["port"])

    @property
    def origin(self) -> str:
        """What a password and an authorization are bound to."""
        return "{}://{}:{}".format(self.executor.transport, *self.address)

    @property
    def seconds(self) -> float:
        return float(self.settings["timeout"])


def settings_of_executor(executor: Executor) -> tuple[Setting, ...]:
    """The core's settings for an executor, which may override their defaults by name."""
    defaults = {"host": None, "port": None, **_DEFAULTS[executor.transport]}
    defaults |= {"identity": "", "timeout": "30", "separators": ""}
    own = {
        name: Setting(name=name, title=MESSAGES.text(f"bed_setting_{name}"), default=default)
        for name, default in defaults.items()
    }
    return tuple((own | {each.name: each for each in executor.settings}).values())


class Beds:
    def __init__(self, store: Store, packs: Packs, resources: Resources) -> None:
        self._store = store
        self._packs = packs
        self._resources = resources

    def all(self) -> list[Bed]:
        with self._store.read() as connection:
            found = pointers.under(connection, _PREFIX)
        return [Bed.model_validate(found[name]) for name in sorted(found)]

    def get(self, name: str) -> Bed | None:
        if not name.isprintable():
            return None
        with self._store.read() as connection:
            value = pointers.get(connection, _PREFIX + name)
        return Bed.model_validate(value) if value else None

    def named(self, name: str) -> Bed:
        if bed := self.get(name):
            return bed
        known = ", ".join(each.name for each in self.all()) or "-"
        raise MESSAGES.error("bed_unknown", name=ascii(name[:80]), known=known)

    def put(self, connection: Connection, name: str, bed: Bed | None) -> None:
        pointers.put(connection, _PREFIX + name, bed and bed.model_dump())

    def swap(self, connection: Connection, old: Bed | None, new: Bed) -> None:
        before = old and old.model_dump()
        if not pointers.swap(connection, _PREFIX + new.name, before, new.model_dump()):
            raise MESSAGES.error("changed_meanwhile", name=new.name)

    def executors(self) -> list[tuple[PackVersion, Executor]]:
        teams = (pack for pack in self._packs.active() if not pack.owner)
        return [(pack, each) for pack in teams for each in pack.manifest.executors]

    def executor(self, name: str, pack_name: str | None = None) -> tuple[PackVersion, Executor]:
        for pack, executor in (offered := self.executors()):
            if executor.name == name and pack_name in (None, pack.name):
                return pack, executor
        known = ", ".join(executor.name for _, executor in offered) or "-"
        raise MESSAGES.error("executor_unknown", name=ascii(name[:80]), known=known)

    def origin(self, bed: Bed, variables: Mapping[str, str] | None = None) -> str | None:
        """The bed's address, or `None` if a setting is invalid."""
        try:
            return self.wiring(bed, variables).origin
        except RecoverableError:
            return None

    def wiring(self, bed: Bed, variables: Mapping[str, str] | None = None) -> Wiring:
        """Validate the settings. One error lists every problem, without echoing any value."""
        pack, executor = self.executor(bed.executor, bed.pack)
        declared = {each.name: each for each in settings_of_executor(executor)}
        variables = self._resources.variables() if variables is None else variables
        found = {
            key: value_of(bed, setting, variables) if key in bed.settings else setting.default
            for key, setting in declared.items()
        }
        values = {k: v for k, v in found.items() if isinstance(v, str) and k != "password"}
        problems = [
            *(
                MESSAGES.problem("resource_setting_unknown", key=k[:80], known=", ".join(declared))
                for k in bed.settings
                if k not in declared
            ),
            *(
                value
                or MESSAGES.problem("resource_setting_missing", key=k, title=declared[k].title)
                for k, value in found.items()
                if not isinstance(value, str)
            ),
            *_unfit(values, declared),
        ]
        if problems:
            raise HubError(*problems)
        return Wiring(pack, executor, values)


def _unfit(values: Mapping[str, str], declared: Mapping[str, Setting]) -> Iterator[Problem]:
    for key, value in values.items():
        if not _fits(key, value):
            yield MESSAGES.problem("resource_setting_wrong", key=key, fit=declared[key].title)


def _fits(key: str, value: str) -> bool:
    try:
        if key in _PATTERNS:
            return not finder(value)("")
        match key:
            case "host":
                return bool(_HOST.fullmatch(value) and value.encode("idna"))
            case "port":
                return 0 < int(value) < 65_536
            case "host_key":
                return bool(fingerprints(value))
            case "encoding":
                # A line's end and the prompt are looked for as ASCII.
                return "a#\n".encode(codecs.lookup(value).name) == b"a#\n"
    except (ValueError, LookupError):
        return False
    return True
