"""`pack check`: validating a pack's manifest, and testing that its checks can pass and fail."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from circle_hub_contracts import (
    Code,
    Examples,
    JsonObject,
    Language,
    Problem,
    RecoverableError,
)

from ..hub import Hub
from ..packs import InstallRequest, PackVersion, faults_of_manifest
from ..settings import Settings
from ..wording import problem_json
from .extensions import faults_of_rules_and_files
from .playing import faults_of_examples


@dataclass(frozen=True, slots=True)
class Conformance:
    name: str | None
    version: str | None
    examples: int
    problems: tuple[Problem, ...]

    def shown(self, language: Language) -> JsonObject:
        return {
            "name": self.name,
            "version": self.version,
            "ok": not self.problems,
            "examples": self.examples,
            "errors": [problem_json(problem, language) for problem in self.problems],
        }


def check_source(real: Hub, source: str, find_links: Sequence[Path] = ()) -> Conformance:
    """The real Hub stages the pack as it would to install it, and so refuses what it would refuse.

    It keeps nothing. The examples are played in a scratch Hub.
    """
    installer = real.pack_admin.installer_for(real.local_caller())
    try:
        with (
            installer.staged(InstallRequest(source, find_links, on_trial=True)) as staged,
            scratch_hub(real.settings) as hub,
        ):
            for each in staged.wheels:
                hub.store.objects.put(each.path.read_bytes(), packed=True)
            wanted = InstallRequest("", pinned=staged.installed.wheels)
            pack = hub.packs.named(
                hub.pack_admin.installer_for(hub.local_caller()).install(wanted).name
            )
            assert pack is not None
            return check_pack(hub, pack)
    except RecoverableError as error:
        if error.code != Code.PACK_REFUSED:
            raise
        return Conformance(None, None, 0, error.problems)


def check_pack(hub: Hub, pack: PackVersion) -> Conformance:
    problems = list(faults_of_manifest(pack))
    try:
        examples = hub.packs.call(pack, "hub_examples", Examples, {}) or Examples()
    except RecoverableError as error:
        return Conformance(pack.name, pack.version, 0, (*problems, *error.problems))
    if not problems:  # Runs of a task that is wrongly declared would only repeat its faults.
        problems += faults_of_examples(hub, pack, examples)
        problems += faults_of_rules_and_files(hub, pack, examples)
    count = len(examples.runs) + len(examples.calls) + len(examples.files)
    count += sum(len(rule.examples) for rule in pack.manifest.rules)
    return Conformance(pack.name, pack.version, count, tuple(problems))


@contextmanager
def scratch_hub(settings: Settings) -> Iterator[Hub]:
    with tempfile.TemporaryDirectory(prefix="circle-hub-check-") as folder:
        kept = {"sandbox": settings.sandbox, "limit": settings.limit, "lang": settings.lang}
        scratch = Settings.model_construct().model_copy(
            update={"data": Path(folder).resolve(), **kept}
        )
        with closing(Hub(scratch)) as hub:
            yield hub
