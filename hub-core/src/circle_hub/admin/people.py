"""Actions on users and tokens. Each is recorded with its change, in one transaction."""

from collections.abc import Sequence
from dataclasses import asdict

from circle_hub_contracts import JsonObject

from ..access import Audit, Caller, require_admin
from ..packs import ASSIGNABLE_KINDS, Packs
from ..records import Accounts, User
from ..wiring import wired
from ..wording import MESSAGES
from .job_times import interval_of
from .sessions import close_sessions


@wired
class People:
    accounts: Accounts
    packs: Packs
    audit: Audit

    def add_user(self, caller: Caller, name: str, admin: bool) -> JsonObject:
        with self.audit.admin_action(caller, "user.add", user=name, admin=admin) as connection:
            user = self.accounts.add(connection, name, admin)
        return self._user(user)

    def assignable(self) -> list[str]:
        """The team's workflows and extensions. Personal packs can't be assigned."""
        packs = (p for p in self.packs.active() if p.manifest.kind in ASSIGNABLE_KINDS)
        return [pack.name for pack in packs if not pack.owner]

    def assign(
        self, caller: Caller, name: str, packs: Sequence[str], assigned: bool = True
    ) -> JsonObject:
        require_admin(caller)
        user = self.accounts.named(name)
        known = self.assignable()
        for pack in packs:
            if pack not in known and (assigned or pack not in self.accounts.packs_of(user)):
                raise MESSAGES.error(
                    "pack_not_assignable", pack=pack, known=", ".join(known) or "-"
                )
        action = "user.assign" if assigned else "user.unassign"
        change = self.accounts.assign if assigned else self.accounts.unassign
        with self.audit.admin_action(caller, action, user=name, packs=list(packs)) as connection:
            for pack in packs:
                change(connection, user, pack)
        return self._user(user)

    def set_disabled(self, caller: Caller, name: str, disabled: bool) -> JsonObject:
        require_admin(caller)
        user, action = self.accounts.named(name), "user.disable" if disabled else "user.enable"
        with self.audit.admin_action(caller, action, user=name) as connection:
            self.accounts.set_disabled(connection, user, disabled)
            if disabled:
                close_sessions(connection, user)
        return self._user(self.accounts.named(name))

    def list_users(self, caller: Caller) -> list[JsonObject]:
        require_admin(caller)
        return [self._user(user) for user in self.accounts.all()]

    def create_token(self, caller: Caller, name: str, expires: str | None = None) -> JsonObject:
        """`expires` is a time such as `30d`. Without it the token lasts until it is revoked."""
        if name != caller.user.name:
            require_admin(caller)
        user = self.accounts.named(name)
        if user.disabled:
            raise MESSAGES.error("user_disabled", name=name)
        life = None if expires is None else interval_of(expires.strip().lower())
        if expires is not None and life is None:
            raise MESSAGES.error("token_life_wrong", given=expires[:80])
        with self.audit.recorded(caller, "token.create", user=name, expires=expires) as connection:
            token, secret = self.accounts.create_token(connection, user, life)
        return {"token": secret, "id": token.id, "user": name, "expires_at": token.expires_at}

    def revoke_token(self, caller: Caller, id_or_secret: str) -> JsonObject:
        if id_or_secret not in (each["id"] for each in self.own_tokens(caller)):
            require_admin(caller)
        token_id = self.accounts.token_id(id_or_secret)
        user = next(each.user for each in self.accounts.tokens() if each.id == token_id)
        with self.audit.recorded(caller, "token.revoke", user=user, token=token_id) as connection:
            self.accounts.revoke_token(connection, token_id)
        return {"id": token_id, "revoked": True}

    def list_tokens(self, caller: Caller) -> list[JsonObject]:
        require_admin(caller)
        return [asdict(token) for token in self.accounts.tokens()]

    def own_tokens(self, caller: Caller) -> list[JsonObject]:
        return [asdict(each) for each in self.accounts.tokens() if each.user == caller.user.name]

    def _user(self, user: User) -> JsonObject:
        return {**asdict(user), "packs": [*sorted(self.accounts.packs_of(user))]}
