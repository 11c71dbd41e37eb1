"""The hooks. An implementation names only the arguments that it wants, and only those are sent."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pluggy

# The shapes are imported only for a hook that is called: see `worker.types_of`.
if TYPE_CHECKING:
    from circle_hub_contracts import (
        Answers,
        BatchStep,
        BuildFile,
        BuildName,
        CaseTemplate,
        Checked,
        CommandAnswer,
        Document,
        Examples,
        Execution,
        Fact,
        Filing,
        FoundCommand,
        Frame,
        Identity,
        IndexLayer,
        Items,
        JsonObject,
        KnownBuild,
        Language,
        Limits,
        Listings,
        Manifest,
        Member,
        Needs,
        Output,
        PackSettings,
        Planted,
        Produced,
        Projection,
        Reply,
        Report,
        Result,
        Role,
        RunContext,
        Script,
        Source,
        Standing,
        Step,
        StepText,
        Submission,
        SyncPlan,
    )

PROJECT = "circle_hub"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


@hookspec
def hub_manifest() -> Manifest | None:
    """Say what the pack is and what it offers. Every pack has this hook."""


@hookspec
def hub_examples() -> Examples | None:
    """Give `pack check` a good and a bad example of each requirement, and calls to repeat."""


@hookspec(firstresult=True)
def hub_parse(data: bytes, media_type: str, name: str, limits: Limits) -> Document | None:
    """Read bytes of a media type that the manifest declares; give `None` for any other.

    Raise a `HubError` with the code `PARSE_FAILED` that names the place and the cause.
    """


@hookspec(firstresult=True)
def hub_read_items(run: RunContext, document: Document) -> Items | None:
    """Find the items in a layout that this pack knows; give `None` for any other document.

    The Hub asks a task's extensions first, then the task's own pack. An extension gives each item
    the fields that the extended pack's items have.
    """


@hookspec
def hub_read_member(
    run: RunContext, name: str, document: Document, items: Items | None
) -> str | None:
    """Read one file of a folder, and return any text that `hub_project` understands.

    Return `None` to skip the file. The Hub caches the text for an unchanged file, so `run` has the
    parameters but no target. `items` is what an extension's reader found. Raise a `HubError` for a
    file that should hold items but can't be read. Without this hook, a folder is one `Document`.
    Markdown may come with no outline: `parsers.markdown_text.with_outline` adds it.
    """


@hookspec
def hub_apply_rules(run: RunContext, items: Items) -> tuple[Fact, ...] | None:
    """Give, or yield, a fact for each thing that the manifest's `rules` find in the items.

    The Hub fills in the id, the reference and the requirement of an extension's facts, and their
    severity if they have none.
    """


@hookspec
def hub_project(
    run: RunContext,
    document: Document,
    items: Items | None,
    members: tuple[Member, ...] | None,
    answers: Answers,
) -> Projection | Needs | None:
    """Turn the target into items and blocks, and say what code finds in them.

    `items` is what `hub_read_items` found. Extensions' readers apply only if the hook takes this
    argument. `members` are a folder's files, for a pack with `hub_read_member`; `document` is then
    empty. Raise a `HubError` with the code `PROJECTION_FAILED` if the target has no items.
    """


@hookspec
def hub_force_role(run: RunContext, source: Source, document: Document) -> Role | None:
    """Override the role that a source got from its group or the caller; `None` keeps it.

    The Hub calls this only for sources that would be `expected`.
    """


@hookspec
def hub_check(
    run: RunContext,
    items: Items,
    facts: tuple[Fact, ...],
    submission: Submission | None,
    lineage: tuple[Result, ...],
    execution: Execution | None,
    answers: Answers,
    fault_count: int,
) -> Checked | Needs | None:
    """Apply the pack's own rules to a submission, and compute the outcome.

    The Hub has checked the schema, references, quotations and commands. A task that needs no model
    is checked once, at its start, with no submission. `lineage` has the results of the lineage's
    completed runs, oldest first. A task that executes is checked at its end, with the `execution`.
    `fault_count` is the number of `facts` that are violated. A pack that needs no more of them
    should take it in place of `facts`, which for a large target are slow to send.
    """


@hookspec
def hub_script(run: RunContext, items: Items, handed_over: Result | None) -> Script | None:
    """Return the lines to send to the bed for each item, for a requirement with a `repetition`."""


@hookspec
def hub_expect(expectation: JsonObject, output: Output) -> bool | None:
    """Say whether a device's output is what a line of the script expected."""


