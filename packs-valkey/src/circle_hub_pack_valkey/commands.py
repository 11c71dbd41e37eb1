"""The catalog of one server."""

from collections.abc import Mapping, Sequence

from circle_hub_contracts import (
    Command,
    Entry,
    LineSyntax,
    Maybe,
    Part,
    Produced,
    Repeat,
    Signature,
    Value,
    ValueType,
)

from .arguments import Lenient, Literal
from .differences import ANSWERS_BY_ITSELF, CHECKED_GROUPS, Differences, differences_for
from .dumps import Argument, Doc
from .wording import MESSAGES

SYNTAX = LineSyntax(quotes="\"'", escape="\\", case_counts=False, prompt_endings=">")
_IN_EVERY_SERVER = {"command", "get", "ping", "sadd", "lpush", "zadd", "hset", "del", "info"}
_FLAGS = {"optional", "multiple", "multiple_token"}
_UNDESCRIBED = Value(name="argument", type=ValueType.NOT_UNDERSTOOD)


def catalog_of(docs: Mapping[str, Doc], arities: Mapping[str, int]) -> Produced:
    containers = {name.partition("|")[0] for name in (*docs, *arities) if "|" in name}
    table = differences_for(docs)
    entries = [
        Entry.defining(
            _documented(name, doc, arities.get(name), table.get(name, Differences())), _help(doc)
        )
        for name, doc in docs.items()
    ]
    entries += [
        Entry.defining(_by_arity(name, arity, name in containers))
        for name, arity in arities.items()
        if name not in docs
    ]
    is_whole = _IN_EVERY_SERVER.issubset([*docs, *arities])
    repairs = () if is_whole else (MESSAGES.text("dump_partial"),)
    return Produced(entries=tuple(entries), syntax=SYNTAX, complete=is_whole, repairs=repairs)


def _documented(name: str, doc: Doc, arity: int | None, differences: Differences) -> Command:
    if doc.subcommands and not doc.arguments:
        works_alone = name in ANSWERS_BY_ITSELF or arity == -1
        return Command(path=_path(name), signatures=(Signature(),) if works_alone else ())
    server = Lenient(differences)
    quirks = (Signature(parts=tuple(each), tolerated=True) for each in server.quirks(doc.arguments))
    shown = " ".join(map(str, Literal().series(doc.arguments)))
    is_tried = doc.group in CHECKED_GROUPS or (doc.group != "module" and _is_plain(doc.arguments))
    hides_arguments = not doc.arguments and arity is not None and arity < 0
    return Command(
        path=_path(name),
        signatures=(Signature(parts=tuple(server.series(doc.arguments)), shown=shown), *quirks),
        fewest_arguments=abs(arity) - len(_path(name)) if arity else 0,
        complete=is_tried
        and _has_known_flags(doc.arguments)
        and not differences.undocumented
        and not hides_arguments,
    )


def _by_arity(name: str, arity: int, is_container: bool) -> Command:
    """A command with no documentation, of which only the number of words is known."""
    if is_container:
        return Command(path=_path(name), signatures=(Signature(),) if arity == -1 else ())
    parts: list[Part] = [_UNDESCRIBED] * (abs(arity) - len(_path(name)))
    if arity < 0:
        parts.append(Maybe(optional=Repeat(repeated=_UNDESCRIBED)))
    return Command(path=_path(name), signatures=(Signature(parts=tuple(parts)),))


def _has_known_flags(arguments: Sequence[Argument]) -> bool:
    return all(
        _FLAGS.issuperset(each.flags) and _has_known_flags(each.arguments) for each in arguments
    )


def _is_plain(arguments: Sequence[Argument]) -> bool:
    """Whether it has no options, so that the server can differ little from the documentation."""
    return all(not each.token and _is_plain(each.arguments) for each in arguments)


def _path(name: str) -> tuple[str, ...]:
    return tuple(word for word in name.upper().split("|") if word)


def _help(doc: Doc) -> str:
    facts = (("Since", doc.since), ("Complexity", doc.complexity))
    return "\n".join([doc.summary, *(f"{label}: {text}" for label, text in facts if text)]).strip()
