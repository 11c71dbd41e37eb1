"""The key of a finding: the end of the id of the run that raised it, and its id in that run."""

import re

from ..records import sha256

_TAIL = 8
_PLAIN_ID = re.compile(r"[A-Za-z0-9]{1,8}")


def key_of_fact(run: str, fact: str) -> str:
    number = fact.removeprefix("fact-")
    return f"{run[-_TAIL:]}-c-{number if number.isdecimal() else _short(fact)}"


def key_of_claim(run: str, claim: str) -> str:
    return f"{run[-_TAIL:]}-{claim if _PLAIN_ID.fullmatch(claim) else _short(claim)}"


def run_tail(key: str) -> str:
    return key[:_TAIL]


def _short(name: str) -> str:
    return sha256(name.encode(errors="replace"))[:10]
