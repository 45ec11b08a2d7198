"""Puts a page's blocks in the order in which they are read."""

from bisect import bisect_right

from keyshelf.readers.pdf.layout import Block

NARROWEST_COLUMN = 9  # ems
MOST_CUTS = 3


def in_reading_order(blocks: list[Block], cuts: int = MOST_CUTS) -> list[Block]:
    """What spans the gutter parts the page into bands. In each, the left column comes before the right."""
    gutter = _gutter(blocks) if cuts else None
    if gutter is None:
        return _row_by_row(blocks)
    spanning = _row_by_row([block for block in blocks if block.left < gutter < block.right])
    tops = sorted(block.top for block in spanning)
    bands: list[list[Block]] = [[] for _ in range(len(spanning) + 1)]
    for block in blocks:
        if not block.left < gutter < block.right:
            bands[bisect_right(tops, block.top - 0.5 * block.style.size)].append(block)
    ordered: list[Block] = []
    for at, band in enumerate(bands):
        below = spanning[at : at + 1]
        ordered += _band_in_order(band, gutter, below, cuts) + below
    return ordered


def _band_in_order(band: list[Block], gutter: float, below: list[Block], cuts: int) -> list[Block]:
    if not any(map(_is_wide, band)):
        return _row_by_row(band)
    right = [block for block in band if block.left >= gutter]
    bottom = max((block.bottom for block in right), default=0)
    # The heading of a wide paragraph below is too short to reach the gutter, but is not of the left column.
    last = [
        block
        for block in band
        if block.top > bottom and len(block.lines) == 1 and not block.ends_sentence
        if below and len(below[0].lines) > 1 and below[0].top - block.bottom < 4 * block.style.size
    ]
    left = [block for block in band if block.left < gutter and block not in last]
    return in_reading_order(left, cuts - 1) + in_reading_order(right, cuts - 1) + _row_by_row(last)


def _is_wide(block: Block) -> bool:
    return block.right - block.left > NARROWEST_COLUMN * block.style.size


def _gutter(blocks: list[Block]) -> float | None:
    """The place that has the most lines of text side by side to its left and right."""
    wide = sorted(filter(_is_wide, blocks), key=lambda block: -len(block.lines))[:30]
    best, most = None, 0
    for place in sorted({round(block.left) - 2 for block in wide}):
        left = [block for block in wide if block.right < place]
        right = [block for block in wide if block.left > place]
        if left and right and _side_by_side(left, right):
            lines = min(sum(len(block.lines) for block in side) for side in (left, right))
            lines *= sum(len(block.lines) for block in left + right)
            if lines > most:
                best, most = place, lines
    return best


def _side_by_side(left: list[Block], right: list[Block]) -> bool:
    # The right column may also lie wholly above the left, where a figure fills the rest of each.
    return min(block.top for block in right) < max(block.bottom for block in left)


def _row_by_row(blocks: list[Block]) -> list[Block]:
    rows: list[list[Block]] = []
    for block in sorted(blocks, key=lambda block: block.top):
        if not rows or block.top > rows[-1][0].top + 0.5 * block.style.size:
            rows.append([])
        rows[-1].append(block)
    return [block for row in rows for block in sorted(row, key=lambda block: block.left)]
