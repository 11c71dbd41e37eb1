"""The product packs' catalogs and build names, and command lines against them."""

import json
from functools import cache, partial

import fuzz_mutations as mutations
from fuzz_documents import sent
from fuzz_running import Target

import circle_hub_pack_famx as famx
import circle_hub_pack_valkey as valkey
from circle_hub.knowledge.catalog import Catalog
from circle_hub_contracts import BuildFile, Limits
from circle_hub_pack_famx import samples

SAMPLES = samples.invent(seed=1, count=8)


def _argument(name, kind="string", *flags, **more):
    return {"name": name, "type": kind, "flags": flags, **more}


def _token(word, *flags):
    return _argument(word.lower(), "pure-token", *flags, token=word)


_KEY, _CONDITION = _argument("key", "key"), [_token("NX"), _token("XX")]
_EXPIRY = [_argument("seconds", "integer", token="EX"), _token("KEEPTTL")]
_ARGUMENTS = {
    "set": [
        *(_KEY, _argument("value")),
        _argument("condition", "oneof", "optional", arguments=_CONDITION),
        _token("GET", "optional"),
        _argument("expiration", "oneof", "optional", arguments=_EXPIRY),
    ],
    "zadd": [
        _KEY,
        _argument("data", "block", "multiple", arguments=[_argument("s", "double"), _KEY]),
    ],
    "zunion": [
        *(_argument("numkeys", "integer"), _argument("key", "key", "multiple")),
        _argument("weight", "integer", "optional", "multiple", token="WEIGHTS"),
    ],
    "sort": [
        _KEY,
        _argument("p", "pattern", "optional", "multiple", "multiple_token", token="GET"),
    ],
}
DOCS = {name: {"group": "string", "arguments": each} for name, each in _ARGUMENTS.items()} | {
    "object": {
        "group": "generic",
        "summary": "A container.",
        "subcommands": {"object|freq": {"group": "generic", "arguments": [_KEY]}},
    }
}
FLAT_DOCS = ["get", ["group", "string", "arguments", [["name", "key", "type", "key"]]]]
ARITIES = [["set", -3], ["object", -2, [], 0, 0, 0, [], [], [], [["object|freq", 3]]]]
LINES = {
    "famx": [*(each.examples()[0] for each in SAMPLES), 'FAMX(config)# slb time "5"'],
    "valkey": [
        "192.0.2.1:6379> SET k 'a b' NX GET EX 10",
        'zadd k 1.5 "a\\"" -inf b',
        "ZUNION 2 a b WEIGHTS 1 2",
        "sort k GET a GET b",
        "OBJECT FREQ <key>",
    ],
}


def _catalog(product, data):
    if product == "famx":
        produced = famx.hub_produce((BuildFile(name="tree.xml", data=data),), {})
    else:
        filing = valkey.hub_file_under("a.json", data)
        slot = filing.slot if filing else "docs"
        produced = valkey.hub_produce((BuildFile(name="a.json", slot=slot, data=data),))
    commands = {each.key: each.command for each in sent(produced).entries}
    return Catalog(commands, commands.__getitem__, produced.syntax), list(commands)


def _dumps(product):
    if product == "famx":
        return [samples.command_tree(SAMPLES), samples.command_tree(SAMPLES, stray_every=2)]
    return [json.dumps(each).encode() for each in (DOCS, FLAT_DOCS, ARITIES)]


def _read_catalog(product, data):
    catalog, names = _catalog(product, data)
    for line in (*LINES[product], *(f"{name[:3000]} a 1" for name in names[:10])):
        sent(catalog.resolve(line))


@cache
def _seed_catalog(product):
    return _catalog(product, _dumps(product)[0])[0]


def _resolve(product, line):
    Limits().hold("command", len(line))
    sent(_seed_catalog(product).resolve(line))


def _name_build(name):
    for read in filter(None, (famx.hub_name_build(name, {}), valkey.hub_name_build(name))):
        sent(read)


TARGETS = (
    *(
        Target.of(f"{p}-catalog", partial(_dumps, p), mutations.any_file, partial(_read_catalog, p))
        for p in LINES
    ),
    *(
        Target.of(f"{p}-line", partial(LINES.get, p), mutations.text, partial(_resolve, p))
        for p in LINES
    ),
    Target.of(
        "build-name", lambda: ["Rel_FAMX-a.b_10_6_0_1", "v9.0.0-rc2"], mutations.text, _name_build
    ),
)
