"""How a sheet's size is counted towards the node limit."""

from ..original import Original

_CELLS_PER_NODE = 40


def check_sheet_size(original: Original, rows: int, columns: int) -> None:
    original.limits.hold("nodes", max(rows, rows * columns // _CELLS_PER_NODE))
