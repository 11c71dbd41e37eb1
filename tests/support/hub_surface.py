"""The public surface, as a list of promises."""

import dataclasses
import enum
import inspect
import json
import sys
import typing

import typer
from hub_programs import ROOT
from pydantic import BaseModel

import circle_hub_contracts
import circle_hub_plugins
from circle_hub.cli import application
from circle_hub.settings import Settings
from circle_hub.tools import TOOLS
from circle_hub_plugins import testing
from circle_hub_plugins.worker import HOOKS, types_of

SNAPSHOT = ROOT / "tests" / "surface.json"
SDK = (circle_hub_contracts, circle_hub_plugins, testing)
INTERNAL = {
    *("Attribution", "MARKERS", "MIB", "Mode", "RecoverableError", "SHORT_DIGEST", "Scheme"),
    *("SyncStatus", "short_ref", "CommandCheck.stands_in"),
    *("Items.holding", "Outline.by_id", "Value.pattern_validator"),
    *("Items.only", "Outline.node_with", "Standing.cited_ids"),
}
"""What the SDK's wheels export only for the Hub. The docs don't show it, and it may change."""
_UPPER_BOUNDS, _LOWER_BOUNDS = (
    ("maxLength", "maxItems", "maximum"),
    ("minLength", "minItems", "minimum"),
)


def surface():
    """Each name that the user docs show, with what it demands of a caller or promises them."""
    return dict(sorted([*_tools(), *_answers(), *_hooks(), *_sdk(), *_commands(), *_settings()]))


def breaks(old, new):
    """What a program that was written against `old` could stumble on in `new`."""
    for name, was in old.items():
        if name not in new:
            yield f"{name} is gone"
        elif reasons := list(_narrowed(was, new[name])):
            yield f"{name} is narrower: {', '.join(reasons)}"
    for name, now in new.items():
        if name not in old and now.get("required") and name.rpartition(" ")[0] in old:
            yield f"{name} is new and required"


def _narrowed(was, now):
    for key in ("null", "absent"):  # Of an answer's field.
        if now.get(key) and not was.get(key):
            yield key
    if not set(now.get("gives", ())) <= set(was.get("gives", ())):
        yield "gives"
    if now.get("required") and not was.get("required"):
        yield "required"
    for key in ("type", "enum"):
        if key in now and (key not in was or not set(was[key]) <= set(now[key])):
            yield key
    for key in ("pattern", "position", "value"):
        if now.get(key) is not None and was.get(key) != now[key]:
            yield key
    yield from (key for key in _UPPER_BOUNDS if now.get(key, 2**63) < was.get(key, 2**63))
    yield from (key for key in _LOWER_BOUNDS if now.get(key, 0) > was.get(key, 0))


def _tools():
    for tool in TOOLS.values():
        yield from _schema(f"tool {tool.name}", tool.input_schema, False)


def _answers():
    for tool in TOOLS.values():
        for path, field in answer_fields(tool.answer):
            facts = {"gives": field.types, "null": field.may_be_null, "absent": field.may_be_absent}
            yield f"answer {tool.name} {path}", {key: fact for key, fact in facts.items() if fact}


class AnswerField(typing.NamedTuple):
    types: list[str]
    may_be_null: bool
    may_be_absent: bool
    owner: type
    """The model that declares it."""


def answer_fields(model, prefix=""):
    """Each field of an answer, and of the models in it, by its path."""
    schema = model.model_json_schema()
    for name, field in model.model_fields.items():
        written = schema["properties"][name]
        choices = [
            schema["$defs"][each["$ref"].rpartition("/")[2]] if "$ref" in each else each
            for each in written.get("anyOf", [written])
        ]
        types, is_omitted = [each.get("type", "any") for each in choices], bool(field.exclude_if)
        owner = next(each for each in model.__mro__ if name in inspect.get_annotations(each))
        given = [each for each in types if each != "null"]
        yield (
            prefix + name,
            AnswerField(given, given != types and not is_omitted, is_omitted, owner),
        )
        for inner in _models_in(field.annotation):
            if all(inner is not tool.answer for tool in TOOLS.values()):  # It has its own entries.
                yield from answer_fields(inner, f"{prefix}{name}.")


