"""A real server as the judge of command lines.

It is one that the test started, on a private socket and no port. It is only ever sent commands on
keys that don't block, and names that are no command at all.
"""

import json
import random
import shutil
import socket
import subprocess
import tempfile
import time
from collections import Counter
from functools import cache
from pathlib import Path

from hub_programs import from_conda_forge

ON_KEYS = {
    "string": ["SET {} 10"],
    "bitmap": ["SET {} 10"],
    "generic": ["RPUSH {} 1 2 3"],
    "list": ["RPUSH {} a b c 1 2"],
    "set": ["SADD {} a b c 1 2"],
    "sorted-set": ["ZADD {} 1 a 2 b 3 c"],
    "hash": ["HSET {} a 1 b 2 c 3"],
    "hyperloglog": ["PFADD {} a b"],
    "geo": ["GEOADD {} 1 1 a 2 2 b 3 3 c"],
    "stream": [
        "XADD {} 1-1 a 1",
        "XADD {} 2-1 a 1",
        "XGROUP CREATE {} a 0",
        "XGROUP CREATE {} b 0",
    ],
}
"""The groups of commands that are tried, each with what makes a key of its type."""
NEVER = {"migrate", "pfdebug", "restore-asking", "post", "host:"}
TYPE_OF_REJECTION = {
    "unknown command": "unknown command",
    "unknown subcommand": "unknown command",
    "wrong number of arguments": "arity",
    "syntax error": "syntax",
}


class Server:
    def __init__(self, flavour="valkey"):
        self._programs = from_conda_forge(f"{flavour}-server", f"{flavour}-server").parent
        self._flavour = flavour
        self._folder = Path(tempfile.mkdtemp(prefix="hub-kv-"))
        self._path = str(self._folder / "socket")
        options = ["--port", "0", "--unixsocket", self._path, "--save", "", "--dir", self._folder]
        self._process = subprocess.Popen(
            [self._programs / f"{flavour}-server", *options], stdout=subprocess.DEVNULL
        )
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(20)
        deadline = time.monotonic() + 20
        while self._socket.connect_ex(self._path):
            assert self._process.poll() is None and time.monotonic() < deadline
            time.sleep(0.02)
        self._replies = self._socket.makefile("rb")
        self.docs_json, self.arities_json = self.dump("COMMAND", "DOCS"), self.dump("COMMAND")
        self.docs = json.loads(self.docs_json)
        self.version = self.dump("INFO", "server").decode().split(f"{flavour}_version:")[1]
        self.version = self.version.split()[0].split("\\")[0]
        self.tried = self._safe_commands()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._replies.close()
        self._socket.close()
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder)

    def dump(self, *words):
        command = [self._programs / f"{self._flavour}-cli", "-s", self._path, "--json", *words]
        return subprocess.run(command, check=True, capture_output=True).stdout

    def _safe_commands(self):
        docs = dict(self.docs)
        rows = json.loads(self.arities_json)
        for doc in self.docs.values():
            docs |= doc.get("subcommands", {})
        return {
            name: docs[name]
            for name, _, flags, *rest in rows + [sub for row in rows for sub in row[9]]
            if rest[5]  # It has keys.
            and docs[name]["group"] in ON_KEYS
            and name not in NEVER
            and not {"blocking", "admin"} & set(flags)
        }

    def command_of(self, line):
        """The tried command that a line names; `None` if it names none. Others are refused."""
        first, second, *_ = [word.strip("\"'").lower() for word in [*line.split(), "", ""]]
        for name in (first, f"{first}|{second}"):
            if name in self.tried:
                return name
        is_container = any(name.startswith(f"{first}|") for name in self.tried)
        is_unknown = first not in self.docs and first not in NEVER and first[:1].isalpha()
        if is_unknown or (
            is_container and f"{first}|{second}" not in self.docs[first]["subcommands"]
        ):
            return None
        raise PermissionError(line)

    def may_send(self, line):
        try:
            self.command_of(line)
        except PermissionError:
            return False
        return True

    def judge(self, line):
        """`accepted`, a type of rejection, or `other`. The line's keys exist, with its type."""
        name = self.command_of(line)
        keys = self.ask(f"COMMAND GETKEYS {line}") if name else []
        keys = [_quoted(key) for key in keys] if isinstance(keys, list) else []
        making = ON_KEYS[self.tried[name]["group"]] if name else []
        prepare = [step.format(key) for key in keys for step in ["DEL {}", *making]]
        reply = self.ask(*prepare, line)
        if not isinstance(reply, Exception):
            return "accepted"
        message = str(reply).lower()
        return next((kind for text, kind in TYPE_OF_REJECTION.items() if text in message), "other")

    def ask(self, *lines):
        """The reply to the last. They are sent inline, so the server splits them itself."""
        self._socket.sendall("".join(f"{line}\r\n" for line in lines).encode())
        return [self._reply() for _ in lines][-1]

    def _reply(self):
        line = self._replies.readline()
        assert line, "the server hung up"
        kind, rest = line[:1], line[1:-2]
        if kind == b"-":
            return RuntimeError(rest.decode(errors="replace"))
        if kind == b"*":
            return [self._reply() for _ in range(int(rest))]
        if kind == b"$" and int(rest) >= 0:
            return self._replies.read(int(rest) + 2)[:-2]
        return rest


def _quoted(key):
    return '"' + "".join(f"\\x{byte:02x}" for byte in key) + '"'


