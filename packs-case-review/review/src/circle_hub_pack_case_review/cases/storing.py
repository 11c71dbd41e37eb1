"""A case as an item, and as the two lines that the Hub caches for a file of a folder.

One line is the item's fields. The other has the rest, which is all that the rules need of most
cases. So the cases of unchanged files are neither decoded in full nor encoded again.
"""

from hashlib import sha256
from typing import TYPE_CHECKING

from pydantic_core import from_json, to_json

from .case import Branch, Case, Place, Step

_DIGEST_LENGTH = 32
_TEXTS = ("precondition", "data", "description", "postcondition")
_IN_THE_ITEM = frozenset((*_TEXTS, "other", "steps", "expected"))


def as_item(case: Case) -> tuple[str, str]:
    """The digest of its content, and its fields as JSON."""
    if isinstance(case, StoredCase):
        return case.digest, case.fields
    encoded = to_json(_content(case))
    # The id and file name are added after the digest, so changing them causes no new review.
    more = b',"autoid":' + to_json(case.autoid) if case.autoid else b""
    more += b',"file":' + to_json(case.file) if case.file else b""
    fields = (encoded[1:-1] + more).removeprefix(b",").decode()
    return sha256(encoded).hexdigest()[:_DIGEST_LENGTH], f"{{{fields}}}"


def as_lines(case: Case) -> tuple[str, str]:
    (digest, fields), branch = as_item(case), case.branch
    rest = (
        (case.key, case.selector, case.first, case.last, case.size, case.file, digest),
        (case.title, case.priority, case.autoid, case.inferred, case.has_pictured_result),
        (case.has_result, [step.number for step in case.steps], case.remembered),
        (case.tags, case.requirements, case.repeated_results, case.blank_results),
        (branch.path, branch.starts, branch.tags, branch.preconditions),
    )
    return fields, to_json(rest).decode()


class StoredCase(Case):
    """A case from `as_lines`. Its long texts are decoded when one is first used."""

    __slots__ = ("_has_result", "_numbers", "digest", "fields")

    def __init__(self, fields: str, rest: str) -> None:
        place, names, worked_out, lists, (path, starts, shared, before) = from_json(rest)
        self.key, self.selector, self.first, self.last, self.size, self.file, self.digest = place
        self.title, self.priority, self.autoid, self.inferred, self.has_pictured_result = names
        self._has_result, self._numbers, self.remembered = worked_out
        tags, requirements, repeated, blank = lists
        self.fields, self.tags, self.requirements = fields, tuple(tags), tuple(requirements)
        self.repeated_results = tuple(map(Place._make, repeated)) if repeated else ()
        self.blank_results = tuple(map(Place._make, blank)) if blank else ()
        self.branch = Branch(tuple(path), tuple(map(tuple, starts)), tuple(shared), tuple(before))

    @property
    def has_result(self) -> bool:
        return bool(self._has_result)

    @property
    def has_steps(self) -> bool:
        return bool(self._numbers)

    if not TYPE_CHECKING:  # It would hide misspelt attributes from the type checker.

        def __getattr__(self, name: str) -> object:
            if name not in _IN_THE_ITEM:
                raise AttributeError(name)
            self._decode()
            return getattr(self, name)

    def _decode(self) -> None:
        fields = from_json(self.fields)
        for name in _TEXTS:
            setattr(self, name, fields.get(name, ""))
        self.other, self.expected = fields.get("other", {}), fields.get("expected", [])
        steps = zip(fields.get("steps", ()), self._numbers, strict=True)
        self.steps = [Step(each["text"], each.get("expected", []), n) for each, n in steps]


def _content(case: Case) -> dict[str, object]:
    fields = (
        ("path", case.branch.path),
        ("title", case.title),
        ("priority", case.priority),
        ("tags", case.tags),
        ("precondition", case.precondition),
        ("data", case.data),
        (
            "steps",
            [
                {"text": step.text, "expected": step.expected}
                if step.expected
                else {"text": step.text}
                for step in case.steps
            ],
        ),
        ("expected", case.expected),
        ("negative", case.tags and case.negative),
        ("inferred", case.inferred),
        ("description", case.description),
        ("postcondition", case.postcondition),
        ("requirements", case.requirements),
        ("other", case.other and dict(sorted(case.other.items()))),
    )
    return {name: value for name, value in fields if value}
