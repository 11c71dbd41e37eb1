"""Escaping users' text for a Markdown report."""

import re

from circle_hub_contracts import Citation

_ACTIVE = re.compile(r"[\\`*\[\]<|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|(?<!\S)#(?=#*$)")
_OPENS_A_BLOCK = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[#>+=-]))")


def escaped(text: object) -> str:
    """The text on one line, with every character that Markdown would act on escaped."""
    line = " ⏎ ".join(part.strip() for part in str(text).strip().splitlines() if part.strip())
    return _OPENS_A_BLOCK.sub(r"\1\\", _ACTIVE.sub(r"\\\g<0>", line))


def marked(citation: Citation) -> str:
    """A quotation, in bold between ⟦ and ⟧, inside the text that surrounds it."""
    if citation.absent:
        return f"∅ ⟦**{escaped(citation.quote)}**⟧"
    exact = escaped(citation.exact or citation.quote)
    before = escaped(citation.before) + _gap(citation.before.removeprefix(citation.before.rstrip()))
    after = _gap(citation.after.removesuffix(citation.after.lstrip())) + escaped(citation.after)
    # The brackets let the bold close beside punctuation, and show in plain text too.
    return f"{before}⟦{f'**{exact}**' if exact else ''}⟧{after}".strip()


def _gap(space: str) -> str:
    return " ⏎ " if "\n" in space else " " if space else ""