@hookspec
def hub_render(
    run: RunContext,
    items: Items,
    standing: Standing,
    language: Language,
    answers: Answers,
    cited_items: Items,
) -> Report | Needs | None:
    """Lay out the report, its tables, and the annotations that are drawn on the target.

    `cited_items` are only the items that `standing` names. A pack that needs no others should
    take these in place of `items`, which for a large target are slow to send.
    """


@hookspec
def hub_suggest_builds(source: Source, answers: Answers) -> tuple[KnownBuild, ...] | Needs | None:
    """Say which builds an external document may be about, oldest first.

    The Hub asks every team's workflow pack when an agent starts a run on such a document without
    naming a build.
    """


@hookspec
def hub_plant(
    document: Document, seed: int, parameters: JsonObject, items: Items | None
) -> Planted | None:
    """Make a copy with known faults, for `circle-hub eval`.

    The same seed must give the same copy. Where the user has extensions, `items` are what the
    pack's `check_task` reads with them.
    """


@hookspec
def hub_name_build(name: str, settings: PackSettings) -> BuildName | None:
    """Read the name of one of the product's builds; give `None` for any other text."""


@hookspec
def hub_file_under(name: str, data: bytes) -> Filing | None:
    """Say which producer a file is for; give `None` for a file that the product has no use for."""


@hookspec
def hub_produce(
    producer: str, files: tuple[BuildFile, ...], settings: PackSettings, limits: Limits
) -> Produced | None:
    """Turn the files of one layer into its entries. The same files must give the same entries.

    Raise a `HubError` with the code `CATALOG_REFUSED` for a catalog that is cut off or is
    another product's: it would make commands that exist look missing.
    """


@hookspec
def hub_resolve(
    definition: bytes, lines: tuple[str, ...]
) -> tuple[CommandAnswer | None, ...] | None:
    """Answer a batch of claimed lines, for a catalog that was produced with a `definition`.

    Give one answer for each line; `None` leaves the line to the catalog's signatures. An answer's
    `command` is the key of an entry, to which the Hub adds the `ref`. When in doubt, answer
    `unknown`.
    """


@hookspec
def hub_find_commands(
    definition: bytes, steps: tuple[StepText, ...]
) -> tuple[FoundCommand, ...] | None:
    """Find the product's commands in a batch of steps. Return only those that are certain.

    With this hook, workflows check steps against a catalog with a `definition` by default.
    """


@hookspec
def hub_index(
    source: Source, document: Document, parameters: JsonObject, template: CaseTemplate
) -> IndexLayer | None:
    """Make a document's entries for `knowledge index`, which the pack's tasks can query later.

    Raise a `HubError` for a document that has none. The Hub then lists it with that cause.
    """


@hookspec
def hub_connect(
    resource: str, wanted: str, settings: PackSettings, replies: dict[str, Reply]
) -> Step | None:
    """Give the next requests for an external id, or the document once the replies suffice.

    `wanted` is the id without the resource's name, and `settings` holds no secret. Raise the errors
    from `circle_hub_plugins.replies` for an unknown id or a reply of an unexpected shape.
    """


@hookspec
def hub_connect_many(
    resource: str, wanted: tuple[str, ...], settings: PackSettings, replies: dict[str, Reply]
) -> BatchStep | None:
    """As `hub_connect`, for many ids of the `linked_kinds`, where one request can ask for several.

    Without this hook, or where the system refuses such a request, each id is read by itself.
    """


@hookspec
def hub_plan_sync(
    resources: dict[str, str], settings: PackSettings, listings: Listings
) -> SyncPlan | None:
    """Ask for more listings, or say which builds there are and which files each is made of.

    `resources` maps each resource's name to the name of its pack.
    """


@hookspec
def hub_identify(outputs: tuple[str, ...]) -> Identity | None:
    """Read a device's build and names from its output for each of the product's `probes`."""


@hookspec
def hub_encode(executor: str, line: str) -> Frame | None:
    """Encode one command line, which the Hub has already allowed, as the bytes to send over TCP."""


@hookspec
def hub_decode(executor: str, data: bytes) -> Output | None:
    """Decode the bytes received over TCP since a line was sent; give `None` if more must come.

    Raise a `HubError` with the code `PARSE_FAILED` unless they are exactly one reply.
    """
