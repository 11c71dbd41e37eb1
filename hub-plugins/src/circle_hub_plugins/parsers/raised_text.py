"""Superscripts and subscripts as plain text that keeps their meaning."""

_PLAIN = "0123456789+-−=()"
_RAISED = dict(zip(_PLAIN + "ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱ", strict=True))
_LOWERED = dict(zip(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎", strict=True))
_CLEAR_AS_IT_IS = ("st", "nd", "rd", "th", "®", "™", "©", "°", "*", "†", "‡", "")


def raised(text: str) -> str:
    return text if text.strip() in _CLEAR_AS_IT_IS else _shifted(text, _RAISED, "^")


def lowered(text: str) -> str:
    return _shifted(text, _LOWERED, "_")


def bracketed(text: str) -> str:
    """An operand, in brackets unless it is one number or word."""
    return text if text.isalnum() or len(text) <= 1 else f"({text})"


def _shifted(text: str, forms: dict[str, str], mark: str) -> str:
    if all(each in forms or each.isspace() for each in text):
        return "".join(forms.get(each, each) for each in text)
    return text.replace(text.strip(), mark + bracketed(text.strip()))
