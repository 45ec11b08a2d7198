"""Lines become paragraphs, in reading order."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from keyshelf.frontmatter import KEYWORDS_LABEL
from keyshelf.headings import NUMBER, role_of
from keyshelf.readers.pdf.layout import SENTENCE_END, Block, Line, Page, Style, overlap
from keyshelf.text import LineJoiner

BULLET = re.compile(r"[•●▪■◦‣]|\[\d+\] ")
LOOK_BACK = 40  # stacks that a line may continue; more stand side by side only in a chart
DEEPEST_CUT = 20


def build_blocks(pages: list[Page], body: Style, joiner: LineJoiner) -> list[Block]:
    leadings = _leadings(pages)
    blocks = []
    for page in pages:
        stacks = [Block(lines, page.number) for lines in _stacks(page.lines, leadings)]
        for stack in _in_reading_order(stacks):
            for lines in _paragraphs(stack, body):
                blocks.append(Block(lines, page.number, joiner.join(line.text for line in lines)))
    return [block for block in blocks if block.text]


def _leadings(pages: list[Page]) -> dict[int, float]:
    """The usual distance between lines of prose, in ems, by their size."""
    found: dict[int, Counter[float]] = defaultdict(Counter)
    for page in pages:
        for above, below in pairwise(page.lines):
            distance = (below.baseline - above.baseline) / below.style.size
            if (
                0.9 < distance < 3
                and len(above.text) > 35
                and above.style == below.style
                and not above.text.endswith(".")
            ):
                found[round(below.style.size)][round(distance, 1)] += 1
    return {size: counts.most_common(1)[0][0] for size, counts in found.items() if counts.total() > 2}


def _stacks(lines: list[Line], leadings: dict[int, float]) -> list[list[Line]]:
    """Lines of one size that follow each other down a column, with no white space between them."""
    stacks: list[list[Line]] = []
    recent: list[list[Line]] = []  # the stack with the lowest last line comes last
    for line in sorted(lines, key=lambda line: (round(line.baseline), line.left)):
        size = line.style.size
        reach = size * max(1.45, 1.2 * leadings.get(round(size), 0))
        stack = next(
            (stack for stack in reversed(recent) if overlap(stack[-1], line) or _fills(stack, line)), None
        )
        if stack and _fills(stack, line):
            stack[-1].text, stack[-1].right = f"{stack[-1].text} {line.text}", line.right
            continue
        if stack:
            recent = [other for other in recent if other is not stack]
        if (
            stack
            and 0.5 * size < line.baseline - stack[-1].baseline <= reach
            and stack[-1].style.same_size(line.style)
        ):
            stack.append(line)
        else:
            stack = [line]
            stacks.append(stack)
        recent = [*recent[-LOOK_BACK:], stack]
    return stacks


def _fills(stack: list[Line], line: Line) -> bool:
    """Whether this is the rest of the stack's last line, which wide spacing has cut in two."""
    last, size = stack[-1], line.style.size
    if abs(line.baseline - last.baseline) > 0.3 * size or len(stack) < 2:
        return False
    return last.right - size < line.left < last.right + 6 * size and line.right < stack[-2].right + size


def _in_reading_order(blocks: list[Block], depth: int = 0) -> list[Block]:
    """Columns from left to right, and where something spans them, the bands above and below it in turn."""
    if len(blocks) < 2 or depth > DEEPEST_CUT:
        return blocks
    groups = _columns(blocks)
    if len(groups) == 1:
        groups = _bands(blocks)
    if len(groups) == 1:  # blocks that overlap leave no clean cut, so the widest is set aside
        widest = max(blocks, key=lambda block: block.right - block.left)
        above = [block for block in blocks if block.top < widest.top]
        groups = [
            above,
            [widest],
            [block for block in blocks if block.top >= widest.top and block is not widest],
        ]
    return [block for group in groups for block in _in_reading_order(group, depth + 1)]


def _columns(blocks: list[Block]) -> list[list[Block]]:
    """The leftmost column and the rest, or all as one if no gutter runs through them."""
    ordered = sorted(blocks, key=lambda block: block.left)
    right = ordered[0].right
    for at, block in enumerate(ordered):
        if at and block.left > right:
            left_side, right_side = ordered[:at], ordered[at:]
            # A short heading beside nothing, or a formula's number, makes no column.
            if max(other.bottom for other in right_side) > min(other.top for other in left_side):
                return [left_side, right_side]
        right = max(right, block.right)
    return [blocks]


def _bands(blocks: list[Block]) -> list[list[Block]]:
    rows: list[list[Block]] = []
    bottom = float("-inf")
    for block in sorted(blocks, key=lambda block: block.top):
        if block.top > bottom:
            rows.append([])
        rows[-1].append(block)
        bottom = max(bottom, block.bottom)
    bands = rows[:1]
    for row in rows[1:]:
        if len(_columns(bands[-1] + row)) > 1:
            bands[-1] = bands[-1] + row
        else:
            bands.append(row)
    return bands


def _paragraphs(stack: Block, body: Style) -> Iterator[list[Line]]:
    lines = stack.lines[:1]
    for line in stack.lines[1:]:
        if _starts_paragraph(lines, line, stack, body):
            yield lines
            lines = []
        lines.append(line)
    yield lines


def _starts_paragraph(above: list[Line], line: Line, stack: Block, body: Style) -> bool:
    last, size = above[-1], line.style.size
    if line.text[0].islower():
        return False
    if BULLET.match(line.text) or KEYWORDS_LABEL.match(line.text):
        return True
    ended = last.text.rstrip('”’")').endswith(SENTENCE_END)
    room = (stack.right - last.right) / size - 0.55 * len(line.text.partition(" ")[0][:20])
    if last.style.bold != line.style.bold and not last.lead and (ended or room > 0 or len(above) <= 2):
        return True
    if (
        len(above) == 1
        and len(last.text) < 30
        and role_of(last.text)
        and (room > 0 or NUMBER.match(line.text))
    ):
        return True
    if (last.style.bold and not body.bold) or last.style.size > 1.1 * body.size:  # a title or heading runs on
        return bool(NUMBER.match(line.text) and NUMBER.match(above[0].text)) or (ended and room > 1)
    if ended:
        return (
            room > 1 or line.left > last.left + 0.6 * size or bool(line.lead_style and line.lead_style.bold)
        )
    return room > 6 or (room > 0 and last.style.font != line.style.font and not last.lead)
