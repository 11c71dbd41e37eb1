"""constraints.txt is refreshed by `nox -s constraints`."""

import tomllib

from hub_programs import ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

LINES = (ROOT / "constraints.txt").read_text().splitlines()[1:]
PINS = [Requirement(line) for line in LINES]


def declared():
    members = (*ROOT.glob("*/pyproject.toml"), *ROOT.glob("packs-*/*/pyproject.toml"))
    for path in (ROOT / "pyproject.toml", *members):
        project = tomllib.loads(path.read_text())
        yield from project.get("project", {}).get("dependencies", ())
        yield from project.get("build-system", {}).get("requires", ())
        for group in project.get("dependency-groups", {}).values():
            yield from group


def unpinned(requirements):
    return [
        str(wanted)
        for wanted in map(Requirement, requirements)
        if not wanted.name.startswith("circle-hub")
        and not any(
            pin.name == canonicalize_name(wanted.name)
            and next(iter(pin.specifier)).version in wanted.specifier
            for pin in PINS
        )
    ]


def test_each_line_pins_a_version_and_names_no_index():
    assert [line for line in LINES if "/" in line or "==" not in line.partition(";")[0]] == []


def test_every_declared_dependency_has_a_pin_that_suits_it():
    assert unpinned(declared()) == [], "run nox -s constraints"
    assert unpinned(["pydantic<1", "not-a-dependency"]) == ["pydantic<1", "not-a-dependency"]
