"""What stands on a page. Positions are in points from its top left corner, as the page is read."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

# Stands in a line where a raised mark or a gap was, which is all that parts some authors. `clean` drops it.
SEPARATOR = "\u2063"
SENTENCE_END = tuple(".?!:。？！")


class Style(NamedTuple):
    size: float
    font: str = ""  # empty in a scan
    bold: bool = False
    italic: bool = False

    def same_size(self, other: "Style") -> bool:
        return abs(self.size - other.size) <= 0.045 * other.size

    def looks_like(self, other: "Style") -> bool:
        return self.same_size(other) and self[1:] == other[1:]


@dataclass(slots=True, eq=False)
class Span:
    """Letters in one style: a word, a part of one, or a whole plain line. A space before it is in its text."""

    text: str
    left: float
    right: float
    baseline: float
    style: Style


@dataclass(slots=True, eq=False)
class Line:
    text: str
    left: float
    right: float
    baseline: float
    style: Style  # of most of its letters
    lead: str = ""  # its opening words, where their style sets them off from the rest
    lead_style: Style | None = None


@dataclass(eq=False)
class Page:
    number: int
    width: float
    height: float
    lines: list[Line]
    furniture: list[str] = field(default_factory=list)  # running heads and stamps, which may hold the DOI


@dataclass(slots=True, eq=False)
class Block:
    """Lines that stand together: a paragraph, a heading, a caption or a table's cell."""

    lines: list[Line]
    page: int
    text: str = ""
    style: Style = field(init=False)
    left: float = field(init=False)
    right: float = field(init=False)

    def __post_init__(self) -> None:
        self.style = main_style(self.lines) if len(self.lines) > 1 else self.lines[0].style
        self.left = min(line.left for line in self.lines)
        self.right = max(line.right for line in self.lines)

    @property
    def top(self) -> float:
        return self.lines[0].baseline - 0.7 * self.style.size

    @property
    def bottom(self) -> float:
        return self.lines[-1].baseline

    @property
    def ends_sentence(self) -> bool:
        return self.text.rstrip('”’")').endswith(SENTENCE_END)


def overlap(one: Line | Block, other: Line | Block) -> bool:
    """Whether one stands above the other, rather than beside it."""
    return one.left < other.right and other.left < one.right


def main_style(pieces: Iterable[Line | Span | Block]) -> Style:
    letters: dict[Style, int] = {}
    for piece in pieces:
        letters[piece.style] = letters.get(piece.style, 0) + len(piece.text)
    return max(letters, key=letters.__getitem__, default=Style(10))


def level_sizes(lines: list[Line]) -> None:
    """Sizes in a scan are estimates. Those near the page's usual size become that size."""
    sizes = Counter[float]()
    for line in lines:
        sizes[line.style.size] += len(line.text)
    ordered = sorted(sizes.elements())
    for line in lines:
        usual = ordered[len(ordered) // 2]
        near = 0.9 * usual < line.style.size < 1.15 * usual
        line.style, line.lead = Style(usual if near else line.style.size), ""


def median_width(blocks: list[Block]) -> float:
    widths = sorted(block.right - block.left for block in blocks for _ in block.lines)
    return widths[len(widths) // 2] if widths else 0
