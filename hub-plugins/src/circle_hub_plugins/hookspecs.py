"""The hooks. An implementation names only the arguments that it wants, and only those are sent."""

import pluggy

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

    A task's extensions are asked first, then its own pack. An extension gives each item the
    fields that the extended pack's items have.
    """


@hookspec
def hub_read_member(
    run: RunContext, name: str, document: Document, items: Items | None
) -> str | None:
    """Read one file of a folder into any text that `hub_project` understands; `None` skips it.

    The Hub keeps the text, and does not ask again about an unchanged file. So `run` has the
    parameters and no target. `items` is what an extension's reader found. Raise a `HubError` for
    a file that should hold items and can't be read. Without this hook, a folder is one `Document`.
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

    `items` is what `hub_read_items` found. Only a pack that names it takes extensions' readers.
    `members` are a folder's files, for a pack with `hub_read_member`; `document` is then empty.
    Raise a `HubError` with the code `PROJECTION_FAILED` when it holds no item.
    """


@hookspec
def hub_force_role(run: RunContext, source: Source, document: Document) -> Role | None:
    """Give a source another role than its group or the caller did; `None` leaves it.

    It is asked only about sources that would be `expected`.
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
) -> Checked | Needs | None:
    """Apply the pack's own rules to a submission, and sum it up as the outcome.

    The core has checked the schema, references, quotations and commands. A task that needs no
    model is checked once, at its start, with no submission. `lineage` has the results of the
    lineage's completed runs, oldest first. A task that executes is checked at its end, with the
    `execution`.
    """


@hookspec
def hub_script(run: RunContext, items: Items, handed_over: Result | None) -> Script | None:
    """Say which lines a task with a dynamic requirement sends, for each of its items."""


@hookspec
def hub_expect(expectation: JsonObject, output: Output) -> bool | None:
    """Say whether a device's output is what a line of the script expected."""


@hookspec
def hub_render(
    run: RunContext, items: Items, standing: Standing, language: Language, answers: Answers
) -> Report | Needs | None:
    """Lay out the report, its tables, and the annotations that are drawn on the target."""


@hookspec
def hub_suggest_builds(source: Source, answers: Answers) -> tuple[KnownBuild, ...] | Needs | None:
    """Say which builds an external document may be about, oldest first.

    Every team's workflow pack is asked when an agent starts a run on one with no build.
    """


@hookspec
def hub_plant(document: Document, seed: int, parameters: JsonObject) -> Planted | None:
    """Make a copy with known faults, for `circle-hub eval`. One seed always gives the same."""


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
    `command` is the key of an entry, to which the Hub adds the `ref`. Doubt is `unknown`.
    """


@hookspec
def hub_find_commands(
    definition: bytes, steps: tuple[StepText, ...]
) -> tuple[FoundCommand, ...] | None:
    """Find what is clearly the product's command in a batch of steps. Guess nothing.

    With this hook, workflows check steps against a catalog with a `definition` by default.
    """


@hookspec
def hub_index(
    source: Source, document: Document, parameters: JsonObject, template: CaseTemplate
) -> IndexLayer | None:
    """Make the entries that `knowledge index` files of a document, for the pack's tasks to query.

    Raise a `HubError` for a document that holds none: it is then listed with that cause.
    """


@hookspec
def hub_connect(
    resource: str, wanted: str, settings: PackSettings, replies: dict[str, Reply]
) -> Step | None:
    """Give the next requests for an external id, or the document once the replies suffice.

    `wanted` is the id without the resource's name, and `settings` holds no secret. Raise what
    `circle_hub_plugins.replies` makes for an unknown id or a reply of an unexpected shape.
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

    `resources` has each resource's name with its pack's.
    """


@hookspec
def hub_identify(outputs: tuple[str, ...]) -> Identity | None:
    """Read a device's build and names from its output for each of the product's `probes`."""


@hookspec
def hub_encode(executor: str, line: str) -> Frame | None:
    """Turn a line that the core has allowed into the bytes of that one command, for TCP."""


@hookspec
def hub_decode(executor: str, data: bytes) -> Output | None:
    """Read all that has come over TCP since a line was sent; give `None` while more must come.

    Raise a `HubError` with the code `PARSE_FAILED` for anything but one reply.
    """
