"""A program, from what its `--help` prints or from its man page."""

import re
from pathlib import PurePosixPath

from .options import defined_in, in_usage, mentioned_in
from .programs import Program

_USAGE = re.compile(
    r"^[ \t]*(?:usage(?: of (?P<of>\S+))?|用法)[ \t]*[:：]|^(?:SYNOPSIS|USAGE)[ \t]*$", re.I | re.M
)
_COMMANDS = re.compile(r"(?i:[\w ]{0,30}(?:sub)?commands[\w ()]{0,30}:?|.{0,9}命令[:：])$")
_A_COMMAND = re.compile(r"\s+([a-z][\w-]*(?:, ?[a-z][\w-]*)*)[*:,]?(?:\s\s|\t|$)")
_CHOICE_OF_COMMANDS = re.compile(r"\{([\w,-]+)\} \.\.\.")
_WORD = re.compile(r"[a-z][a-z0-9_-]*")
_OF_OPERANDS = {
    "options",
    "option",
    "flags",
    "command",
    "args",
    "file",
    "files",
    "path",
    "url",
    "name",
}
_PARTIAL = re.compile(
    r"not the full|not a complete|--help[- =](all|full|long|verbose|category)|"
    r"--(long|full|more)-?help| -\w[^\n]{0,40} for more help|--v8-options"
    r"|(common|main|basic|important|frequently used|commonly used|selected) (options|flags)"
    r"|(all|more|other|further|additional|complete list of|full list of) (the )?(available )?"
    r"(options|flags)[^.:\n]{0,40}\b(see|use|run|try|man)\b"
    r"|\b(see|use|run|try|type)\b[^\n]{0,60}\bfor "
    r"(all|more|other|further|additional|a (complete|full) list of|a list of global)"
    r"[\w -]{0,20} (options|flags)|更多选项|全部选项|常用选项",
    re.IGNORECASE,
)
_ANY_OPTION = re.compile(r"(?:^ *|\[)-<(?!num|n>)[a-z]+>", re.MULTILINE)
_SOME_COMMANDS = re.compile(r"common|most|main commands|plugin|extension|alias|--list|常用", re.I)
_RUNS_ANOTHER = re.compile(
    r"\b(command|cmd|program|prog|script|utility|args?|arguments?|expression)\b", re.I
)
_TERMINAL_MARKS = re.compile(r".\x08|\x1b\[[0-9;]*m")
_HEAD = 40


def without_terminal_marks(text: str) -> str:
    """Remove the terminal's bold and underline codes, and the hyphens that `man` inserts."""
    return _TERMINAL_MARKS.sub("", text).replace("\u2010", "-").replace("\u2212", "-")


def program_in(text: str) -> Program | None:
    """The program that a help text describes, or None if the text is not help."""
    heading = _USAGE.search(text)
    is_man_page = bool(heading and heading[0].strip() == "SYNOPSIS")
    if heading is None or (not is_man_page and text.count("\n", 0, heading.start()) > _HEAD):
        return None
    usages = [heading["of"]] if heading["of"] else _usages(text[heading.end() :], is_man_page)
    if not usages or not (name := _name(usages, text if is_man_page else "")):
        return None
    defined = list(defined_in(text))
    known = {each for option in defined for each in option.names}
    brief = {o.names: o for usage in usages for o in in_usage(usage) if o.names[0] not in known}
    subcommands, is_whole = ((), False) if is_man_page else _subcommands(text, usages)
    usage = " ".join(usages)
    options = (*defined, *brief.values())
    operands = re.sub(r"\[-[^][]*\]", "", usage)
    is_open = bool(re.search(r"option|flag|选项", usage, re.IGNORECASE)) and not defined
    return Program(
        name=name,
        usages=tuple(" ".join(each.split()[len(name.split()) :]) for each in usages),
        options=options,
        mentioned=tuple(sorted(mentioned_in(text) - {n for each in options for n in each.names})),
        subcommands=subcommands,
        lists_all_options=bool(options)
        and not is_open
        and not _ANY_OPTION.search(text)
        and not _PARTIAL.search(text[-3_000:] if is_man_page else text),
        lists_all_subcommands=is_whole and not _SOME_COMMANDS.search(text),
        needs_a_command=bool(re.search(r"(?<!\[)(?<!\[<)\b(sub)?command\b", operands, re.I)),
        runs_another=bool(_RUNS_ANOTHER.search(operands)),
    )


def _usages(text: str, is_man_page: bool) -> list[str]:
    """Each usage form as one line. Lines that don't name the program continue the previous form."""
    usages: list[str] = []
    for line in text.split("\n"):
        words = re.sub(r"^\s*(?:or|或)[:：]", "", line).split()
        if not words:
            if usages and not is_man_page:
                break
        elif not usages or words[0] == usages[0].split()[0]:
            usages.append(" ".join(words))
        elif not line[0].isspace():
            break
        elif is_man_page or words[0][0] in "[<{(|" or words[0].isupper():
            usages[-1] += " " + " ".join(words)
        else:
            break
    return usages


def _name(usages: list[str], man_page: str) -> str:
    """The program's name, plus any subcommand words that all forms begin with."""
    first, *rest = usages[0].split()
    if re.fullmatch(r"python[\d.]*", first) and rest[:1] == ["-m"] and rest[1:]:
        first, *rest = rest[1:]
    words = [program_name(first)]
    title = re.search(r"^NAME\n\s*(\S+)", man_page, re.MULTILINE)
    for at, word in enumerate(rest[:3], 1):
        is_shared = all(each.split()[at : at + 1] == [word] for each in usages[1:])
        is_in_title = not man_page or bool(title and word in title[1])
        if not (_WORD.fullmatch(word) and is_shared and is_in_title) or word in _OF_OPERANDS:
            break
        words.append(word)
    return " ".join(words) if re.fullmatch(r"\w[\w.+-]*", words[0], re.ASCII) else ""


def program_name(word: str) -> str:
    return PurePosixPath(word.replace("\\", "/")).name.removesuffix(".exe")


def _subcommands(text: str, usages: list[str]) -> tuple[tuple[str, ...], bool]:
    """The subcommands that the help lists, and whether every line of the lists could be read."""
    choices = _CHOICE_OF_COMMANDS.findall(" ".join(usages))
    found = [name for each in choices for name in each.split(",")]
    is_listing, is_whole, indent = False, True, None
    for line in filter(str.strip, text.split("\n")):
        own = len(line) - len(line.lstrip())
        if not own:
            is_listing, indent = bool(_COMMANDS.match(line.strip())), None
        elif is_listing and own == (indent := indent or own):
            command = _A_COMMAND.match(line)
            found += re.split(", ?", command[1]) if command else []
            is_whole &= bool(command)
    return tuple(sorted(set(found))), is_whole and bool(found)
