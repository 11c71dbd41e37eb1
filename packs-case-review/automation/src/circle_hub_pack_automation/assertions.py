"""Whether a reply meets an assertion, and whether the assertion could ever fail."""

from pydantic_core import SchemaError, SchemaValidator, core_schema

from circle_hub_contracts import Output, Shape

from .workbook import Check, Kind

_ANY_OUTPUTS = ("x", "Q", "7", "中", "-", "(nil)", "no such thing", "a 1\nb 2")
"""Very different outputs. A pattern that matches them all asserts nothing."""


class Expectation(Shape):
    checks: tuple[Check, ...] = ()
    tolerates: str | None = None

    def is_met_by(self, output: Output) -> bool:
        if output.is_error and self.tolerates:
            return self.tolerates in output.text
        wants_error = any(each.kind is Kind.ERROR for each in self.checks)
        text = "\n".join(line.rstrip() for line in output.text.splitlines())
        return output.is_error == wants_error and all(_holds(each, text) for each in self.checks)


def flaw_of(check: Check, case_text: str) -> str | None:
    """The key of the message that says why the assertion is refused."""
    match check.kind:
        case Kind.CONTAINS | Kind.ABSENT if not check.value.strip():
            return "assertion_blank"
        # An invented text is absent from any output, so the assertion could never fail.
        case Kind.ABSENT if check.value.strip().casefold() not in case_text.casefold():
            return "assertion_absent_unrelated"
        case Kind.MATCHES:
            try:
                is_idle = all(_holds(check, each) for each in _ANY_OUTPUTS)
            except SchemaError:
                return "assertion_pattern_malformed"
            return "assertion_matches_anything" if is_idle else None
    return None


def _holds(check: Check, text: str) -> bool:
    match check.kind:
        case Kind.EQUALS:
            return text.strip() == check.value.replace("\r\n", "\n").strip()
        case Kind.CONTAINS | Kind.ERROR:
            return check.value in text
        case Kind.ABSENT:
            return check.value not in text
        case Kind.MATCHES:  # Rust's `regex` takes linear time, whatever a model wrote.
            pattern = core_schema.str_schema(pattern=check.value)
            return SchemaValidator(pattern).isinstance_python(text)
