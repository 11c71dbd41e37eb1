"""`circle-hub.toml`: what a repository says about how its files are read and checked."""

import tomllib
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError

from circle_hub_contracts import RULES_PARAMETER, Code, HubError, JsonObject, Problem, Shape

from ..wording import MESSAGES

PROJECT_FILE = "circle-hub.toml"
_MOST_BYTES = 1 << 20

KeyPath = tuple[str | int, ...]


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


class Project(Shape):
    """The file's keys."""

    model_config = ConfigDict(extra="forbid")

    product: str | None = None
    build: str | None = None
    sources: list[str] = Field(default_factory=list)
    """Files and folders, relative to the file's own folder."""
    requirements: Annotated[list[str], BeforeValidator(_listed)] = Field(default_factory=list)
    """Paths like those of `sources`. A single path needs no list."""
    parameters: JsonObject = Field(default_factory=dict)
    rules: list[JsonObject] = Field(default_factory=list)
    """`with_flags` puts them among the parameters, where the Hub checks them."""
    drafter: str | None = None
    verifier: str | None = None


@dataclass(frozen=True)
class ProjectFile:
    """A loaded `circle-hub.toml`. If there is no such file, `path` is None and nothing is set."""

    path: Path | None = None
    project: Project = field(default_factory=Project)
    text: str = ""

    @property
    def sources(self) -> list[Path]:
        return self._paths(self.project.sources)

    def _paths(self, names: list[str]) -> list[Path]:
        return [self.path.parent / each for each in names] if self.path else []

    @property
    def names_sources(self) -> bool:
        """Whether `sources` is set, even to `[]`. If not, a round inherits the previous sources."""
        return "sources" in self.project.model_fields_set

    @property
    def names_requirements(self) -> bool:
        return "requirements" in self.project.model_fields_set

    def with_flags(
        self,
        product: str | None = None,
        build: str | None = None,
        sources: list[Path] | None = None,
        parameters: JsonObject | None = None,
        requirements: list[Path] | None = None,
    ) -> Project:
        """The file's settings, overridden by a command's flags. The paths are ready to open."""
        own = self.project
        # The file's build applies only to the file's product.
        is_another_product = bool(product and own.product and product != own.product)
        rules: JsonObject = {RULES_PARAMETER: [*own.rules]} if own.rules else {}
        return own.model_copy(
            update={
                "product": product or own.product,
                "build": build or (None if is_another_product else own.build),
                "sources": [str(each) for each in sources or self.sources],
                "requirements": [*map(str, requirements or self._paths(own.requirements))],
                "parameters": own.parameters | rules | (parameters or {}),
            }
        )

    def line_of(self, *keys: str | int) -> int:
        """The line on which a key is set; for a missing key, that of the table that lacks it."""
        lines = self.text.split("\n")
        wanted = _depth_in(tomllib.loads(self.text), keys)

        # tomllib reports no line numbers, so find the shortest prefix of the file that has the key.
        def has_it(count: int) -> bool:
            for end in range(count, len(lines) + 1):
                # The prefix may end inside a multi-line value.
                with suppress(tomllib.TOMLDecodeError):
                    return _depth_in(tomllib.loads("\n".join(lines[:end])), keys) == wanted
            return True

        return max(1, bisect_left(range(len(lines)), True, key=has_it))

    def place(self, *keys: str | int) -> str:
        """Where a key is set, as `path:line`."""
        return f"{self.path}:{self.line_of(*keys)}"

    def placed(self, error: HubError, flags: JsonObject | None = None) -> HubError:
        """Add this file's line to an error about a parameter, which only the Hub can validate.

        `flags` are the parameters that came from the command line instead.
        """
        return HubError(
            *(self._placed(each, flags or {}) for each in error.problems), reason=error.reason
        )

    @contextmanager
    def placing(self, flags: JsonObject | None = None) -> Iterator[None]:
        """Apply `placed` to any `HubError` that is raised in the block."""
        try:
            yield
        except HubError as error:
            raise self.placed(error, flags) from None

    def _placed(self, problem: Problem, flags: JsonObject) -> Problem:
        keys = [int(k) if k.isdecimal() else k for k in (problem.at or "").split("/")[1:]]
        is_parameter = problem.code == Code.INVALID_ARGUMENT and keys[:1] == ["parameters"]
        name = keys[1] if is_parameter and keys[1:] else None
        if name not in self.with_flags().parameters or name in flags:
            return problem
        place = self.place(*keys[1:] if name == RULES_PARAMETER and self.project.rules else keys)
        said = {"place": place, "cause": problem.message, "fix": problem.fix}
        return MESSAGES.problem("project_parameter_wrong", problem.at, **said)


def project_file_for(target: Path) -> ProjectFile:
    """The nearest `circle-hub.toml`, in the target's own folder or above it."""
    start = target.expanduser().absolute()
    # The error is reported later, when the target is read.
    with suppress(OSError, RuntimeError, ValueError):
        start = start.parent.resolve() / start.name if start.is_file() else start.resolve()
    for folder in (start, *start.parents):
        with suppress(OSError, ValueError):
            if (folder / PROJECT_FILE).is_file():
                return read_project_file(folder / PROJECT_FILE)
    return ProjectFile()


def read_project_file(path: Path) -> ProjectFile:
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
        if len(data) > _MOST_BYTES:
            raise MESSAGES.error("project_file_large", path=path)
        text = data.decode("utf-8-sig").replace("\r\n", "\n")
        values = tomllib.loads(text)
    except (OSError, ValueError, RecursionError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise MESSAGES.error("project_file_unreadable", path=path, cause=cause) from None
    try:
        project = Project.model_validate(values)
    except ValidationError as error:
        file_so_far = ProjectFile(path, text=text)
        raise HubError(*(_problem(file_so_far, each) for each in error.errors()[:10])) from None
    _refuse_outside_sources(found := ProjectFile(path, project, text), path)
    if project.rules and RULES_PARAMETER in project.parameters:
        raise MESSAGES.error(
            "project_rules_twice", place=found.place("parameters", RULES_PARAMETER)
        )
    return found


def _refuse_outside_sources(file: ProjectFile, path: Path) -> None:
    """The file may come from a stranger's branch, and what it names is uploaded."""
    folder = path.parent.resolve()
    top = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
    for key, flag in (("sources", "--source"), ("requirements", "--requirements")):
        for name in getattr(file.project, key):
            with suppress(OSError, RuntimeError, ValueError):
                if (path.parent / name).resolve().is_relative_to(top):
                    continue
            said = {"place": file.place(key), "source": name, "top": top, "flag": flag}
            raise MESSAGES.error("project_source_outside", **said)


def _problem(file: ProjectFile, error: Any) -> Problem:
    keys = error["loc"]
    place, key = file.place(*keys), ".".join(map(str, keys))
    if error["type"] == "extra_forbidden" and len(keys) == 1:
        known = ", ".join(Project.model_fields)
        return MESSAGES.problem("project_key_unknown", place=place, key=key, known=known)
    return MESSAGES.problem("project_value_wrong", place=place, key=key, cause=error["msg"])


def _depth_in(values: Any, keys: KeyPath) -> int:
    """How many keys of this path exist in the nested values."""
    for depth, key in enumerate(keys):
        try:
            values = values[key]
        except (LookupError, TypeError):
            return depth
    return len(keys)
