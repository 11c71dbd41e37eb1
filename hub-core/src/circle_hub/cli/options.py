"""Values of flags that several commands share."""

from enum import StrEnum


class FailOn(StrEnum):
    CRITICAL = "critical"
    MAJOR = "major"
    MINOR = "minor"
