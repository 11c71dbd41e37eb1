"""JSON or YAML as plain values."""

import json
import re
from typing import Any

import yaml

from circle_hub_contracts import Limits
from circle_hub_plugins.parsers import text_in

from ..wording import MESSAGES

_BASE: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,99})")
_NUMBER = re.compile(
    r"[-+]?([0-9]{1,99}\.[0-9]*|\.[0-9]+|[0-9]{1,99}(?=[eE]))([eE][-+]?[0-9]{1,2})?"
)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_ONLY_YAML_REFUSES = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def loaded(name: str, data: bytes, limits: Limits) -> Any:
    text = text_in(data, name)
    try:
        if name.lower().endswith(".json") and text.lstrip().startswith(("{", "[")):
            values = json.loads(text, strict=False, parse_constant=str)
            return _storable(values) if "\\u" in text else values
        return _from_yaml(_ONLY_YAML_REFUSES.sub(" ", text), limits)
    except RecursionError:
        raise limits.exceeded("depth") from None
    except (ValueError, yaml.YAMLError) as error:
        if "nesting depth" in str(error):
            raise limits.exceeded("depth") from None
        cause = " ".join(str(error).replace('"<unicode string>", ', "").split())[:300]
        raise MESSAGES.error("file_damaged", file=name, cause=cause) from None


def _storable(value: Any) -> Any:
    if isinstance(value, dict):
        return {_storable(key): _storable(each) for key, each in value.items()}
    if isinstance(value, list):
        return [*map(_storable, value)]
    return _UNSTORABLE.sub("\ufffd", value) if isinstance(value, str) else value


def _from_yaml(text: str, limits: Limits) -> Any:
    """By YAML 1.2, as OpenAPI asks: `on`, `no` and dates are text, and so is every key."""
    depth = 0
    for event in yaml.parse(text, _BASE):
        # The library's composer has no limit of its own, and would overflow the stack.
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        limits.hold("depth", depth)
    left = len(text) + limits.nodes

    def value(node: yaml.Node) -> Any:
        nonlocal left
        if (left := left - 1) < 0:  # Only aliases make more values than there are characters.
            raise limits.exceeded("nodes")
        if isinstance(node, yaml.SequenceNode):
            return [*map(value, node.value)]
        if isinstance(node, yaml.ScalarNode):
            return _storable(node.value) if node.style else _plain(node.value)
        own = {_storable(str(key.value)): value(each) for key, each in node.value}
        merged = own.pop("<<", [])
        for other in merged if isinstance(merged, list) else [merged]:
            own = other | own if isinstance(other, dict) else own
        return own

    first = next(iter(yaml.compose_all(text, _BASE)), None)
    return first and value(first)


def _plain(text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _NUMBER.fullmatch(text) else text
