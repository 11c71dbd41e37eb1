"""The map that a browser draws, a few nodes at a time, whatever the target's size."""

from dataclasses import dataclass

from circle_hub_contracts import JsonObject

from .report_data import ReportData

PAGE = 12
"""How many children are shown at a time. The page's script is sent this value."""
_FIRST_SIGHT = 40
_NOT_WORTH_HIDING = 2
_LONGEST_TEXT = 160


@dataclass(frozen=True, slots=True)
class Branches:
    report_data: ReportData

    def opening(self, everything: bool = False) -> JsonObject:
        """The nodes to show first. With `everything`, the script never needs to ask for more."""
        shown = self._first_sight()
        sent = range(len(self.report_data.chart.outline)) if everything else shown
        return {
            "name": self.report_data.name,
            "page": PAGE,
            "roots": len(self.report_data.chart.outline.children(-1)),
            "nodes": [*map(self._node, sent)],
            "shown": [*shown],
        }

    def below(self, node: int, after: int) -> list[JsonObject]:
        """One page of the children that come after the node `after`."""
        later = [child for child in self.report_data.chart.outline.children(node) if child > after]
        return [self._node(child) for child in later[: 2 * PAGE]]

    def down_to(self, node: int) -> list[JsonObject]:
        return [
            self._node(each) for each in (*self.report_data.chart.outline.ancestors(node), node)
        ]

    def _first_sight(self) -> list[int]:
        """The nodes shown at first: paths to the worst notes, then whole levels while they fit."""
        chart, items = self.report_data.chart, self.report_data.items
        outline, shown = chart.outline, set[int]()
        for note in self.report_data.notes[: _FIRST_SIGHT // 4]:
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
        report_data, outline = self.report_data, self.report_data.chart.outline
        on, under = report_data.notes_on.get(node), report_data.notes_under.get(node)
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
