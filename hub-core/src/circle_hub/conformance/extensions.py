"""Playing the examples of a pack's rules, and of an extension's formats and readers."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import starmap

from circle_hub_contracts import (
    SHORT_DIGEST,
    ExampleFile,
    Examples,
    HubError,
    Problem,
    Projection,
    RecoverableError,
    Role,
    Rule,
    RuleExample,
    Scheme,
    Source,
    State,
    TargetKind,
    short_ref,
)
from circle_hub_plugins.local import pack_files
from circle_hub_plugins.worker import format_of

from ..access import Offer
from ..evidence import BoundSource
from ..hub import Hub
from ..packs import PackVersion, fault
from ..records import sha256
from ..runs import Setup


def faults_of_rules_and_files(hub: Hub, pack: PackVersion, examples: Examples) -> Iterator[Problem]:
    manifest = pack.manifest
    if not manifest.extends and not manifest.rules:
        return
    players = []
    for name in manifest.extends or (pack.name,):
        if offer := _offer(hub.packs.named(name), pack):
            players.append(_Player(hub, offer))
        else:
            yield fault("not_extensible", name=name)
    for player in players:
        try:
            for rule in manifest.rules:
                yield from _faults_of_rule(player, rule)
            if manifest.extends:
                yield from _faults_of_files(player, pack, examples.files)
        except RecoverableError as error:
            yield from error.problems


def _offer(base: PackVersion | None, pack: PackVersion) -> Offer | None:
    """The task on which examples are played: the `check_task`, else the first on a document."""
    if base is None:
        return None
    tasks = [task for task in base.manifest.tasks if task.target is TargetKind.DOCUMENT]
    task = min(tasks, key=lambda each: each.name != base.manifest.check_task, default=None)
    return Offer(base, task, (pack,) if pack.manifest.extends else ()) if task else None


@dataclass(frozen=True)
class _Player:
    hub: Hub
    offer: Offer

    def read(self, name: str, text: str, example: RuleExample | None = None) -> Projection:
        """Read an example twice. Raise if it can't be read, or if the two readings differ."""
        reader, data = self.hub.reader, text.encode()
        if beside := example and example.beside:
            files = [(name, data), *((each, said.encode()) for each, said in beside.items())]
            name, data = pack_files(files, self.hub.settings.limit)
        digest, user = sha256(data), self.hub.local_caller().user
        ref = short_ref(Scheme.SOURCE, digest)
        source = Source(ref=ref, document_id=digest[:SHORT_DIGEST], name=name, role=Role.SUBJECT)
        try:
            listed = tuple(starmap(self._listed, example.requirements.items())) if example else ()
            setup = Setup(reader.parameters(self.offer, None), None, requirements=listed)
            (first, pins), (second, _) = (
                reader.read_and_check(user, self.offer, setup, source, data) for _ in range(2)
            )
        except RecoverableError as error:
            cause = error.problems[0].message
            raise HubError(fault("file_unread", name=name, cause=cause)) from None
        if failure := next((each.failure for each in pins if each.failure), None):
            raise HubError(fault("file_unread", name=name, cause=failure))
        if first.projection_json != second.projection_json:
            raise HubError(fault("unsteady", what=name))
        return first.projection

    def _listed(self, name: str, text: str) -> BoundSource:
        digest = self.hub.store.objects.put(text.encode())
        handle = self.hub.documents.parse(digest, name, self.offer.pack)
        group = self.offer.task.requirements_group
        source = Source(ref=handle.ref, document_id=digest[:SHORT_DIGEST], name=name, group=group)
        return BoundSource(source=source, digest=digest, key=handle.key)

    def finds(self, rule: Rule, example: RuleExample, text: str) -> bool:
        facts = self.read(example.name, text, example).facts
        return any(
            fact.code == rule.code and fact.state in (State.VIOLATED, State.UNKNOWN)
            for fact in facts
        )


def _faults_of_rule(player: _Player, rule: Rule) -> Iterator[Problem]:
    if not rule.examples:
        yield fault("no_example_of", what=rule.code)
    for example in rule.examples:
        if not player.finds(rule, example, example.bad):
            yield fault("rule_misses", code=rule.code, name=example.name)
        if player.finds(rule, example, example.good):
            yield fault("rule_objects", code=rule.code, name=example.name)


def _faults_of_files(
    player: _Player, pack: PackVersion, files: tuple[ExampleFile, ...]
) -> Iterator[Problem]:
    readers = {player.read(file.name, file.text).rule for file in files}
    if pack.has("hub_read_items") and pack.name not in readers:
        yield fault("no_example_of", what="hub_read_items")
    parsed = [f for f in files if player.hub.packs.parse_as(pack, f.name, f.text.encode())]
    for declared in pack.manifest.formats:
        if not any(format_of([declared], file.name) for file in parsed):
            yield fault("no_example_of", what=declared.media_type)
