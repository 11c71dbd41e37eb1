"""A package's catalog of text for people."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files

from .caching import cached_property
from .problems import HubError, Problem
from .text import Language, Term, Text

_Values = Mapping[str, object]


class Messages:
    """Reads the TOML files of a package's `messages` folder as one catalog.

    An entry has `zh` and `en`. One that describes a problem also has `code`, `fix_zh` and
    `fix_en`. Each is a `str.format` template; a value that is a `Text` or a `Term` is filled in
    per language.
    """

    def __init__(self, package: str) -> None:
        self._package = package
        self._parsed: dict[str, Mapping[str, str]] = {}

    @cached_property
    def entries(self) -> Mapping[str, Mapping[str, str]]:
        entries: dict[str, Mapping[str, str]] = {}
        for name, text in self._pages.items():
            added = tomllib.loads(text)
            if repeated := entries.keys() & added.keys():
                raise ValueError(f"{name} repeats the messages {sorted(repeated)}")
            entries |= added
        return entries

    @cached_property
    def _pages(self) -> dict[str, str]:
        pages = (files(self._package) / "messages").iterdir()
        return {page.name: page.read_text(encoding="utf-8") for page in pages}

    def _entry(self, key: str) -> Mapping[str, str]:
        """Parses only the files that may contain the key. Parsing all would slow every command."""
        if key not in self._parsed:
            for text in self._pages.values():
                if f"[{key}]" in text or f"{key} = {{" in text:
                    self._parsed.update(tomllib.loads(text))
        return self._parsed.get(key) or self.entries[key]

    def text(self, key: str, /, **values: object) -> Text:
        entry, (zh, en) = self._entry(key), _in_both_languages(values)
        return Text(zh=entry["zh"].format_map(zh), en=entry["en"].format_map(en))

    def say(self, language: Language, key: str, /, **values: object) -> str:
        return self._entry(key)[language].format_map(_in_language(values, language))

    def problem(self, key: str, /, at: str | None = None, **values: object) -> Problem:
        entry, (zh, en) = self._entry(key), _in_both_languages(values)
        return Problem.model_validate(
            {
                "code": entry["code"],
                "message": {"zh": entry["zh"].format_map(zh), "en": entry["en"].format_map(en)},
                "fix": {"zh": entry["fix_zh"].format_map(zh), "en": entry["fix_en"].format_map(en)},
                "at": at,
            }
        )

    def error(self, key: str, /, at: str | None = None, **values: object) -> HubError:
        return HubError(self.problem(key, at, **values))


def _in_both_languages(values: _Values) -> tuple[_Values, _Values]:
    if set(map(type, values.values())) <= {str, int}:
        return values, values
    return _in_language(values, Language.ZH), _in_language(values, Language.EN)


def _in_language(values: _Values, language: Language) -> _Values:
    labelled = {
        name: value.label if isinstance(value, Term) else value for name, value in values.items()
    }
    return {
        name: value.to(language) if isinstance(value, Text) else value
        for name, value in labelled.items()
    }
