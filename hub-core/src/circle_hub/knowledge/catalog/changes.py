"""How one command differs between two builds."""

from circle_hub_contracts import Entry, Text

from ...wording import MESSAGES


def changes_between(old: Entry, new: Entry) -> list[Text]:
    assert old.command and new.command
    before, after = old.command.usages, new.command.usages
    removed = [usage for usage in before if usage not in after]
    added = [usage for usage in after if usage not in before]
    if len(removed) == len(added) == 1:
        changes = [MESSAGES.text("signature_changed", old=removed[0], new=added[0])]
    else:
        changes = [MESSAGES.text("signature_removed", usage=usage) for usage in removed]
        changes += [MESSAGES.text("signature_added", usage=usage) for usage in added]
    if not changes and old.command != new.command:
        changes.append(MESSAGES.text("grammar_changed"))
    if old.text != new.text:
        changes.append(MESSAGES.text("help_changed"))
    return changes
