"""The bytes that a parser is given."""

from dataclasses import dataclass

from circle_hub_contracts import HubError, Limits

from ..wording import MESSAGES


@dataclass(frozen=True, slots=True)
class Original:
    data: bytes
    name: str
    media_type: str
    limits: Limits

    def failed(self, key: str, /, **values: object) -> HubError:
        """The `PARSE_FAILED` error with that message, naming this file."""
        return MESSAGES.error(key, None, name=self.name, **values)
