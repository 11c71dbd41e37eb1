"""How one command differs between two builds."""

from circle_hub_contracts import Command, Entry, Text

from ...wording import MESSAGES


def changes_between(old: Entry, new: Entry) -> list[Text]:
    assert old.command and new.command
    before, after = old.command.usages, new.command.usages
    removed = [usage for usage in before if usage not in after]
    added = [usage for usage in after if usage not in before]
    olds, news = _by_subject(old.command, removed), _by_subject(new.command, added)
    changes = []
    for subject in olds | news:
        gone, come = olds.get(subject, []), news.get(subject, [])
        if len(gone) == len(come) == 1:
            changes.append(MESSAGES.text("signature_changed", old=gone[0], new=come[0]))
        else:
            changes += [MESSAGES.text("signature_removed", usage=usage) for usage in gone]
            changes += [MESSAGES.text("signature_added", usage=usage) for usage in come]
    if not changes and old.command != new.command:
        changes.append(MESSAGES.text("grammar_changed"))
    if old.text != new.text:
        changes.append(MESSAGES.text("help_changed"))
    return changes


def _by_subject(command: Command, usages: list[str]) -> dict[str | None, list[str]]:
    subjects = {f"{command.name} {each}".rstrip(): each.subject for each in command.signatures}
    grouped: dict[str | None, list[str]] = {}
    for usage in usages:
        grouped.setdefault(subjects[usage], []).append(usage)
    return grouped
