"""OpenAPI documents, help texts and synopses, and lines and steps against them."""

import json
from functools import cache, partial

import fuzz_mutations as mutations
import yaml
from fuzz_documents import sent
from fuzz_running import Target
from hub_programs import ROOT

import circle_hub_pack_cli as cli
import circle_hub_pack_openapi as openapi
from circle_hub_contracts import BuildFile, Limits, StepText

_SHOP = (ROOT / "docs" / "examples" / "pet-shop.yaml").read_bytes()
FILES = {
    "openapi": [_SHOP, json.dumps(yaml.safe_load(_SHOP)).encode()],
    "cli": [
        b"Usage: p [OPTION]... COMMAND\n\n  -k, --keep  keep\n  -l, --level=<1-9>  how hard\n"
        b"  --[no-]mode {a,b}  how\n\nCommands:\n  go  Go.\n",
        b'.TH P 1\n.SH SYNOPSIS\n.B p\n[\\-k]\n.SH OPTIONS\n.TP\n.BR \\-l " N"\nHow hard.\n',
        b"set timeout <1-3600> [force]\n[no] mode {a|b} <name>...\nping A.B.C.D [-c <n>] [-q]\n",
    ],
}
LINES = {
    "openapi": [
        'POST /v1/pets {"name": "Rex", age: <n>, ...} -> 201 or 4xx',
        "发送 GET {{base}}/pets/{id}?limit=5&status=sold，返回200",
        "curl -sX POST 'https://shop.example.com/v1/pets' -H 'A: b' -d '{\"name\": [1]}' | jq .",
    ],
    "cli": ["`$ sudo p -kl5 --mode=a go 'b c' | p --no-mode > a`", "Run `sw# set timeout 5`."],
}
_PACKS = {"openapi": openapi, "cli": cli}


def _definition(pack, data):
    name = "a.yaml" if pack == "openapi" else "a"
    filing = _PACKS[pack].hub_file_under(name, data)
    if filing is None:
        return None
    files = (BuildFile(name=name, slot=sent(filing).slot, data=data),)
    produced = _PACKS[pack].hub_produce(files, Limits() if pack == "openapi" else {})
    return sent(produced).definition.encode()


def _ask(pack, definition, line):
    Limits().hold("command", len(line))
    step = StepText(text=line, expected=line, data=line)
    answers = _PACKS[pack].hub_resolve(definition, (line,))
    for each in filter(None, (*answers, *_PACKS[pack].hub_find_commands(definition, (step,)))):
        sent(each)


def _read(pack, data):
    if definition := _definition(pack, data):
        for line in LINES[pack]:
            _ask(pack, definition, line)


@cache
def _seed(pack):
    return _definition(pack, FILES[pack][0])


def _resolve(pack, line):
    _ask(pack, _seed(pack), line)


TARGETS = (
    *(
        Target.of(f"{p}-catalog", partial(FILES.get, p), mutations.any_file, partial(_read, p))
        for p in FILES
    ),
    *(
        Target.of(f"{p}-line", partial(LINES.get, p), mutations.text, partial(_resolve, p))
        for p in FILES
    ),
)
