"""The map that a browser draws, a few nodes at a time, whatever the target's size."""

from dataclasses import dataclass

from circle_hub_contracts import JsonObject

from .dossier import Dossier

PAGE = 12
"""Children shown at a time. The script takes it from here."""
_FIRST_SIGHT = 40
_NOT_WORTH_HIDING = 2
_LONGEST_TEXT = 160


@dataclass(frozen=True, slots=True)
class Branches:
    dossier: Dossier

    def opening(self, everything: bool = False) -> JsonObject:
        """The nodes to show first. With `everything`, the script never needs to ask for more."""
        shown = self._first_sight()
        sent = range(len(self.dossier.chart.outline)) if everything else shown
        return {
            "name": self.dossier.name,
            "page": PAGE,
            "roots": len(self.dossier.chart.outline.children(-1)),
            "nodes": [*map(self._node, sent)],
            "shown": [*shown],
        }

    def below(self, node: int, after: int) -> list[JsonObject]:
        """One page of the children that come after the node `after`."""
        later = [child for child in self.dossier.chart.outline.children(node) if child > after]
        return [self._node(child) for child in later[: 2 * PAGE]]

    def down_to(self, node: int) -> list[JsonObject]:
        return [self._node(each) for each in (*self.dossier.chart.outline.ancestors(node), node)]

    def _first_sight(self) -> list[int]:
        """The ways to the gravest notes, then whole levels down to the items, while they fit."""
        chart, items = self.dossier.chart, self.dossier.items
        outline, shown = chart.outline, set[int]()
        for note in self.dossier.notes[: _FIRST_SIGHT // 4]:
            shown.update(outline.ancestors(note.node), [note.node])
        level = outline.children(-1)[:PAGE]
        shown.update(level)
        while level:
            groups = (
                node
                for node in level
                if outline.parents[node] < 0 or items.holding(chart.starts[node]) is None
            )
            level = [child for node in groups for child in outline.children(node)[:PAGE]]
            if len(shown.union(level)) > _FIRST_SIGHT:
                break
            shown.update(level)
        for parent in {outline.parents[node] for node in shown}:
            rest = set(outline.children(parent)) - shown
            shown |= rest if len(rest) <= _NOT_WORTH_HIDING else set()
        return sorted(shown)

    def _node(self, node: int) -> JsonObject:
        dossier, outline = self.dossier, self.dossier.chart.outline
        on, under = dossier.notes_on.get(node), dossier.notes_under.get(node)
        text = outline.texts[node].strip()
        optional: JsonObject = {
            "children": len(outline.children(node)),
            "tags": [*outline.tags.get(node, ())],
            "priority": outline.priorities.get(node),
            "severity": on[0].severity.value if on else None,
            "notes": sum(note.is_counted for note in on or ()),
            "worst": under[0].severity.value if under else None,
            "under": sum(note.is_counted for note in under or ()),
        }
        return {
            "id": node,
            "parent": outline.parents[node],
            "last": outline.lasts[node],
            "text": text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…",
            **{name: value for name, value in optional.items() if value},
        }
