"""The bytes that a parser is given."""

from dataclasses import dataclass

from circle_hub_contracts import HubError, Limits

from ..wording import MESSAGES

PIECES_TO_A_NODE = 10
_HARMLESS = 1 << 20


@dataclass(frozen=True, slots=True)
class Original:
    data: bytes
    name: str
    media_type: str
    limits: Limits

    def failed(self, key: str, /, **values: object) -> HubError:
        """The `PARSE_FAILED` error with that message, naming this file."""
        return MESSAGES.error(key, None, name=self.name, **values)

    def check_piece_count(self, count: int, to_a_node: int = PIECES_TO_A_NODE) -> None:
        """Limit the number of lines, tags or brackets before a library loads them all."""
        if count > _HARMLESS:
            self.limits.hold("nodes", count // to_a_node)
