"""The YAML between two rules at the top of a Markdown file."""

import re
from typing import TYPE_CHECKING, NamedTuple

from ...wording import MESSAGES

if TYPE_CHECKING:
    import yaml

_BLOCK = re.compile(
    r"---[ \t]*\n((?:#.*\n|\n){0,20}[\w -]+[:：].*\n(?:.*\n){0,300}?)---[ \t]*(?:\n|\Z)"
)
_NULLS = ("~", "null", "Null", "NULL")
_MOST = 1000


class FrontMatter(NamedTuple):
    fields: list[tuple[str, str]]
    """Each key, with a line for each value below it."""
    lines: int


def front_matter(text: str) -> FrontMatter:
    block = _BLOCK.match(text)
    if not block:
        return FrontMatter([], 0)
    import yaml

    source = block[1]
    # The library's composer recurses without a limit of its own.
    if source.count("[") + source.count("{") + source.count("- ") + source.count("? ") > _MOST:
        raise MESSAGES.error("front_matter_too_large", most=_MOST)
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
        fields = [(_text(key, seen), _text(value, seen)) for key, value in pairs]
    except RecursionError:
        raise MESSAGES.error("front_matter_too_large", most=_MOST) from None
    return FrontMatter(fields, source.count("\n") + 2)


def _text(node: "yaml.Node", seen: set[int]) -> str:
    """What an alias repeats is read once."""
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
