"""Struck-out text in a PDF, where it is only ordinary text with a thin line drawn over it."""

from bisect import bisect_left, bisect_right

import pypdfium2 as pdfium  # type: ignore[import-untyped]

_THICKEST = 2.5
_MOST_ON_A_LINE = 50


class Strikes:
    def __init__(self, objects: list[pdfium.PdfObject], text: pdfium.PdfTextPage) -> None:
        self._text = text
        shapes = (
            each.get_bounds()
            for each in objects
            if each.type == pdfium.raw.FPDF_PAGEOBJ_PATH and each.level == 0
        )
        self._rules: list[tuple[float, float, float]] = sorted(
            ((bottom + top) / 2, left, right)
            for left, bottom, right, top in shapes
            if top - bottom <= _THICKEST < right - left
        )

    def __bool__(self) -> bool:
        return bool(self._rules)

    def among(self, characters: range, base: float, height: float) -> set[int]:
        """The struck-out characters. A line that extends past them is part of a drawing instead."""
        first = bisect_left(self._rules, (base + 0.15 * height,))
        last = bisect_right(self._rules, (base + 0.5 * height,))
        if first >= last:
            return set()
        boxes = {at: self._text.get_charbox(at, loose=True) for at in characters}
        struck: set[int] = set()
        for level, left, right in self._rules[first:last][:_MOST_ON_A_LINE]:
            under = [
                at
                for at, box in boxes.items()
                if left < (box[0] + box[2]) / 2 < right and box[1] < level < box[3]
            ]
            if under and all(
                abs(edge - end) < height / 3
                for edge, end in ((boxes[under[0]][0], left), (boxes[under[-1]][2], right))
            ):
                struck.update(range(under[0], under[-1] + 1))
        return struck
