"""Values of flags that several commands share."""

from enum import StrEnum

import typer

REQUIREMENTS = typer.Option(
    "--requirements",
    metavar="FILE_OR_DIR",
    help="The requirements that the cases should cover: a table, or a document with their ids.",
)


class FailOn(StrEnum):
    CRITICAL = "critical"
    MAJOR = "major"
    MINOR = "minor"
