"""A package's catalog of text for people."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files

from .caching import cached_property
from .problems import HubError, Problem
from .text import Language, Term, Text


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
        return self._fill(key, "", values)

    def say(self, language: Language, key: str, /, **values: object) -> str:
        return self._entry(key)[language].format_map(_in_language(values, language))

    def problem(self, key: str, /, at: str | None = None, **values: object) -> Problem:
        return Problem(
            code=self._entry(key)["code"],
            message=self._fill(key, "", values),
            fix=self._fill(key, "fix_", values),
            at=at,
        )

    def error(self, key: str, /, at: str | None = None, **values: object) -> HubError:
        return HubError(self.problem(key, at, **values))

    def _fill(self, key: str, prefix: str, values: Mapping[str, object]) -> Text:
        entry = self._entry(key)
        return Text(
            zh=entry[prefix + "zh"].format_map(_in_language(values, Language.ZH)),
            en=entry[prefix + "en"].format_map(_in_language(values, Language.EN)),
        )


def _in_language(values: Mapping[str, object], language: Language) -> dict[str, object]:
    labelled = {
        name: value.label if isinstance(value, Term) else value for name, value in values.items()
    }
    return {
        name: value.to(language) if isinstance(value, Text) else value
        for name, value in labelled.items()
    }
