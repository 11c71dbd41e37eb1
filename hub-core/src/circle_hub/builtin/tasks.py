"""The definitions of the built-in tasks."""

from functools import cache
from importlib.metadata import version

from pydantic import Field

from circle_hub_contracts import (
    JsonObject,
    Manifest,
    PackKind,
    Requirement,
    RequirementKind,
    Scope,
    TargetKind,
    Task,
    Tier,
)
from circle_hub_plugins import Model, Parameters, Quotation, Statement, judges, schema_of
from circle_hub_plugins.host import Files

from ..packs import PackVersion
from ..records import sha256
from ..wording import MESSAGES

_PLACE = """\
# File unplaced sections under their commands

Code files each section of a build's documents under the commands that it finds there. The rest are
`unplaced`. Propose a command for those of which you are sure, and leave the others.

1. `start_run` with `task: "knowledge.place"`, `product` and `build`, and no target.
2. `get_nodes` with `run`, and `ref` set to `inputs.root`, to its last page. Nodes marked `unplaced`
   have a `key`; the others are the documents and the first words of the commands.
3. Find each command's full name with `get_nodes` and `query`.
4. `submit_result`. In each placement, `entry` is the node's `key`, `command` the name with no
   arguments, and `evidence` a verbatim quotation, from that very section, that shows the link.

Each is kept as your judgment, and shown with your session and model. No root changes.
"""


class Placement(Model):
    entry: Statement
    command: Statement
    evidence: Quotation


class Placements(Model):
    placements: list[Placement] = judges("placements")


class Question(Model):
    question: Statement = Field(max_length=1_000, description="In Chinese or English.")


def built_in_packs(reads_knowledge: bool) -> list[PackVersion]:
    return [knowledge_pack(), referral_pack()] if reads_knowledge else [referral_pack()]


def _pack(name: str, task: Task) -> PackVersion:
    manifest = Manifest(name=name, kind=PackKind.WORKFLOW, title=task.title, tasks=(task,))
    digest = sha256(f"built-in {name}".encode())
    return PackVersion(name, version("circle-hub"), digest, manifest, {}, Files({}), ())


@cache
def knowledge_pack() -> PackVersion:
    evidence: JsonObject = {"ref": "tree:0123456789abcdef#entry=manual.md", "quote": "idle links"}
    task = Task(
        name="place",
        title=MESSAGES.text("place_title"),
        summary=MESSAGES.text("place_summary"),
        procedure=_PLACE,
        target=TargetKind.NONE,
        requirements=(
            Requirement(
                id="placements",
                title=MESSAGES.text("place_title"),
                kind=RequirementKind.JUDGMENT,
                tier=Tier.BLOCKING,
                scope=Scope.TARGET,
            ),
        ),
        parameters_schema=schema_of(Parameters),
        result_schema=schema_of(Placements),
        example={
            "placements": [
                {"entry": "manual.md/Ageing", "command": "link timeout", "evidence": evidence}
            ]
        },
    )
    return _pack("knowledge", task)


@cache
def referral_pack() -> PackVersion:
    task = Task(
        name="ask",
        title=MESSAGES.text("ask_title"),
        summary=MESSAGES.text("ask_summary"),
        needs_model=False,
        target=TargetKind.NONE,
        parameters_schema=schema_of(Question),
    )
    return _pack("referral", task)
