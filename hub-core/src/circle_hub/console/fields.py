"""What people type into a form's fields."""

from circle_hub_contracts import JsonObject

from ..assignments import texts_of, values_of


def text_pairs(text: str) -> dict[str, str]:
    """One `KEY=VALUE` on each line."""
    texts = texts_of(filter(str.strip, text.splitlines()), "pair_wrong")
    return {key: value.strip() for key, value in texts.items()}


def json_pairs(text: str) -> JsonObject:
    """Parse `KEY=VALUE` lines as `--set` does."""
    return values_of(text_pairs(text))