def _models_in(annotation):
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        yield annotation
    for each in typing.get_args(annotation):
        yield from _models_in(each)


def sdk_names(module):
    return [name for name in module.__all__ if name not in INTERNAL]


def _schema(name, schema, required):
    kept = {
        key: schema[key]
        for key in ("enum", "pattern", *_UPPER_BOUNDS, *_LOWER_BOUNDS)
        if key in schema
    }
    types = [each["type"] for each in schema.get("anyOf", [schema])]
    yield name, kept | {"type": types} | _required(required)
    if "items" in schema:
        yield from _schema(f"{name} []", schema["items"], False)
    for field, inner in schema.get("properties", {}).items():
        yield from _schema(f"{name} {field}", inner, field in schema.get("required", ()))


def _hooks():
    for hook, arguments in zip(HOOKS, map(types_of, HOOKS), strict=True):
        yield f"hook {hook}", {}
        yield from ((f"hook {hook} {name}", {}) for name in arguments if name != "return")


def _sdk():
    for module in SDK:
        for name in sdk_names(module):
            value, prefix = getattr(module, name), f"sdk {module.__name__}.{name}"
            yield prefix, {}
            if inspect.isfunction(value):
                yield from _parameters(prefix, value)
            elif inspect.isclass(value):
                yield from _members(prefix, value)


def _members(prefix, kind):
    if issubclass(kind, enum.Enum):
        yield from ((f"{prefix} {member.name}", {"value": member.value}) for member in kind)
    elif issubclass(kind, BaseModel):
        for name, field in kind.model_fields.items():
            yield f"{prefix} {name}", _required(field.is_required())
    elif dataclasses.is_dataclass(kind):
        yield from _parameters(prefix, kind)
    for name, member in vars(kind).items():
        is_code = inspect.isroutine(member) or inspect.isdatadescriptor(member)
        if (
            is_code
            and not name.startswith(("_", "model_"))
            and name not in getattr(kind, "__slots__", ())
            and f"{kind.__name__}.{name}" not in INTERNAL
        ):
            yield f"{prefix}.{name}", {}
            if inspect.isfunction(member):
                yield from _parameters(f"{prefix}.{name}", member)


def _parameters(prefix, function):
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.name != "self" and each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL):
            place = {} if each.kind is each.KEYWORD_ONLY else {"position": position}
            yield f"{prefix} {each.name}", place | _required(each.default is each.empty)


def commands(command=None, name="circle-hub"):
    command = command or typer.main.get_command(application())
    yield name, command
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}")


def _commands():
    for name, command in commands():
        yield f"command {name}", {}
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        for each in command.params:
            spellings = [f"<{arguments.index(each) + 1}>"] if each in arguments else each.opts
            yield from ((f"command {name} {flag}", _required(each.required)) for flag in spellings)


def _settings():
    limits = (f"limit_{name}" for name in circle_hub_contracts.Limits.model_fields)
    for name in (*Settings.model_fields.keys() - {"limit"}, *limits):
        yield f"setting CIRCLE_HUB_{name.upper()}", {}


def _required(is_required):
    return {"required": True} if is_required else {}


def write_snapshot():
    now = surface()
    if broken := list(breaks(json.loads(SNAPSHOT.read_text()) if SNAPSHOT.exists() else {}, now)):
        sys.exit("\n".join(["The surface may only grow:", *broken]))
    lines = (f"{json.dumps(name)}: {json.dumps(facts)}" for name, facts in now.items())
    SNAPSHOT.write_text("{\n" + ",\n".join(lines) + "\n}\n")
