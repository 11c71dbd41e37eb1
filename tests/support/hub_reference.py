"""The reference pages, from the code. Run it to write them and the surface's snapshot."""

import ast
import enum
import inspect
import itertools
import re
import textwrap

from hub_programs import ROOT
from hub_surface import INTERNAL, SDK, answer_fields, commands, sdk_names, write_snapshot

from circle_hub.tools import TOOLS, View
from circle_hub.tools.answers import Answer
from circle_hub_contracts import Code, QueryKind, Reason
from circle_hub_plugins import hookspecs
from circle_hub_plugins.worker import HOOKS

FOLDER = ROOT / "docs" / "reference"


def pages():
    made = {"tools": _tools, "codes": _codes, "commands": _commands, "hooks": _hooks, "sdk": _sdk}
    note = "<!-- Generated from the code by `nox -s docs`. -->"
    return {
        FOLDER / f"{name}.md": "\n\n".join([note, *make()]) + "\n" for name, make in made.items()
    }


def _table(columns, rows):
    def line(cells):
        return "| " + " | ".join(" ".join(str(c).split()).replace("|", "\\|") for c in cells) + " |"

    return "\n".join([line(columns), "|" + "---|" * len(columns), *map(line, rows)])


def _terms(kind):
    return _table(("Value", "Meaning", "中文"), ((f"`{t}`", t.label.en, t.label.zh) for t in kind))


def _tools():
    yield "# Tools\n\n[Runs](../runs.md#every-answer) has the rules for all answers."
    yield from ("## Fields of every answer", _answer_table(answer_fields(Answer)))
    shared = Answer.model_fields
    for tool in TOOLS.values():
        yield f"## {tool.name}\n\n{tool.description}"
        required, fields = tool.input_schema["required"], tool.input_schema["properties"].items()
        yield _table(
            ("Argument", "Type", "Meaning"),
            (
                (f"`{n}`" + " (required)" * (n in required), _type_of(f), f["description"])
                for n, f in fields
            ),
        )
        own = (each for each in answer_fields(tool.answer) if each[0].split(".")[0] not in shared)
        yield _answer_table(own)
    yield from ("## Views of a run", _terms(View))


def _type_of(field):
    return " or ".join(each["type"] for each in field.get("anyOf", [field]))


def _answer_table(fields):
    def row(path, field):
        types = [*field.types, *["null"] * field.may_be_null, *["absent"] * field.may_be_absent]
        body = ast.parse(inspect.getsource(field.owner)).body[0].body
        docs = {
            node.target.id: after.value.value
            for node, after in itertools.pairwise(body)
            if isinstance(node, ast.AnnAssign) and isinstance(after, ast.Expr)
        }
        return f"`{path}`", " or ".join(types), docs.get(path.rpartition(".")[2], "")

    return _table(("Answer's field", "Type", "Meaning"), itertools.starmap(row, fields))


def _codes():
    yield "# Codes\n\nCodes never change with the language. A pack's own are `<pack>.<code>`."
    yield from (_terms(Code), "## Reasons for unknown", _terms(Reason))


def _commands():
    yield "# Commands"
    for name, command in commands():
        if name == "circle-hub" or not hasattr(command, "commands"):
            arguments = [each for each in command.params if each.param_type_name == "argument"]
            usage = [
                f"{a.metavar or a.name.upper()}"
                if a.required
                else f"[{(a.metavar or a.name.upper()).strip('[]')}]"
                for a in arguments
            ]
            yield f"## {' '.join([name, *usage])}\n\n{inspect.cleandoc(command.help)}"
            options = [each for each in command.params if each not in arguments]
            yield "\n".join(
                f"- `{', '.join(each.opts)}` {each.help or ''}".rstrip() for each in options
            )


def _hooks():
    yield f"# Hooks\n\n{hookspecs.__doc__}"
    for name in HOOKS:
        hook = getattr(hookspecs, name)
        yield f"## {name}\n\n```python\n{_signature(hook)}\n```\n\n{inspect.getdoc(hook)}"
    yield "## Queries\n\nA hook that returns `Needs` is called again, with `answers`."
    yield _table(("Kind", "Arguments and answer"), ((f"`{t}`", t.label.en) for t in QueryKind))


def _sdk():
    yield "# SDK"
    for module in SDK:
        yield f"## {module.__name__}\n\n{module.__doc__}"
        for name in sdk_names(module):
            yield from _entry(name, getattr(module, name))


def _entry(name, value):
    is_ours = getattr(value, "__module__", "").startswith("circle_hub")
    if not is_ours or not (inspect.isclass(value) or inspect.isfunction(value)):
        yield f"### {name}" + (f"\n\n`{value!r}`" if isinstance(value, str | int) else "")
        return
    yield f"### {name}"
    tree = ast.parse(textwrap.dedent(inspect.getsource(value))).body[0]
    if inspect.isfunction(value):
        yield f"`{_signature(value)}`"
    if doc := ast.get_docstring(tree):
        yield doc
    if inspect.isclass(value) and issubclass(value, enum.Enum):
        yield ", ".join(f"`{member.value}`" for member in value) or "-"
    elif inspect.isclass(value) and (members := list(_members(tree))):
        yield "\n".join(members)


def _members(tree):
    for node, after in zip(tree.body, [*tree.body[1:], None], strict=True):
        if isinstance(node, ast.AnnAssign) and not node.target.id.startswith("_"):
            doc = after.value.value if isinstance(after, ast.Expr) else ""
            head = f"{node.target.id}: {ast.unparse(node.annotation)}"
        elif isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
            if f"{tree.name}.{node.name}" in INTERNAL:
                continue
            doc, head = ast.get_docstring(node) or "", _head(node)
        else:
            continue
        yield f"- `{head}` {' '.join(doc.split())}".rstrip()


def _signature(function):
    return _head(ast.parse(textwrap.dedent(inspect.getsource(function))).body[0])


def _head(node):
    arguments = re.sub(r"^(self|cls)(, )?", "", ast.unparse(node.args))
    is_property = any("property" in ast.unparse(each) for each in node.decorator_list)
    returns = ast.unparse(node.returns)
    return f"{node.name}: {returns}" if is_property else f"{node.name}({arguments}) -> {returns}"


if __name__ == "__main__":
    write_snapshot()
    FOLDER.mkdir(exist_ok=True)
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