_VALUES = {
    "integer": ["1", "2", "1", "2", "0", "3", "-1", "100"],
    "unix-time": ["4102444800", "1"],
    "double": ["1", "2.5", "1e1", "-3", "0"],
    "key": ["k1", "k2", "k3"],
    "pattern": ["*", "a*", "#"],
    "string": ["a", "b", "a", "c", "1", '"two words"', "值"],
}
_VALUES_BY_NAME = {
    **dict.fromkeys(["id", "lastid", "last-id", "max-deleted-id"], ("1-1", "2-1", "9-1", "0")),
    **dict.fromkeys(["start", "end", "stop"], ("0", "1", "2", "-", "+", "-1")),
    **dict.fromkeys(["min", "max"], ("0", "5", "(1", "-inf", "+inf", "[a", "(c", "-", "+")),
    **dict.fromkeys(["threshold", "min-idle-time"], ("0", "1", "5")),
    "encoding": ("u8", "i5"),
    "offset": ("0", "1", "#1"),
    "cursor": ("0",),
    "weight": ("1", "0.5"),
    "increment": ("1", "2", "1.5"),
    "type": ("string",),
}
_STRAYS = ["junk", "0", "1", "2", "-1", "1.5", "k1", "a", '""', "+1", "007", "inf", "0x10", "1-1"]


def lines_for(server, count, seed):
    """Lines made from the documentation alone; most are then changed at random."""
    chance = random.Random(seed)
    names = sorted(server.tried)
    # Commands with options have more ways to be wrong, and are drawn more often.
    weights = [1 + len(_tokens(server.tried[name].get("arguments", []))) // 2 for name in names]
    lines = []
    while len(lines) < count:
        (name,) = chance.choices(names, weights)
        arguments = server.tried[name].get("arguments", [])
        pieces = [[word] for word in name.upper().split("|")] + _pieces(arguments, chance)
        for _ in range(chance.choice((0, 0, 1, 1, 2))):
            pieces = _mutated(pieces, name.count("|") + 1, arguments, chance)
        if chance.random() < 0.1:
            # Commands of one group share parsers, so one may take another's option.
            options = _options_in_group(server, server.tried[name]["group"])
            borrowed = _pieces([chance.choice(options)], chance) if options else []
            at = max(len(pieces) - chance.choice((0, 0, 1)), 1)
            pieces[at:at] = borrowed
        line = " ".join(word for piece in pieces for word in piece)
        if server.may_send(line):
            lines.append(line)
    return lines


@cache
def _options_in_group(server, group):
    def within(arguments):
        for each in arguments:
            if each.get("token"):
                yield each | {"flags": []}
            yield from within(each.get("arguments", []))

    docs = (doc for _, doc in sorted(server.tried.items()) if doc["group"] == group)
    return [option for doc in docs for option in within(doc.get("arguments", []))]


def _pieces(arguments, chance):
    """A list of words for each argument that is given."""
    pieces, count = [], None
    for argument in arguments:
        flags = argument.get("flags", [])
        if argument["name"].startswith("num") and argument["name"] != "num-matches":
            count = chance.choice((1, 2, 3))
            pieces.append([str(count)])
        elif "optional" not in flags or chance.random() < 0.5:
            times = (count or chance.choice((1, 2, 3))) if "multiple" in flags else 1
            token = [argument["token"]] if "token" in argument else []
            bodies = [_body(argument, chance) for _ in range(times)]
            if "multiple_token" in flags:
                pieces += [token + body for body in bodies]
            else:
                pieces.append(token + [word for body in bodies for word in body])
    return pieces


def _body(argument, chance):
    kind = argument["type"]
    if kind in ("oneof", "block"):
        inner = argument["arguments"]
        inner = [chance.choice(inner)] if kind == "oneof" else inner
        return [word for piece in _pieces(inner, chance) for word in piece]
    if kind == "pure-token":
        return []
    return [chance.choice(_VALUES_BY_NAME.get(argument["name"]) or _VALUES[kind])]


def _tokens(arguments):
    own = [each["token"] for each in arguments if each.get("token")]
    return own + [token for each in arguments for token in _tokens(each.get("arguments", []))]


def _mutated(pieces, head, arguments, chance):
    """Whole arguments, or single words, are dropped, added, repeated, moved or changed."""
    if chance.random() < 0.5:
        pieces = [[word] for piece in pieces for word in piece]
    name, rest = pieces[:head], pieces[head:]
    at, to = (chance.randrange(len(rest) + extra) if rest else 0 for extra in (0, 1))
    stray = [chance.choice(_STRAYS + _tokens(arguments) * 2)]
    match chance.randrange(11):
        case 0:
            rest = rest[:at] + rest[at + 1 :]
        case 1:
            rest = rest[:at]
        case 2:
            rest = [*rest, stray]
        case 3:
            rest.insert(to, stray)
        case 4:
            rest[at : at + 1] = [stray]
        case 5 if rest:
            rest.insert(to, rest[at])
        case 6 if rest:
            rest.insert(to, rest.pop(at))
        case 7:
            rest[to:] = chance.sample(rest[to:], len(rest[to:]))
        case 8:
            rest.insert(max(to, len(rest) - 1), chance.choice(_pieces(arguments, chance)))
        case 9:
            return [[word.lower() for word in piece] for piece in pieces]
        case 10 if name:
            word, cut = name[-1][0], chance.randrange(len(name[-1][0]))
            name[-1] = [word[:cut] + chance.choice(("X", "E" + word[cut], "Z")) + word[cut + 1 :]]
    return name + rest


def tally(verdicts, answers):
    """For each verdict of the server, how often the Hub said what."""
    table = {}
    for verdict, answer in zip(verdicts, answers, strict=True):
        table.setdefault(verdict, Counter())[answer.status.value] += 1
    return table
