"""Opting in to referrals, and out."""

from collections.abc import Sequence

from circle_hub_contracts import JsonObject

from ..access import Audit, Caller, require_admin
from ..builtin import TOPICS
from ..records import Accounts, Store, pointers
from ..wiring import wired
from ..wording import MESSAGES

_MOST_TOPICS, _LONGEST = 30, 100


@wired
class Topics:
    store: Store
    accounts: Accounts
    audit: Audit

    def declare_topics(
        self,
        caller: Caller,
        name: str,
        topics: Sequence[str],
        contact: str | None,
        clear: bool,
    ) -> JsonObject:
        """Set a user's topics and contact. A value that is not given is kept."""
        if name != caller.user.name:
            require_admin(caller)
        user, store = self.accounts.named(name), self.store
        with store.read() as connection:
            declared = pointers.get(connection, TOPICS + user.id) or {
                "topics": [],
                "contact": None,
            }
        if topics or contact is not None or clear:
            named = list(dict.fromkeys(filter(None, map(str.strip, topics)))) or declared["topics"]
            reach = (contact or declared["contact"] or "").strip()
            if not clear and (
                not reach or len(named) > _MOST_TOPICS or max(map(len, [reach, *named])) > _LONGEST
            ):
                raise MESSAGES.error("topics_wrong", most=_MOST_TOPICS, longest=_LONGEST)
            declared = (
                {"topics": [], "contact": None} if clear else {"topics": named, "contact": reach}
            )
            with self.audit.recorded(
                caller, "user.topics", user=name, found=not clear
            ) as connection:
                pointers.put(connection, TOPICS + user.id, None if clear else declared)
        return {"user": name, **declared}
