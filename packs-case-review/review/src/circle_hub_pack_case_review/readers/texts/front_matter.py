"""The YAML between two rules at the top of a Markdown file."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from circle_hub_contracts import HubError

from ...wording import MESSAGES

if TYPE_CHECKING:
    import yaml

_BLOCK = re.compile(
    r"---[ \t]*\n((?:#.*\n|\n){0,20}[\w -]+[:：].*\n(?:.*\n){0,300}?)---[ \t]*(?:\n|\Z)"
)
_BEFORE_A_KEY = re.compile(r"\n(?=\w+:\s)")
_ONLY_COMMENTS = re.compile(r"(?:(?:#[ -~]*)?\n)*")
_SIMPLE = re.compile(
    r'(\w{1,99}): (?:"([ !#-\[\]-~\u00a1-\u2027\u3001-\ud7ff]+)"|(\w[\w ./,()-]*))\n'
    + _ONLY_COMMENTS.pattern
)
_NULLS = ("~", "null", "Null", "NULL")
_MOST = 1000


class FrontMatter(NamedTuple):
    fields: list[tuple[str, str]]
    """Each key with its values, one per line."""
    lines: int


def front_matter(text: str) -> FrontMatter:
    block = _BLOCK.match(text)
    if not block:
        return FrontMatter([], 0)
    source = block[1]
    # The library's composer recurses without a limit of its own.
    if len(source) > _MOST and sum(map(source.count, ("[", "{", "- ", "? "))) > _MOST:
        raise MESSAGES.error("front_matter_too_large", most=_MOST)
    fields = _one_by_one(source)
    return FrontMatter(_composed(source) if fields is None else fields, source.count("\n") + 2)


def _one_by_one(source: str) -> list[tuple[str, str]] | None:
    """Parse each field separately, to cache it across files. None if they can't be separated."""
    lead, *entries = _BEFORE_A_KEY.split(f"\n{source}")
    if not _ONLY_COMMENTS.fullmatch(f"{lead}\n") or "\n..." in source or "\n---" in source:
        return None
    entries[-1:] = (each.removesuffix("\n") for each in entries[-1:])
    fields = [*filter(None, map(_field, entries))]
    return fields if len(fields) == len(entries) else None


@lru_cache(maxsize=4096)
def _field(lines: str) -> tuple[str, str] | None:
    if simple := _SIMPLE.fullmatch(entry := f"{lines}\n"):
        key, value = simple[1], simple[2] or simple[3]
        return None if key in _NULLS else (key, "" if value in _NULLS else value.strip())
    return _composed_field(entry)


@lru_cache(maxsize=4096)
def _composed_field(entry: str) -> tuple[str, str] | None:
    with suppress(HubError):  # Parsing the whole block reports the error, with the right line.
        if len(fields := _composed(entry)) == 1:
            return fields[0]
    return None


def _composed(source: str) -> list[tuple[str, str]]:
    import yaml

    try:
        root = yaml.compose(source, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        line = mark.line + 2 if mark else 2
        raise MESSAGES.error("front_matter_wrong", line=line, cause=cause) from None
    pairs = root.value if isinstance(root, yaml.MappingNode) else ()
    seen: set[int] = set()
    try:
        return [(_text(key, seen), _text(value, seen)) for key, value in pairs]
    except RecursionError:
        raise MESSAGES.error("front_matter_too_large", most=_MOST) from None


def _text(node: "yaml.Node", seen: set[int]) -> str:
    """A node's text. A node that aliases repeat is read only once."""
    if id(node) in seen:
        return ""
    seen.add(id(node))
    value = node.value
    if isinstance(value, str):
        return "" if value in _NULLS else value.strip().replace("\0", "")
    texts = (
        f"{_text(each[0], seen)}: {_text(each[1], seen)}"
        if isinstance(each, tuple)
        else _text(each, seen)
        for each in value
    )
    return "\n".join(filter(None, texts))
