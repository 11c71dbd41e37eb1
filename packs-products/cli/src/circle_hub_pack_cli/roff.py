"""The source of a man page as text, with each option's names on a line of their own."""

import re

_ESCAPE = re.compile(
    r"\\(?:f(?:\(..|\[[^]]*\]|.)|s[-+]?\d+|[hvm](?:'[^']*'|\[[^]]*\])|\*?(\(..|\[[^]]*\])|\*.|(.))"
)
_CHARACTERS = {
    "-": "-",
    " ": " ",
    "~": " ",
    "e": "\\",
    "\\": "\\",
    "(aq": "'",
    "(dq": '"',
    "(mi": "-",
    "(hy": "-",
}
_DEFINITION = re.compile(r"^\.ds +(\S+) +((?:[\w.+-]|\\[-^&|]){1,40}) *$", re.MULTILINE)
_STRING = re.compile(r"\\\*(?:\((..)|\[([^]]*)\]|(.))")
_VALUE_AFTER_A_LETTER = re.compile(r"(?<![\w-])(\\?-[A-Za-z0-9](?:\\f[PR])?)\\fI(?=\w)")
_ANY_NAME = re.compile(r"(?<=\\fB\\-)(?:\\f[PRB])*\\f(?:I|\(BI)([a-z]{3,})(?=\\f)")
_ARGUMENT = re.compile(r'"((?:[^"]|"")*)"?|((?:\\.|\S)+)')
_ALTERNATING = ("BR", "RB", "BI", "IB", "IR", "RI")
_NEW_PARAGRAPH = ("PP", "LP", "P", "HP", "sp", "Pp", "RE", "RS", "br", "El")
_MDOC = ("It", "Op", "Oo", "Fl", "Ar", "Nm", "Nd", "Cm", "Ic", "Xr", "Pa", "Dq", "Ql")
_BODY = " " * 8


def is_roff(text: str) -> bool:
    return re.search(r"^\.(TH|Dt) ", text, re.MULTILINE) is not None and bool(
        re.search(r"^\.S[Hh] ", text, re.MULTILINE)
    )


def rendered(source: str) -> str:
    """Render the page as `man` would, but without wrapping lines."""
    lines, is_tag, name = [""], False, ""
    source = _with_strings(re.sub(r'\\".*', "", source).replace("\\\n", ""))
    # Only italics tell `-p num` and `-<cipher>` from the names `-pnum` and `-cipher`.
    source = _ANY_NAME.sub(r"<\1>", _VALUE_AFTER_A_LETTER.sub(r"\1\\~", source))
    for line in source.split("\n"):
        macro, _, rest = (
            line[1:].strip().partition(" ") if line[:1] in (".", "'") else ("", "", line)
        )
        words = (
            [_plain(quoted or bare) for quoted, bare in _ARGUMENT.findall(rest)] if macro else []
        )
        name = name or (words[0] if macro == "Nm" and words else "")
        if macro in ("SH", "Sh"):
            lines += ["", " ".join(words).upper(), _BODY]
        elif macro in ("TP", "TQ"):
            is_tag = True
        elif macro in ("IP", "It"):
            tag = _mdoc(words, name) if macro == "It" else "".join(words[:1])
            lines += ["", f"    {tag}", _BODY]
        elif macro in _NEW_PARAGRAPH:
            lines += ["", "    "] if macro != "RS" else [_BODY]
        elif text := _text(macro, words, rest, name):
            if is_tag:
                lines += ["", f"    {text}", _BODY]
            elif macro in ("SY", "Nm") and "SYNOPSIS" in lines and "DESCRIPTION" not in lines:
                lines.append(f"    {text} ")
            else:
                lines[-1] += f"{text} "
            is_tag = False
    return "\n".join(each.rstrip() for each in lines)


def _with_strings(source: str) -> str:
    """A page may define a string, such as its program's name or two dashes, and use it by name."""
    strings = dict(_DEFINITION.findall(source))
    return _STRING.sub(lambda use: strings.get(use[1] or use[2] or use[3], use[0]), source)


def _text(macro: str, words: list[str], rest: str, name: str) -> str:
    if macro in _MDOC:
        return _mdoc([macro, *words], name)
    if macro == "OP":
        return f"[{' '.join(words)}]"
    if macro == "BI" and words[1:] and re.fullmatch(r"-\w", words[0]) and words[1][:1].isalnum():
        return f"{words[0]} {''.join(words[1:])}"
    if macro in ("B", "I", "SM", "SY", *_ALTERNATING):
        return ("" if macro in _ALTERNATING else " ").join(words)
    return "" if macro else _plain(rest)


def _mdoc(words: list[str], name: str) -> str:
    text, closing = "", ""
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word in ("Op", "Oo"):
            text, closing = text + "[", closing + "]" * (word == "Op")
        elif word in ("Fl", "Nd", "Oc", "Xo"):
            text += {"Fl": "-", "Nd": "- ", "Oc": "] ", "Xo": "<value> "}[word]
        elif word == "Nm":
            text += "" if following else f"{name} "
        elif word == "Ns":
            text = text.rstrip()
        elif word not in _MDOC:
            text += f"{word} "
    return text.strip() + closing


def _plain(text: str) -> str:
    return _ESCAPE.sub(lambda found: _CHARACTERS.get(found[1] or found[2] or "", ""), text)
