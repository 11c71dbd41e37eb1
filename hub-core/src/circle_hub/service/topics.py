"""Opting in to referrals, and out."""

from collections.abc import Sequence

from circle_hub_contracts import JsonObject

from ..records import pointers
from ..runs import Caller, Engine, referrals
from ..wording import MESSAGES
from .actions import hold_to_admin, recorded

_MOST_TOPICS, _LONGEST = 30, 100


def declare_topics(
    engine: Engine,
    caller: Caller,
    name: str,
    topics: Sequence[str],
    contact: str | None,
    clear: bool,
) -> JsonObject:
    """What is not given stays as it was."""
    if name != caller.user.name:
        hold_to_admin(caller)
    user, store = engine.accounts.named(name), engine.store
    with store.read() as connection:
        declared = pointers.get(connection, referrals.TOPICS + user.id) or {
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
        declared = {"topics": [], "contact": None} if clear else {"topics": named, "contact": reach}
        with recorded(engine, caller, "user.topics", user=name, found=not clear) as connection:
            pointers.put(connection, referrals.TOPICS + user.id, None if clear else declared)
    return {"user": name, **declared}
