"""What people type into a form's fields."""

from circle_hub_contracts import JsonObject

from ..assignments import texts_of, values_of
from .visit import Visit

_SETTING = "setting."


def json_pairs(text: str) -> JsonObject:
    """One `KEY=VALUE` on each line, read as `--set` reads them."""
    texts = texts_of(filter(str.strip, text.splitlines()), "pair_wrong")
    return values_of({key: value.strip() for key, value in texts.items()})


def settings_of(visit: Visit) -> dict[str, str]:
    names = (name for name in visit.form if name.startswith(_SETTING))
    return {name.removeprefix(_SETTING): visit.sent(name) for name in names}


def typed_settings(visit: Visit) -> dict[str, str]:
    """A refused form comes back filled in, but never with what may be a password in clear."""
    return {
        name: value
        for name, value in settings_of(visit).items()
        if name not in ("password", "token")
    }
