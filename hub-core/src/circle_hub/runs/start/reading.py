"""Reading a target as items, with the team's default parameters or with others."""

import json
from collections.abc import Callable, Mapping, Sequence

from circle_hub_contracts import (
    RULES_PARAMETER,
    Code,
    HubError,
    Items,
    JsonObject,
    RecoverableError,
    RunContext,
    Source,
    Text,
)

from ... import references
from ...access import Offer
from ...checks import rule_problems, violations_of, with_defaults, with_rules_of, without_rules_of
from ...documents import Documents
from ...evidence import PackQueries
from ...packs import BatchMemo, ExtendedReading, Extension, Packs, PackVersion, Parsed, Projected
from ...records import Store, User, canonical, pointers
from ...wiring import wired
from ..driver import Setup
from ..stored import Coverage, ExtensionPin

NO_BEARING = ("context_budget",)
"""Parameters that change no judgment."""
_ASK_FOR_NOTHING = {"$defs", "title", "description", "type", "properties", "additionalProperties"}
"""A schema that uses only these keywords is always satisfied by its own defaults."""


def defaults_pointer(pack: str) -> str:
    """Where a team's defaults for a pack's parameters are kept."""
    return f"pack-defaults/{pack}"


def settings_beyond(defaults: JsonObject, parameters: JsonObject) -> JsonObject:
    return {
        name: value
        for name, value in parameters.items()
        if name not in NO_BEARING and (name not in defaults or defaults[name] != value)
    }


def covered(wanted: Items, read: Items, *, by_place_alone: bool = False) -> set[int]:
    """The indexes of the wanted items that `read` has at the same place, with the same content."""

    def keys(items: Items) -> list[object]:
        return (
            [*items.firsts] if by_place_alone else [*zip(items.firsts, items.digests, strict=True)]
        )

    present = set(keys(read))
    return {index for index, key in enumerate(keys(wanted)) if key in present}


def pins_of(
    extensions: Sequence[Extension], failures: Mapping[str, Text] | None = None
) -> tuple[ExtensionPin, ...]:
    return tuple(
        ExtensionPin(
            name=each.name,
            version=each.version,
            digest=each.digest if isinstance(each, PackVersion) else "",
            failure=(failures or {}).get(each.name),
        )
        for each in extensions
    )


@wired
class TargetReader:
    store: Store
    packs: Packs
    queries: PackQueries
    documents: Documents

    def saved_defaults(self, pack: str) -> JsonObject:
        with self.store.read() as connection:
            return pointers.get(connection, defaults_pointer(pack)) or {}

    def parameters(self, offer: Offer, given: JsonObject | None) -> JsonObject:
        """Merge the parameters: the given ones override the team's, which override the task's."""
        schema = offer.task.parameters_schema or {"additionalProperties": False}
        team, given, manifest = self._defaults(offer), given or {}, offer.pack.manifest
        is_the_tasks_own = team == with_defaults(schema, {}) and not given
        if not is_the_tasks_own or schema.keys() - _ASK_FOR_NOTHING:
            problems = violations_of(schema, team | given, Code.INVALID_ARGUMENT, "/parameters")
            if problems := problems or rule_problems(given, team, manifest, "/parameters"):
                raise HubError(*problems)
        parameters = with_rules_of(team, given, manifest)
        # Normalize as the run's record will: a schema accepts 2.0 as an integer, but code does not.
        stored: JsonObject = json.loads(canonical(parameters))
        return stored

    def read(
        self, user: User, offer: Offer, setup: Setup, source: Source, data: bytes
    ) -> Projected:
        """Read only the items. The extensions' rules are not run, and nothing is cached."""
        return _placed(self._reading(user, offer, setup, source), data)

    def read_and_check(
        self,
        user: User,
        offer: Offer,
        setup: Setup,
        source: Source,
        data: bytes,
        *,
        cached: bool = True,
        meanwhile: Callable[[Parsed], object] | None = None,
    ) -> tuple[Projected, tuple[ExtensionPin, ...]]:
        """Read the items and run the extensions' rules. Also report which extensions failed."""
        memo = BatchMemo(self.store) if cached else None
        reading = self._reading(user, offer, setup, source, memo)
        reading.meanwhile = meanwhile or reading.meanwhile
        read = reading.with_rules(_placed(reading, data))
        return read, pins_of(offer.extensions, reading.failures)

    def _reading(
        self, user: User, offer: Offer, setup: Setup, source: Source, memo: BatchMemo | None = None
    ) -> ExtendedReading:
        lock = setup.lock
        context = RunContext(
            task=offer.task.name,
            parameters=setup.parameters,
            target=source,
            sources=tuple(each.source for each in setup.requirements),
            product=lock.product if lock else None,
            build=lock.build if lock else None,
        )
        handle = [self.documents.handle(s.digest, s.source.name, s.key) for s in setup.requirements]
        answer = self.queries.answerer(user.id, lock, lambda: references.Citable(handle))
        return ExtendedReading(self.packs, offer.pack, offer.extensions, context, answer, memo)

    def coverage(
        self,
        user: User,
        offer: Offer,
        parameters: JsonObject,
        source: Source,
        data: bytes,
        items: Items,
    ) -> Coverage:
        """Compare a reading with the default one, to show how many items it leaves out."""
        defaults = self._defaults(offer)
        # A parameter with no default has no other value to compare with.
        usual, wanted, manifest = parameters | defaults, items, offer.pack.manifest
        settings = without_rules_of(defaults, settings_beyond(defaults, parameters), manifest)
        differing = settings_beyond(usual, parameters)
        if manifest.rule_fields:
            differing.pop(RULES_PARAMETER, None)  # Rules change what is found, not what is read.
        try:
            if differing:
                memo = BatchMemo(self.store)
                reading = self._reading(user, offer, Setup(usual, None), source, memo)
                wanted = _placed(reading, data).projection.items
        except RecoverableError:
            return Coverage(settings=settings)
        left_out = 0 if wanted is items else len(wanted) - len(covered(wanted, items))
        return Coverage(settings=settings, default_items=len(wanted), left_out=left_out)

    def _defaults(self, offer: Offer) -> JsonObject:
        schema, saved = offer.task.parameters_schema, self.saved_defaults(offer.pack.name)
        fields = schema.get("properties")
        team = {k: v for k, v in saved.items() if isinstance(fields, dict) and k in fields}
        return with_defaults(schema, team)


def _placed(reading: ExtendedReading, data: bytes) -> Projected:
    try:
        return reading.read(data)
    except HubError as error:
        raise error.placed("/target") from None
