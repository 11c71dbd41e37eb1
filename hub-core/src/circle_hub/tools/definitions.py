"""The six tools, as a model sees them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from circle_hub_contracts import cached_property

from . import answers, arguments
from .schemas import input_schema, output_schema
from .target_views import FILE_LISTS, REMARKS

INSTRUCTIONS = (
    "Circle Hub checks your work by code: every location, quotation and command that you cite. "
    "Begin with list_task_packs, then call it with your task for the procedure and result schema. "
    "Every answer has `errors`, each with a `fix`. `next` says what to do; `next_call` is that "
    "call, to which you add your result, model and session."
)


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[arguments.Arguments]
    answer: type[answers.Answer]
    lists: Sequence[str] = ()
    """The answer's lists that may be cut short."""
    read_only: bool = False
    destructive: bool = False
    """It may change something outside the Hub, such as a device."""
    open_world: bool = False
    """It may reach a device or a connected system."""

    @cached_property
    def input_schema(self) -> dict[str, Any]:
        return input_schema(self.arguments)

    @cached_property
    def output_schema(self) -> dict[str, Any]:
        return output_schema(self.answer)


TOOLS = {
    tool.name: tool
    for tool in (
        Tool(
            "list_task_packs",
            "Start here. Lists the tasks that you may run, the products, and the runs that wait "
            "for you, such as results to verify. With `task`, gives that task's procedure, "
            "parameters, result schema and an example: read them before start_run.",
            arguments.ListTaskPacks,
            answers.TaskListAnswer,
            read_only=True,
        ),
        Tool(
            "upload_file",
            "Gives the Hub a file and returns its `ref`, for start_run. Don't retype a file: use "
            "`path` when the Hub runs on your machine, or send `name` alone to get an "
            "`upload_url` to PUT the bytes to.",
            arguments.UploadFile,
            answers.UploadAnswer,
        ),
        Tool(
            "start_run",
            "Starts a task on a target, and locks the sources that you may cite. Returns the "
            "`run` id, the evidence that is missing, and `next`.",
            arguments.StartRun,
            answers.StartAnswer,
            (
                *("blocks", "sources", "evidence_gaps", "rechecks", "earlier"),
                *(f"projection.{name}" for name in (*REMARKS, *FILE_LISTS)),
                *("receipt.errors", "receipt.violations", "receipt.cross_item"),
            ),
            destructive=True,
            open_world=True,
        ),
        Tool(
            "get_nodes",
            "Reads, a page at a time: follow `next_cursor` until it is null. With `run`: the "
            "items to judge (only those served count as read), or another `view`. With `ref`: "
            "what is below it. With `query`: search hits in the run's sources, or in `ref`. "
            "Copy each `ref`, and quote text, exactly as served.",
            arguments.GetNodes,
            answers.NodesAnswer,
            read_only=True,
            open_world=True,
        ),
        Tool(
            "resolve_reference",
            "Checks things before you cite them. `ref`: the text there. `quote`, with `ref` or "
            "`run`: where it stands verbatim, else the nearest passages. `command`, with `run` "
            "or with `product` and `build`: what the build's catalog says of that line. "
            "`quotes` and `commands` check many in one call.",
            arguments.ResolveReference,
            answers.ResolutionAnswer,
            ("matches", "nearest", "quotes", "commands"),
            read_only=True,
            open_world=True,
        ),
        Tool(
            "submit_result",
            "Submits a run's whole result, and returns a receipt. Every quotation must be "
            "verbatim. Rounds are few, so try `mode: check` first; after a refusal, mend each "
            "error by its `fix` and submit the whole result again.",
            arguments.SubmitResult,
            answers.Receipt,
            ("violations", "cross_item"),
        ),
    )
}
