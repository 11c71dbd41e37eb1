"""Which files describe commands, and the catalog that they make."""

import gzip
import re
import tomllib
import zlib
from collections.abc import Iterator, Sequence
from importlib.resources import files
from io import BytesIO

from circle_hub_contracts import (
    BuildFile,
    Command,
    Entry,
    Filing,
    HubError,
    Limits,
    LineSyntax,
    PackSettings,
    Produced,
    Signature,
    Text,
)
from circle_hub_plugins import manual_filing
from circle_hub_plugins.parsers import text_in

from .help_texts import program_in, without_terminal_marks
from .programs import Definition, Program
from .roff import is_roff, rendered
from .synopses import Synopsis, UnreadableError, is_a_list_of_synopses, lines_of, synopses_in
from .wording import MESSAGES

_PRODUCER = "cli"
_SYNTAX = LineSyntax(
    quotes="\"'", escape="\\", case_counts=False, abbreviations=True, prompt_endings="#>$"
)
_LONGEST_HELP = 20_000
_MOST_REPAIRS = 20


def filing_of(name: str, data: bytes) -> Filing | None:
    """None for a text that is neither help nor a list of synopses: it may be a manual."""
    if manual_filing(name) and not name.lower().endswith(".txt"):
        return None
    try:
        text = _text_of(name, data)
    except HubError:
        return None
    if program_in(text) or is_a_list_of_synopses(text):
        return Filing(producer=_PRODUCER, slot=name)
    return None


def catalog_of(given: Sequence[BuildFile], settings: PackSettings) -> Produced:
    programs: dict[str, Program] = {}
    texts: dict[str, str] = {}
    synopses: dict[str, list[Synopsis]] = {}
    doubted: set[str] = set()
    repairs: list[Text] = []
    for file in given:
        text = _text_of(file.name, file.data)
        if program := program_in(text):
            programs[program.name] = _merged(programs.get(program.name), program)
            texts[program.name] = min(texts.get(program.name, text), text, key=len)
            continue
        for number, line in lines_of(text):
            try:
                for each in synopses_in(line):
                    synopses.setdefault(" ".join(each.path), []).append(each)
            except UnreadableError:
                doubted.add(line.split()[0].lower())
                repairs.append(
                    MESSAGES.text("line_unread", file=file.name, line=number, text=line[:100])
                )
    partial = (each.name for each in programs.values() if not each.lists_all_options)
    repairs += [MESSAGES.text("help_partial", program=name) for name in partial]
    programs = {name: _with_unlisted(each, settings) for name, each in sorted(programs.items())}
    own = {name: each for name, each in sorted(synopses.items()) if name not in programs}
    entries = [_of_synopses(each, doubted) for each in own.values()]
    entries += [_of_program(each, texts[name]) for name, each in programs.items()]
    entries += _of_subcommands(programs, {each.key for each in entries})
    definition = Definition(programs=tuple(programs.values()), synopses=tuple(own))
    return Produced(
        entries=tuple(entries),
        syntax=_SYNTAX,
        complete=not doubted,
        repairs=tuple(repairs[:_MOST_REPAIRS]),
        definition=definition.model_dump_json(exclude_defaults=True),
    )


def _text_of(name: str, data: bytes) -> str:
    if name.lower().endswith(".gz"):
        limits = Limits()
        try:
            data = gzip.GzipFile(fileobj=BytesIO(data)).read(limits.file + 1)
        except (OSError, EOFError, zlib.error):
            raise MESSAGES.error("not_gzip", file=name) from None
        limits.hold("file", len(data))
    text = without_terminal_marks(text_in(data, name))
    return rendered(text) if is_roff(text) else text


def _merged(earlier: Program | None, later: Program) -> Program:
    """Merge a help text and a man page of the same program."""
    if earlier is None:
        return later
    return Program(
        name=later.name,
        usages=tuple(dict.fromkeys(earlier.usages + later.usages)),
        options=tuple(dict.fromkeys(earlier.options + later.options)),
        mentioned=tuple(sorted({*earlier.mentioned, *later.mentioned})),
        subcommands=tuple(sorted({*earlier.subcommands, *later.subcommands})),
        lists_all_options=earlier.lists_all_options or later.lists_all_options,
        lists_all_subcommands=earlier.lists_all_subcommands or later.lists_all_subcommands,
        needs_a_command=earlier.needs_a_command or later.needs_a_command,
        runs_another=earlier.runs_another or later.runs_another,
    )


def _with_unlisted(program: Program, settings: PackSettings) -> Program:
    known = tomllib.loads((files(__package__) / "unlisted.toml").read_text(encoding="utf-8"))
    added = settings.get(f"unlisted.{program.name}", "")
    names = re.findall(r"[^\s,]+", f"{known.get(program.name, '')} {added}")
    return program.model_copy(update={"mentioned": tuple(sorted({*program.mentioned, *names}))})


def _of_synopses(forms: list[Synopsis], doubted: set[str]) -> Entry:
    """A line that could not be read may have been another form of this command."""
    path = forms[0].path
    signatures = tuple(Signature(parts=each.parts) for each in forms)
    command = Command(path=path, signatures=signatures, complete=path[0].lower() not in doubted)
    return Entry.defining(
        command, "\n".join(dict.fromkeys(each.text for each in forms if each.text))
    )


def _of_program(program: Program, text: str) -> Entry:
    signatures = (
        *(Signature(shown=each) for each in program.usages),
        *(Signature(shown=each.described, subject=each.names[-1]) for each in program.options),
    )
    command = Command(path=tuple(program.name.split()), signatures=signatures, complete=False)
    return Entry.defining(command, text.strip()[:_LONGEST_HELP])


def _of_subcommands(programs: dict[str, Program], taken: set[str]) -> Iterator[Entry]:
    """Entries for the subcommands that a help text lists, but that have no help of their own."""
    for program in programs.values():
        for word in program.subcommands:
            if f"{program.name} {word}" not in taken:
                path = (*program.name.split(), word)
                yield Entry.defining(
                    Command(path=path, signatures=(Signature(shown="..."),), complete=False)
                )
