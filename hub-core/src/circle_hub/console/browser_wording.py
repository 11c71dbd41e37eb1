"""Advice for someone in a browser, in place of advice that names a shell command.

The catalog's entry `browser_KEY` replaces the fix of `KEY`, or its text where it has no fix. It is
done on finished text, since problems are also stored, and quoted inside other problems.
"""

import re
from functools import cache
from string import Formatter

from circle_hub_contracts import Language, Text

from ..wording import MESSAGES

_PREFIX = "browser_"
_LONGEST = 4_000


def for_browser(said: Text | str, language: Language) -> str:
    text = said.to(language) if isinstance(said, Text) else said
    if ("circle-hub " in text or "--" in text) and len(text) <= _LONGEST:
        for words, pattern, template in _replacements(language):
            if all(each in text for each in words) and (found := pattern.search(text)):
                instead = template.format_map(found.groupdict())
                text = text[: found.start()] + instead + text[found.end() :]
    return text


@cache
def _replacements(language: Language) -> list[tuple[list[str], re.Pattern[str], str]]:
    """The replacements for a language, the most specific first."""
    found = []
    for key, instead in MESSAGES.entries.items():
        if key.startswith(_PREFIX):
            entry = MESSAGES.entries[key.removeprefix(_PREFIX)]
            template = entry.get(f"fix_{language}", entry[language])
            words = [literal for literal, *_ in Formatter().parse(template)]
            found.append((words, _pattern(template), instead[language]))
    return sorted(found, key=lambda each: -len("".join(each[0])))


def _pattern(template: str) -> re.Pattern[str]:
    pattern = ""
    for literal, field, _, _ in Formatter().parse(template):
        pattern += re.escape(literal)
        if field:
            pattern += f"(?P={field})" if f"<{field}>" in pattern else f"(?P<{field}>.*?)"
    # A dot inside a name does not end the sentence, and a last value runs to the next space.
    return re.compile(pattern + (r"(?!\S)" if template.endswith((".", "}")) else ""))
