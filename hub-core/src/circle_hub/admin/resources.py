"""Admin actions on resources and variables."""

from collections.abc import Mapping

from circle_hub_contracts import Code, JsonObject, Term

from ..access import Audit, Caller, require_admin
from ..connectors import Connectors, Health, Resource, require_valid_name, settings_of
from ..devices import Lab
from ..packs import Packs
from ..wiring import wired
from ..wording import MESSAGES, problem_json

_LONGEST_VALUE = 4_000


class ResourceStatus(Term):
    UNTRIED = "untried", "尚未读取", "not tried yet"
    OK = "ok", "正常", "ok"
    MISCONFIGURED = "misconfigured", "设置有误", "a setting is wrong"
    UNREACHABLE = "unreachable", "无法连接", "unreachable"
    LOGIN_REFUSED = "login_refused", "登录被拒绝", "the login was refused"
    UNEXPECTED_REPLY = "unexpected_reply", "应答结构不符", "a reply of an unexpected shape"
    READ_REFUSED = "read_refused", "读取被拒绝", "the read was refused"
    FAILED = "failed", "出错", "failed"


_STATUS: dict[str, ResourceStatus] = {
    Code.SETTINGS_INVALID: ResourceStatus.MISCONFIGURED,
    Code.INVALID_ARGUMENT: ResourceStatus.MISCONFIGURED,
    Code.RESOURCE_UNREACHABLE: ResourceStatus.UNREACHABLE,
    Code.LOGIN_REFUSED: ResourceStatus.LOGIN_REFUSED,
    Code.REPLY_UNEXPECTED: ResourceStatus.UNEXPECTED_REPLY,
    Code.READ_REFUSED: ResourceStatus.READ_REFUSED,
    Code.ROUTE_REFUSED: ResourceStatus.READ_REFUSED,
}


@wired
class ResourceAdmin:
    packs: Packs
    connectors: Connectors
    lab: Lab
    audit: Audit

    def system_packs(self, caller: Caller) -> list[JsonObject]:
        """The system packs, each with the settings that its resources take."""
        require_admin(caller)
        return [
            {
                "pack": pack.name,
                "title": pack.manifest.title.to(caller.language),
                "settings": [
                    each.model_dump(mode="json") | {"title": each.title.to(caller.language)}
                    for each in settings_of(pack.manifest.system)
                ],
            }
            for pack in self.packs.active()
            if pack.manifest.system
        ]

    def list_resources(self, caller: Caller) -> list[JsonObject]:
        """The resources with their last known health. No system is contacted."""
        require_admin(caller)
        connectors = self.connectors
        return [
            _described(each, connectors.health(each), caller) for each in connectors.resources.all()
        ]

    def add_resource(
        self, caller: Caller, name: str, pack: str, settings: Mapping[str, str]
    ) -> JsonObject:
        require_admin(caller)
        require_valid_name(name)
        if self.connectors.resources.get(name):
            raise MESSAGES.error("resource_exists", name=name)
        if self.lab.beds.get(name):
            raise MESSAGES.error("bed_name_taken", name=name)
        return self._save(caller, "resource.add", name, pack, settings)

    def change_resource(self, caller: Caller, name: str, changes: Mapping[str, str]) -> JsonObject:
        """Change a resource's settings. An empty value resets one to its default."""
        require_admin(caller)
        before = self.connectors.resources.named(name)
        return self._save(caller, "resource.set", name, before.pack, {**before.settings, **changes})

    def try_resource(self, caller: Caller, name: str) -> JsonObject:
        """Test with one read, logging in if needed. A stopped resource is not contacted."""
        require_admin(caller)
        resource = self.connectors.resources.named(name)
        return _described(resource, self.connectors.probe(resource), caller)

    def resume_resource(self, caller: Caller, name: str) -> JsonObject:
        require_admin(caller)
        connectors, resources = self.connectors, self.connectors.resources
        resource = resources.named(name)
        owner = resources.lender(resources.configured(resource)).name
        with self.audit.admin_action(caller, "resource.resume", resource=name) as connection:
            connectors.logins.resume(connection, owner)
        return _described(resource, connectors.health(resource), caller)

    def remove_resource(self, caller: Caller, name: str) -> JsonObject:
        require_admin(caller)
        resources = self.connectors.resources
        resources.named(name)
        if others := [each.name for each in resources.borrowers(name)]:
            raise MESSAGES.error("resource_lends", name=name, others=", ".join(others))
        with self.audit.admin_action(caller, "resource.remove", resource=name) as connection:
            resources.put(connection, name, None)
        return {"name": name, "removed": True}

    def list_variables(self, caller: Caller) -> list[JsonObject]:
        require_admin(caller)
        return [{"name": n, "value": v} for n, v in self.connectors.resources.variables().items()]

    def set_variable(self, caller: Caller, name: str, value: str | None) -> JsonObject:
        """Set a variable, or remove it with `None`.

        A bed whose address changes as a result loses its authorizations.
        """
        require_admin(caller)
        require_valid_name(name)
        value = None if value is None else fit_value(name, value.strip())
        resources, beds = self.connectors.resources, self.lab.beds
        before = resources.variables()
        after = {key: each for key, each in (before | {name: value}).items() if each is not None}
        moved = [bed for bed in beds.all() if beds.origin(bed) != beds.origin(bed, after)]
        revoked = {bed.name: users for bed in moved if (users := self.lab.authorized(bed.name))}
        changed = [
            each for each in resources.all() if each.names_variable(name) and after != before
        ]
        about: JsonObject = {"revoked": {b: [*u] for b, u in revoked.items()}} if revoked else {}
        with self.audit.recorded(caller, "var.set", name=name, value=value, **about) as connection:
            for each in changed:
                self.connectors.forget_health(connection, each.name)
            for bed in moved:
                self.lab.revoke_all(connection, bed.name, caller.user)
            resources.put_variable(connection, name, value)
        return {"name": name, "value": value, **about}

    def _save(
        self, caller: Caller, action: str, name: str, pack: str, settings: Mapping[str, str]
    ) -> JsonObject:
        resource, resources = (
            Resource(name=name, pack=pack, settings=given_settings(settings)),
            self.connectors.resources,
        )
        resources.lender(resources.configured(resource))
        with self.audit.admin_action(caller, action, resource=resource.model_dump()) as connection:
            resources.put(connection, name, resource)
            self.connectors.forget_health(connection, name)
        return _described(resource, self.connectors.health(resource), caller)


def given_settings(settings: Mapping[str, str]) -> dict[str, str]:
    return {key: fit_value(key, value.strip()) for key, value in settings.items() if value.strip()}


def fit_value(name: str, value: str) -> str:
    if not value.replace("\u3000", " ").isprintable() or not 0 < len(value) <= _LONGEST_VALUE:
        raise MESSAGES.error("value_unfit", name=ascii(name[:80]))
    return value


def _described(resource: Resource, health: Health, caller: Caller) -> JsonObject:
    codes = [problem.code for problem in health.problems]
    status = ResourceStatus.OK if health.since else ResourceStatus.UNTRIED
    return resource.model_dump() | {
        "secret": resource.secret,
        "status": (_STATUS.get(codes[0], ResourceStatus.FAILED) if codes else status).value,
        "stopped": Code.RESOURCE_STOPPED in codes,
        "since": health.since,
        "problems": [problem_json(problem, caller.language) for problem in health.problems],
    }
