"""Mapping a person who signed in with the team's OpenID provider to an account."""

from dataclasses import dataclass

from sqlalchemy import Connection

from ..access import Audit, Caller
from ..records import OPERATOR, Accounts, Store, User, pointers, sha256
from ..wiring import wired
from ..wording import MESSAGES

_ACCOUNT_OF, _IDENTITY_OF = "identity/", "identity-of/"


@dataclass(frozen=True, slots=True)
class ProviderIdentity:
    issuer: str
    subject: str
    """Unlike the name, it never changes and never passes to another person."""
    name: str
    groups: frozenset[str]


@wired
class Identities:
    store: Store
    accounts: Accounts
    audit: Audit

    def admit(self, identity: ProviderIdentity) -> User:
        """Check the allow lists at every sign-in. The account is linked at the first one."""
        settings = self.store.settings
        is_named = _lower(identity.name) in map(_lower, settings.oidc_users)
        in_group = {*map(_lower, identity.groups)} & {*map(_lower, settings.oidc_groups)}
        if not (is_named or in_group):
            raise MESSAGES.error("identity_not_named", name=identity.name[:80])
        key = _ACCOUNT_OF + sha256(ascii((identity.issuer, identity.subject)).encode())
        with self.store.read() as connection:
            user_id = pointers.get(connection, key)
        user = self.accounts.with_id(user_id) if user_id else self._link(identity, key, is_named)
        if user.disabled:
            raise MESSAGES.error("identity_disabled", name=user.name)
        return user

    def unlink(self, caller: Caller, name: str) -> None:
        user = self.accounts.named(name)
        with self.audit.admin_action(caller, "user.unlink", user=name) as connection:
            if key := pointers.get(connection, _IDENTITY_OF + user.id):
                pointers.put(connection, key, None)
                pointers.put(connection, _IDENTITY_OF + user.id, None)

    def _link(self, identity: ProviderIdentity, key: str, is_named: bool) -> User:
        """Link an account. Group members may pick their own names, so they get no existing one."""
        same = [each for each in self.accounts.all() if _lower(each.name) == _lower(identity.name)]
        taken = MESSAGES.error("identity_name_taken", name=identity.name[:80])
        if same and (len(same) > 1 or not is_named or same[0].name == OPERATOR):
            raise taken
        with self.store.write() as connection:
            user = same[0] if same else self._new_member(connection, identity.name)
            for name, value in ((_IDENTITY_OF + user.id, key), (key, user.id)):
                if not pointers.swap(connection, name, None, value):
                    raise taken
            about = {"issuer": identity.issuer, "subject": identity.subject, "new": not same}
            caller = Caller(user, self.store.settings.lang)
            self.audit.add(connection, caller, "user.link", user=user.name, **about)
        return user

    def _new_member(self, connection: Connection, name: str) -> User:
        user = self.accounts.add(connection, name, admin=False)
        for pack in self.store.settings.oidc_packs:
            self.accounts.assign(connection, user, pack)
        return user


def _lower(name: str) -> bytes:
    """Lower only ASCII letters: Unicode case folding would turn the Kelvin sign into a k."""
    return name.encode(errors="backslashreplace").lower()
