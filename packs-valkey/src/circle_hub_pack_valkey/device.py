"""The server's command classes, and how to identify a server.

A command in no table is `admin`, so one that a later version adds needs that authorization.
"""

import re

from circle_hub_contracts import CommandClass, Device, Identity

from .wording import MESSAGES

_READ = """
    bitcount bitfield_ro bitpos command dbsize dump echo exists expiretime geodist geohash geopos
    georadius_ro georadiusbymember_ro geosearch get getbit getrange hexists hexpiretime hget hgetall
    hkeys hlen hmget hpexpiretime hpttl hrandfield hscan hstrlen httl hvals info keys lcs lindex
    llen lpos lrange memory|usage mget object pexpiretime pfcount ping pttl randomkey scan scard
    sdiff sinter sintercard sismember smembers smismember sort_ro srandmember sscan strlen substr
    sunion time touch ttl type xinfo xlen xpending xrange xread xrevrange zcard zcount zdiff zinter
    zintercard zlexcount zmscore zrandmember zrange zrangebylex zrangebyscore zrank zrevrange
    zrevrangebylex zrevrangebyscore zrevrank zscan zscore zunion
"""
_WRITE = """
    append bitfield bitop blmove blmpop blpop brpop brpoplpush bzmpop bzpopmax bzpopmin copy decr
    decrby del delifeq expire expireat geoadd georadius georadiusbymember geosearchstore getdel
    getex getset hdel hexpire hexpireat hgetdel hgetex hincrby hincrbyfloat hmset hpersist hpexpire
    hpexpireat hset hsetex hsetnx incr incrby incrbyfloat linsert lmove lmpop lpop lpush lpushx lrem
    lset ltrim move mset msetex msetnx persist pexpire pexpireat pfadd pfmerge psetex rename
    renamenx rpop rpoplpush rpush rpushx sadd sdiffstore set setbit setex setnx setrange sinterstore
    smove sort spop srem sunionstore unlink xack xadd xautoclaim xclaim xdel xgroup xreadgroup
    xsetid xtrim zadd zdiffstore zincrby zinterstore zmpop zpopmax zpopmin zrangestore zrem
    zremrangebylex zremrangebyrank zremrangebyscore zunionstore
"""
# These are separate from `write` because they change what later lines do: inside MULTI, a cleanup
# is only queued.
_SESSION = "discard exec multi select unwatch watch"
_TABLES = {"read": _READ, "write": _WRITE, "session": _SESSION, "admin": "*"}


def device() -> Device:
    classes = tuple(
        CommandClass(
            id=name,
            title=MESSAGES.text(f"class_{name}"),
            commands=tuple(each.replace("|", " ") for each in table.split()),
            changes=name != "read",
        )
        for name, table in _TABLES.items()
    )
    return Device(classes=classes, probes=("INFO server",))


def identity_in(info: str) -> Identity:
    """A Valkey server also gives the Redis version that it is compatible with."""
    fields = dict(re.findall(r"^(\w+):(\S[^\r\n]*)", info, re.MULTILINE))
    names = (fields.get(each) for each in ("run_id", "availability_zone", "config_file"))
    redis = fields.get("redis_version")
    build = fields.get("valkey_version") or (redis and f"redis-{redis}")
    return Identity(build=build, names=tuple(filter(None, names)))
