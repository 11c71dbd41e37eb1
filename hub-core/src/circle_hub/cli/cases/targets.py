"""A file or a folder of this machine, checked with what its `circle-hub.toml` says."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from circle_hub_contracts import HubError, JsonObject, Language
from circle_hub_contracts.operations import CheckedTarget, CheckTarget, File, Operation
from circle_hub_plugins.local import ProjectFile, printable, project_file_for
from circle_hub_plugins.local.places import path_digest

from ...wiring import wired
from ...wording import problem_json


class Flags(NamedTuple):
    """What a command line gives, which wins over `circle-hub.toml`."""

    product: str | None = None
    build: str | None = None
    sources: list[Path] | None = None
    parameters: JsonObject | None = None
    requirements: list[Path] | None = None


class CheckedPath(NamedTuple):
    path: Path
    project_file: Path | None
    result: CheckedTarget

    @property
    def name(self) -> str:
        return printable(str(self.path))

    @property
    def run(self) -> str | None:
        """None where the target could not be checked."""
        run: str | None = self.result.body.get("run")
        return run


@wired
class TargetChecker:
    ask: Callable[[Operation], Any]
    read: Callable[[Path], tuple[str, bytes]]
    language: Language
    brief: bool = False

    def check(
        self, path: Path, task: str, flags: Flags, after: str | None = None, fresh: bool = False
    ) -> CheckedPath:
        file = ProjectFile()
        try:
            file = project_file_for(path)
            project = file.with_flags(*flags)
            asked = CheckTarget.model_construct(
                task=task,
                target=self._file(path),
                shown_as=printable(str(path)),
                path=path_digest(path),
                sources=[self._file(Path(each)) for each in project.sources]
                or ([] if file.names_sources else None),
                requirements=[self._file(Path(each)) for each in project.requirements]
                or ([] if file.names_requirements else None),
                product=project.product,
                build=project.build,
                # A rule that was taken out of circle-hub.toml must not live on in the next round.
                parameters=project.parameters if file.path else project.parameters or None,
                after=after,
                fresh=fresh,
                brief=self.brief,
            )
            return CheckedPath(path, file.path, CheckedTarget(**self.ask(asked)))
        except HubError as error:
            problems = file.placed(error, flags.parameters).problems
            errors = [problem_json(each, self.language) for each in problems]
            body = {"projection": None, "items": [], "facts": [], "errors": errors}
            return CheckedPath(path, file.path, CheckedTarget(body))

    def _file(self, path: Path) -> File:
        name, data = self.read(path)
        return File(name=name, data=data)
