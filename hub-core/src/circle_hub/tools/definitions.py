"""The six tools, as a model sees them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from circle_hub_contracts import JsonObject, Mode, Role

from .start_run import NO_RUN, RUN_LISTS
from .submit_result import NO_RECEIPT, RECEIPT_LISTS
from .views import View

INSTRUCTIONS = (
    "Circle Hub checks your work by code: every location, quotation and command that you cite. "
    "Begin with list_task_packs, then call it with your task for the procedure and result schema. "
    "Every result has `errors`, each with a `fix`; follow `next` where there is one."
)


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]
    empty: JsonObject
    """The answer's shape when there are only errors."""
    lists: Sequence[str] = ()
    """Those that may be cut short."""
    read_only: bool = False
    destructive: bool = False
    """It may change something outside the Hub, such as a device."""
    open_world: bool = False
    """It may reach a device or a connected system."""


def _text(description: str, longest: int = 4_000, **more: object) -> dict[str, Any]:
    return {"type": "string", "description": description, "maxLength": longest, **more}


def _schema(*required: str, **fields: dict[str, Any]) -> dict[str, Any]:
    session = _text(
        "Any name for this conversation of yours; keep it the same in every call. "
        "Needed to start a run unless your client sends one.",
        200,
    )
    return {
        "type": "object",
        "properties": fields | {"session": session},
        "required": list(required),
        "additionalProperties": False,
    }


def _unbounded(description: str) -> dict[str, Any]:
    """A text with a stated limit of its own, which the tool names when it is passed."""
    return {"type": "string", "description": description}


def _object(description: str) -> dict[str, Any]:
    """Some clients take an object with no stated properties to be an empty one."""
    return {"type": "object", "description": description, "additionalProperties": True}


_RUN = _text("The id that start_run gave.")
_CURSOR = _text("next_cursor of the page before.")
_PRODUCT = _text("A product that list_task_packs lists.")
_BUILD = _text("A build, an alias, or a line for its current build.")

TOOLS = {
    tool.name: tool
    for tool in (
        Tool(
            "list_task_packs",
            "Start here. Lists the tasks that you may run, the products, and the runs that wait "
            "for you, such as results to verify. With `task`, gives that task's procedure, "
            "parameters, result schema and an example: read them before start_run.",
            _schema(task=_text("A task's full name."), cursor=_CURSOR),
            {"tasks": [], "products": [], "waiting": [], "next_cursor": None},
            read_only=True,
        ),
        Tool(
            "upload_file",
            "Gives the Hub a file and returns its `ref`, for start_run. Don't retype a file: use "
            "`path` when the Hub runs on your machine, or send `name` alone to get an "
            "`upload_url` to PUT the bytes to.",
            _schema(
                name=_text("The file's name. Its suffix tells the format.", 1_000),
                text=_unbounded("The content, for a text file."),
                base64=_unbounded("The content, for any file."),
                path=_text("A local file. Not over HTTP."),
            ),
            {"ref": None, "media_type": None, "bytes": None, "sha256": None},
        ),
        Tool(
            "start_run",
            "Starts a task on a target, and locks the sources that you may cite. Returns the "
            "`run` id, the evidence that is missing, and `next`.",
            _schema(
                "task",
                task=_text("A task's full name, from list_task_packs."),
                target=_text(
                    "A `src:` ref from upload_file, an external id, or the `rec:` result of an "
                    "earlier run. Never guess it."
                ),
                product=_PRODUCT,
                build=_BUILD,
                sources={
                    "type": "array",
                    "description": "More documents to cite. The task's `group` decides the role; "
                    "with neither, a source is only a hint.",
                    "maxItems": 1_000,
                    "items": {
                        "type": "object",
                        "properties": {
                            "ref": {"type": "string"},
                            "group": {"type": "string"},
                            "role": {"type": "string", "enum": [role.value for role in Role]},
                        },
                        "required": ["ref"],
                        "additionalProperties": False,
                    },
                },
                parameters=_object("By the task's parameters_schema."),
                predecessor=_text(
                    "An earlier run. With a target, its judgments on unchanged items are reused; "
                    "with none, its unfinished work is continued."
                ),
                block=_text("One of the `blocks` of a large target."),
                client_key=_text("Makes a repeat of this call return the same run."),
            ),
            NO_RUN,
            RUN_LISTS,
            destructive=True,
            open_world=True,
        ),
        Tool(
            "get_nodes",
            "Reads, a page at a time: follow `next_cursor` until it is null. With `run`: the "
            "items to judge (only those served count as read), or another `view`. With `ref`: "
            "what is below it. With `query`: search hits in the run's sources, or in `ref`. "
            "Copy each `ref`, and quote text, exactly as served.",
            _schema(
                run=_RUN,
                ref=_text("A document, a place in one, or the `rest` of a shortened answer."),
                view={
                    "type": "string",
                    "description": "Of a run: items (default); facts that code found; sources; "
                    "claims handed over or made; violations of the last submission; report; "
                    "progress of an execution.",
                    "enum": [view.value for view in View],
                },
                query=_text("Words to search for, in Chinese or English."),
                cursor=_CURSOR,
                limit={"type": "integer", "description": "Most nodes on a page.", "minimum": 1},
            ),
            {"nodes": [], "total": 0, "next_cursor": None},
            read_only=True,
            open_world=True,
        ),
        Tool(
            "resolve_reference",
            "Checks one thing before you cite it. `ref`: the text there. `quote`, with `ref` or "
            "`run`: where it stands verbatim, else the nearest passages. `command`, with `run` "
            "or with `product` and `build`: what the build's catalog says of that line.",
            _schema(
                run=_RUN,
                ref=_text("A reference, or an external id."),
                quote=_unbounded("Text to find verbatim."),
                command=_unbounded("One command line."),
                product=_PRODUCT,
                build=_BUILD,
            ),
            {"status": "unresolved", "matches": [], "nearest": []},
            ("matches", "nearest"),
            read_only=True,
            open_world=True,
        ),
        Tool(
            "submit_result",
            "Submits a run's whole result, and returns a receipt. Every quotation must be "
            "verbatim. Rounds are few, so try `mode: check` first; after a refusal, mend each "
            "error by its `fix` and submit the whole result again.",
            _schema(
                "run",
                "model",
                run=_RUN,
                result=_object("By the task's result_schema."),
                model=_text("The name of the model that you are.", 200, pattern=r"\S"),
                mode={
                    "type": "string",
                    "description": "final (default) is stored, and may spend a round. check "
                    "stores nothing. checkpoint keeps a partial result; handoff also leaves the "
                    "run to a successor; cancel ends it.",
                    "enum": [mode.value for mode in Mode],
                },
                note={
                    "anyOf": [{"type": "string"}, {"type": "object", "additionalProperties": True}],
                    "description": "For checkpoint and handoff: done, left, next step.",
                },
            ),
            NO_RECEIPT,
            RECEIPT_LISTS,
        ),
    )
}
