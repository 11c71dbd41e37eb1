"""Where a real server was found to accept other lines than its documentation says.

Two differences hold for all commands, and are in `arguments.py`: options come in any order and more
than once, and `numkeys` and its like count what follows them.
"""

from collections.abc import Container
from dataclasses import dataclass

from .dumps import Argument


@dataclass(frozen=True)
class Differences:
    """How one command differs from its documentation. Arguments are named as in the dump."""

    any_word: tuple[str, ...] = ()
    """Typed arguments or tokens whose type or spelling the server does not enforce."""
    numbers: tuple[str, ...] = ()
    """Documented as integers, though fractions work."""
    together: tuple[str, ...] = ()
    """Choices of which several may be given; the last counts."""
    loose: tuple[str, ...] = ()
    """Blocks whose last part is an option by itself."""
    movable: tuple[str, ...] = ()
    """Arguments that are documented as the last, and may come among the options."""
    optional: tuple[str, ...] = ()
    several: tuple[str, ...] = ()
    """Arguments after which the server ignores more words."""
    apart: tuple[str, ...] = ()
    """Options that rule each other out."""
    overridden: str | None = None
    """A choice of options whose value is checked only where the option comes last."""
    unsure: tuple[str, ...] = ()
    """Values that are checked or not, depending on the data."""
    positive: tuple[str, ...] = ()
    stream_ids: tuple[str, ...] = ()
    also: tuple[Argument, ...] = ()
    """Options that are not documented, or not by themselves."""
    once: bool = False
    """No option may be given twice."""
    undocumented: bool = False
    """It takes arguments that the dump does not describe."""


def _tokens(*tokens: str) -> tuple[Argument, ...]:
    return tuple(Argument(name=token, type="pure-token", token=token) for token in tokens)


_OVERFLOW = Argument(
    name="overflow", type="oneof", token="OVERFLOW", arguments=_tokens("WRAP", "SAT", "FAIL")
)
_NO_LIMIT = Argument(
    name="limit",
    type="block",
    token="LIMIT",
    arguments=(Argument(name="offset", type="integer"), *_tokens("-1")),
)
_TIMES = ("seconds", "milliseconds", "unix-time-seconds", "unix-time-milliseconds")
_TABLE = {
    "zcount zrangebyscore zrevrangebyscore zremrangebyscore": Differences(any_word=("min", "max")),
    "scan hscan sscan zscan": Differences(any_word=("cursor",), positive=("count",)),
    "bitfield bitfield_ro": (
        Differences(any_word=("offset",), movable=("operation",), also=(_OVERFLOW,))
    ),
    "zrevrange": Differences(also=(_NO_LIMIT,)),
    "httl hpttl hexpiretime hpexpiretime hpersist hgetdel": Differences(any_word=("fields",)),
    # They look for FIELDS from the first argument on, so the key itself can be that word.
    "hgetex hsetex": Differences(optional=("key",), unsure=_TIMES),
    "set getex msetex": Differences(overridden="expiration"),
    "zincrby": Differences(numbers=("increment",)),
    "zinter zunion zinterstore zunionstore": Differences(numbers=("weight",)),
    "sort sort_ro": Differences(together=("order",)),
    "expire pexpire expireat pexpireat hexpire hpexpire hexpireat hpexpireat": (
        Differences(together=("condition",))
    ),
    "georadius georadius_ro georadiusbymember georadiusbymember_ro geosearch geosearchstore": (
        Differences(together=("order", "store"), loose=("count-block",))
    ),
    "xadd xtrim": Differences(loose=("trim",), stream_ids=("id",)),
    "xpending": Differences(several=("consumer",)),
    "restore restore-asking": Differences(apart=("seconds", "frequency")),
    "lmpop blmpop zmpop bzmpop zrank zrevrank zrandmember hrandfield xinfo|stream": (
        Differences(once=True)
    ),
    "debug replconf psync pfdebug quit": Differences(undocumented=True),
}
_IN_LATER_REDIS = {
    "hexpire hpexpire hexpireat hpexpireat": Differences(movable=("fields",)),
    "hgetex hsetex": Differences(movable=("fields",), unsure=_TIMES),
    "set": Differences(overridden="expiration", together=("condition",)),
}
_ONLY_IN_LATER_REDIS = "xdelex"

ANSWERS_BY_ITSELF = ("command",)
"""Commands with subcommands that also work without one."""
COUNTS = ("numkeys", "numfields", "num-vertices", "numids")
CHECKED_GROUPS = (
    "string",
    "list",
    "set",
    "sorted-set",
    "hash",
    "bitmap",
    "hyperloglog",
    "geo",
    "stream",
    "generic",
    "transactions",
)
"""The commands on keys. The options of the others can't safely be tried on a server."""


def differences_for(commands: Container[str]) -> dict[str, Differences]:
    """For the server that has these commands."""
    rows = [*_TABLE.items(), *(_IN_LATER_REDIS.items() if _ONLY_IN_LATER_REDIS in commands else ())]
    return {name: row for names, row in rows for name in names.split()}
