"""Resources and variables: a system pack, set up for one real server."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from circle_hub_contracts import HubError, Problem, Scheme, Setting, Shape, System, cached_property

from ..packs import Packs, PackVersion
from ..records import Store, pointers
from ..wording import MESSAGES

if TYPE_CHECKING:
    from httpx2 import URL

_NAME = re.compile(r"[^\W\d_][\w.-]{0,63}")
_FORM = re.compile(r"\$\{(var|secret):([^}]*)\}")
_SECONDS = re.compile(r"(?=.*[1-9])\d{1,4}(\.\d+)?", re.ASCII)
_PASSWORD, _TOKEN = "password", "token"


class _Token(Setting):
    """A core setting that names a secret, unlike a pack's own setting of the same name."""


class Resource(Shape):
    name: str
    pack: str
    settings: dict[str, str]
    """As the admin gave them, with `${var:…}` and `${secret:…}` unexpanded."""

    @property
    def secret(self) -> str | None:
        form = _FORM.fullmatch(self.settings.get(_PASSWORD) or self.settings.get(_TOKEN, ""))
        return form[2] if form and form[1] == "secret" else None

    def names_variable(self, name: str) -> bool:
        return f"${{var:{name}}}" in self.settings.values()


@dataclass(frozen=True)
class Configured:
    resource: Resource
    pack: PackVersion
    system: System
    settings: dict[str, str]
    """With defaults and variables filled in, and without the credential."""

    @property
    def name(self) -> str:
        return self.resource.name

    @cached_property
    def base(self) -> "URL":
        from .addresses import base_url

        root = self.settings.get(self.system.root_setting or "", "")
        url = base_url(self.settings["url"], root)
        if url is None:
            raise MESSAGES.error("resource_url_wrong", name=self.name)
        return url

    @property
    def origin(self) -> str:
        from .addresses import origin_of

        return self.settings["path"] if self.system.is_local else origin_of(self.base)

    @property
    def seconds(self) -> float:
        return float(self.settings["timeout"])


def require_valid_name(name: str) -> None:
    if not _NAME.fullmatch(name) or name in tuple(Scheme):
        raise MESSAGES.error("name_unfit", name=ascii(name[:80]))


def settings_of(system: System) -> tuple[Setting, ...]:
    """The core's own settings for such a system, then the pack's."""
    defaults: dict[str, str | None] = {"path": None} if system.is_local else {"url": None}
    if system.login and system.login.form == "borrowed":
        defaults["login_from"] = None
    elif system.login and system.login.form == "bearer":
        defaults[_TOKEN] = ""
    elif system.login:
        defaults |= {"username": None, _PASSWORD: None}
    if system.login and system.envelope:
        defaults["expired_codes"] = ""
    if not system.is_local:
        defaults["timeout"] = "60"
    own = (
        (_Token if name == _TOKEN else Setting)(
            name=name, title=MESSAGES.text(f"resource_setting_{name}"), default=default
        )
        for name, default in defaults.items()
    )
    return (*own, *system.settings)


class Resources:
    def __init__(self, store: Store, packs: Packs) -> None:
        self._store = store
        self._packs = packs

    def all(self) -> list[Resource]:
        with self._store.read() as connection:
            found = pointers.under(connection, "resource/")
        return [Resource.model_validate(found[name]) for name in sorted(found)]

    def get(self, name: str) -> Resource | None:
        if not _NAME.fullmatch(name):
            return None
        with self._store.read() as connection:
            value = pointers.get(connection, f"resource/{name}")
        return Resource.model_validate(value) if value else None

    def named(self, name: str) -> Resource:
        if resource := self.get(name):
            return resource
        known = ", ".join(each.name for each in self.all()) or "-"
        raise MESSAGES.error("resource_unknown", name=ascii(name[:80]), known=known)

    def put(self, connection: Connection, name: str, resource: Resource | None) -> None:
        pointers.put(connection, f"resource/{name}", resource and resource.model_dump())

    def borrowers(self, name: str) -> list[Resource]:
        """The resources that use this resource's login."""
        variables = {f"${{var:{key}}}": value for key, value in self.variables().items()}
        lenders = ((each, each.settings.get("login_from", "")) for each in self.all())
        return [each for each, lender in lenders if variables.get(lender, lender) == name]

    def variables(self) -> dict[str, str]:
        with self._store.read() as connection:
            return dict(sorted(pointers.under(connection, "variable/").items()))

    def put_variable(self, connection: Connection, name: str, value: str | None) -> None:
        pointers.put(connection, f"variable/{name}", value)

    def system_of(self, resource: Resource) -> System | None:
        pack = self._packs.named(resource.pack)
        return pack.manifest.system if pack else None

    def configured(self, resource: Resource) -> Configured:
        """Validate the settings. One error lists every problem, without echoing any value."""
        pack = self._packs.named(resource.pack)
        if pack is None or pack.manifest.system is None:
            known = ", ".join(each.name for each in self._packs.active() if each.manifest.system)
            raise MESSAGES.error("system_pack_unknown", pack=resource.pack, known=known or "-")
        declared = {each.name: each for each in settings_of(pack.manifest.system)}
        problems = [
            MESSAGES.problem("resource_setting_unknown", key=key[:80], known=", ".join(declared))
            for key in resource.settings
            if key not in declared
        ]
        values, variables = {}, self.variables()
        for key, setting in declared.items():
            value = value_of(resource, setting, variables)
            if isinstance(value, Problem):
                problems.append(value)
            elif not _is_credential(setting):
                values[key] = value
        if problems:
            raise HubError(*problems)
        return Configured(resource, pack, pack.manifest.system, values)

    def lender(self, borrower: Configured) -> Configured:
        """The resource whose login is used: the one itself, unless it borrows another's."""
        if "login_from" not in borrower.settings:
            return borrower
        lender = self.configured(self.named(borrower.settings["login_from"]))
        if lender.system.login is None or lender.system.login.form != "token":
            raise MESSAGES.error("lender_has_no_token", name=lender.name)
        return lender


def _is_credential(setting: Setting) -> bool:
    return setting.name == _PASSWORD or isinstance(setting, _Token)


def value_of(resource: Resource, setting: Setting, variables: Mapping[str, str]) -> str | Problem:
    """A setting's value with its default or variable filled in, or else its problem."""
    key, value = setting.name, resource.settings.get(setting.name) or setting.default
    if value is None:
        return MESSAGES.problem("resource_setting_missing", key=key, title=setting.title)
    form = _FORM.fullmatch(value)
    if _is_credential(setting) and value:
        is_secret = resource.secret and _NAME.fullmatch(resource.secret)
        return value if is_secret else MESSAGES.problem("credential_in_clear", key=key)
    if form and form[1] == "secret":
        return MESSAGES.problem("secret_misplaced", key=key)
    if form and form[2] not in variables:
        return MESSAGES.problem("variable_unknown", name=form[2])
    value = variables[form[2]] if form else value
    if setting.choices and value.lower() not in setting.choices:
        return MESSAGES.problem("resource_setting_wrong", key=key, fit=" | ".join(setting.choices))
    if key == "url" and not _is_a_base_url(value):
        return MESSAGES.problem("resource_url_wrong", name=resource.name)
    if (key == "timeout" and not _SECONDS.fullmatch(value)) or (
        key == "path" and not Path(value).is_absolute()
    ):
        return MESSAGES.problem("resource_setting_wrong", key=key, fit=setting.title)
    return value.lower() if setting.choices else value


def _is_a_base_url(text: str) -> bool:
    from .addresses import base_url

    return base_url(text) is not None
