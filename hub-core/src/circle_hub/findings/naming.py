"""Replacing references in a finding's text with the cases' ids and titles."""

import re

from circle_hub_contracts import Items, Text, at_place, cached_property

from ..wiring import wired
from .matching import case_name

_REFERENCE = re.compile(r"src:[0-9a-f]+#[\w=&%.:/+~-]*[\w%]", re.ASCII)


@wired
class CaseNames:
    items: Items
    target: str | None

    def put_in(self, text: Text) -> Text:
        """Each reference to a case of the target becomes its id and title."""
        if "src:" not in text.en + text.zh:
            return text
        return Text(zh=_REFERENCE.sub(self._name, text.zh), en=_REFERENCE.sub(self._name, text.en))

    def _name(self, found: re.Match[str]) -> str:
        case = case_name(self.items, self._by_reference.get(found[0]))
        return f"{case.autoid or ''} “{case.title}”".lstrip() if case.title else found[0]

    @cached_property
    def _by_reference(self) -> dict[str, str]:
        places = zip(self.items.selectors, self.items.ids, strict=True)
        return {at_place(self.target, at): item for at, item in places} if self.target else {}
