"""Splitting a large target along its branches."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from circle_hub_contracts import Block

from .cases import Case
from .facts import shortened


@dataclass(slots=True)
class _Piece:
    start: int
    path: tuple[str, ...]
    names: list[str]
    size: int


def split(cases: list[Case], first: int, last: int, block_size: int) -> tuple[Block, ...]:
    """Blocks that cover the positions from `first` to `last`; none where one would do."""
    pieces = list(_pieces(cases, 0, first, (), block_size))
    if len(pieces) < 2:
        return ()
    ends = [*(piece.start - 1 for piece in pieces[1:]), last]
    return tuple(
        Block(id=f"b{number}", title=_title(piece), first=piece.start, last=end)
        for number, (piece, end) in enumerate(zip(pieces, ends, strict=True), 1)
    )


def _pieces(
    cases: list[Case], level: int, start: int, path: tuple[str, ...], block_size: int
) -> Iterator[_Piece]:
    """Small neighbours share a block. A branch that is too large is split; a case never is."""

    def branch_of(case: Case) -> tuple[int, str]:
        starts = case.branch.starts
        return starts[level] if level < len(starts) else (case.first, case.title)

    piece = None
    for index, ((position, name), members) in enumerate(groupby(cases, branch_of)):
        group = list(members)
        size = sum(case.size for case in group)
        begins = position if index else start
        if piece and piece.size + size <= block_size:
            piece.names.append(name)
            piece.size += size
            continue
        if piece:
            yield piece
        if size > block_size and len(group) > 1:
            piece = None
            yield from _pieces(group, level + 1, begins, (*path, name), block_size)
        else:
            piece = _Piece(begins, path, [name], size)
    if piece:
        yield piece


def _title(piece: _Piece) -> str:
    ends = dict.fromkeys(shortened(name, 30) for name in (piece.names[0], piece.names[-1]))
    above = [shortened(name, 30) for name in piece.path[-2:] if name]
    return " / ".join([*above, " … ".join(ends)])
