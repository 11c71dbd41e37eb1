"""The options that a help text or a man page defines."""

import re
from collections.abc import Iterator

from .programs import Option, Takes

_NAME = r"--(?:\[no-?\])?[A-Za-z0-9][\w.-]*(?<![.-])|-[A-Za-z][\w-]+|-[^\s,\[=-]"
_PIECE = r"<[^<>]*>|\[(?:[^][]|\[[^][]*\])*\]|\{[^{}]*\}|\([^() ]*\|[^() ]*\)"
_VALUE = rf"(?:{_PIECE}|[^\s,<\[{{])++"
_SPELLING = re.compile(rf"(?P<name>{_NAME})(?P<joined>(?:=|(?=[\[<])){_VALUE})?")
_NEXT_NAME = re.compile(r"(?:\s*[,|/]\s*|\s+or\s+| {1,3})(?=-[^\s,])")
_APART = re.compile(
    rf" (?P<value>(?!-){_VALUE})(?: \[[^][]*\.\.\.\]| ?\.\.\.)?(?P<end>$|\s\s|\t|(?:,| or)? +-\S)?"
)
_MENTION = re.compile(r"(?<![\w-])(--[A-Za-z0-9][\w.-]*(?<![.-])|-[A-Za-z0-9])(?![\w-])")
_IN_A_USAGE = re.compile(rf"(?<=[\[|( ])(?P<name>{_NAME})(?P<value>=| (?![-|\[])[^\s\]|)]+)?")
_CHOICES = re.compile(
    r"\{([\w.+-]+(?:[,|][\w.+-]+)+)\}|[\[(]([a-z0-9_.+-]+(?:\|[a-z0-9_.+-]+)+)[\])]"
)
_LISTED_CHOICES = re.compile(r"\[possible values: ([\w.+-]+(?:, [\w.+-]+)*)\]")
_BOUNDS = re.compile(r"[<\[{](\d{1,18})(?:-|\.\.)(\d{1,18})[>\]}]")
_STATED_BOUNDS = re.compile(r"(-?\d{1,18})<=x<=(-?\d{1,18})\]")


def mentioned_in(text: str) -> set[str]:
    return set(_MENTION.findall(text))


def defined_in(text: str) -> Iterator[Option]:
    lines = text.split("\n")
    starts = [at for at, line in enumerate(lines) if _SPELLING.match(line.lstrip())]
    for at, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        below = "\n".join(lines[at:end]).partition("\n\n")[0]
        # A line of prose may begin with an option too, but it continues the previous line.
        if not (at and _goes_on(lines[at - 1], lines[at])):
            yield _option(lines[at].strip(), " ".join(below.split()))


def in_usage(usage: str) -> Iterator[Option]:
    """The options in a usage line such as `[-abc] [-f file]`, for help that says no more."""
    for found in _IN_A_USAGE.finditer(usage):
        name = found["name"]
        takes: Takes = "perhaps" if found["value"] else "nothing"
        is_a_cluster = not name.startswith("--") and name[1:].isalnum() and not found["value"]
        for each in [f"-{letter}" for letter in name[1:]] if is_a_cluster else _both(name):
            yield Option(names=(each,), takes=takes, shown=each + (found["value"] or ""))


def _goes_on(before: str, line: str) -> bool:
    is_level = len(before) - len(before.lstrip()) == len(line) - len(line.lstrip())
    return (
        is_level
        and bool(before.strip())
        and before.lstrip()[0] not in "-@"
        and before.rstrip()[-1] != ":"
        and len(before.split()) > 3
    )


def _option(line: str, description: str) -> Option:
    names: list[str] = []
    values: list[tuple[Takes, str]] = []
    at = end = 0
    while spelling := _SPELLING.match(line, at):
        names += _both(spelling["name"])
        end = spelling.end()
        value: tuple[Takes, str] = ("nothing", "")
        if joined := spelling["joined"]:
            value = ("joined" if joined[0] == "[" else "value"), joined.strip("=")
        elif (apart := _APART.match(line, end)) and (takes := _takes(apart)):
            value, end = (takes, apart["value"]), apart.end("value")
        values.append(value)
        if not (separator := _NEXT_NAME.match(line, end)):
            break
        at = separator.end()
    takes, shown = next((each for each in reversed(values) if each[0] != "nothing"), values[-1])
    if takes == "value" and len(set(names)) < len(names):
        takes = "joined"  # `--check, --check=quiet`
    choices, bounds = (
        _CHOICES.fullmatch(shown),
        _BOUNDS.fullmatch(shown) or _STATED_BOUNDS.search(description),
    )
    listed = _LISTED_CHOICES.search(description)
    words = (choices[1] or choices[2]) if choices else listed[1] if listed else ""
    return Option(
        names=tuple(dict.fromkeys(names)),
        takes="value" if choices and takes == "perhaps" else takes,
        shown=" ".join(line[:end].split()),
        choices=tuple(re.findall(r"[^\s,|]+", words)),
        bounds=(int(bounds[1]), int(bounds[2])) if bounds else None,
    )


def _takes(apart: re.Match[str]) -> Takes | None:
    """One space after a name may lead to its value, or to its description."""
    value, is_last = apart["value"], apart["end"] is not None
    if value[0] in "<{" or re.fullmatch(r"\[[^]]*\]\w.*", value):
        return "value"
    if value[0] == "[":
        return "perhaps"
    if is_last and value[-1] not in ".:":
        return "value"
    return "perhaps" if value.isupper() and len(value) > 1 else None


def _both(name: str) -> list[str]:
    """`--[no-]color` is two names."""
    return list(
        dict.fromkeys(
            (re.sub(r"\[no-?\]", "", name), re.sub(r"[][]", "", name) if "[no" in name else name)
        )
    )
