"""Spans become lines, without line numbers and footnote marks."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from keyshelf.readers.pdf.layout import Line, Span, main_style

WIDE_GAP, GUTTER = 2.2, 0.9  # in ems
LABEL = re.compile(r" ?(\[?\d{1,3}(\.\d+)*[.)\]]?|[IVXA-H]{1,4}\.?|[^\w\s]) ?\|?")
MARK = re.compile(r"[\s\d,;*∗⁎⋆†‡§¶#✉☯()\[\]–-]+|\s?,?[a-z](,[a-z\d*∗]?)*\)?")
TAKES_AN_EXPONENT = re.compile(r"(?<![^\W\d_])[^\W\d_]{1,2}$|\d$")
# TeX's older fonts keep their ligatures where others have control characters.
TEX_LIGATURES = dict(
    zip("\x0b\x0c\r\x0e\x0f\x1b\x1c\x1d\x1e\x1f", ["ff", "fi", "fl", "ffi", "ffl"] * 2, strict=True)
)
TEX_LIGATURE = re.compile(r"[\x0b-\x0f\x1b-\x1f](?:(?=[a-z]{2})|(?<=[A-Za-z].))")


def build_lines(spans: list[Span]) -> list[Line]:
    rows = _rows(_without_line_numbers(spans))
    lines = (_line(piece) for row in rows for piece in _split_at_gaps(row))
    return [line for line in lines if line.text]


def _without_line_numbers(spans: list[Span]) -> list[Span]:
    """Line numbers count up evenly, one above the other, with no text across their column."""
    stacks: dict[tuple[str, int], list[Span]] = defaultdict(list)
    for span in spans:
        if len(span.text) < 6 and span.text.strip().isdecimal():
            stacks["left", round(span.left / 4)].append(span)
            stacks["right", round(span.right / 4)].append(span)
    numbers: set[Span] = set()
    for stack in stacks.values():
        if len(stack) < 4:
            continue
        stack.sort(key=lambda span: span.baseline)
        steps = [int(below.text) - int(above.text) for above, below in pairwise(stack)]
        if steps.count(5) < 3 and steps.count(1) < max(5, 0.7 * len(steps)):
            continue
        first, last = stack[0], stack[-1]
        beside = [
            span for span in spans if first.baseline <= span.baseline <= last.baseline and len(span.text) > 5
        ]
        if not any(span.left < last.right and last.left < span.right for span in beside):
            numbers.update(stack)
    return [span for span in spans if span not in numbers] if numbers else spans


def _rows(spans: list[Span]) -> Iterator[list[Span]]:
    """Runs of spans that go on to the right. Indices and fractions stay in their row."""
    row: list[Span] = []
    baseline = size = 0.0
    for span in spans:
        if row:
            last = row[-1]
            onward = span.left > last.right - 1.5 * size or span.left > last.left
            if len(row) == 1 and _is_drop_cap(last, span):
                row, size = [last._replace(baseline=span.baseline, style=span.style)], 0
                span = span._replace(text=span.text.lstrip())
            elif not onward or abs(span.baseline - baseline) > 0.8 * max(size, span.style.size):
                yield row
                row, size = [], 0
        if span.style.size > 1.1 * size:
            baseline, size = span.baseline, span.style.size
        row.append(span)
    if row:
        yield row


def _is_drop_cap(letter: Span, following: Span) -> bool:
    size = following.style.size
    beside = (
        abs(following.left - letter.right) < size
        and 0.5 * size < letter.baseline - following.baseline < 5 * size
    )
    return beside and letter.style.size > 1.8 * size and len(letter.text.strip()) == 1


def _split_at_gaps(row: list[Span]) -> Iterator[list[Span]]:
    """A table's cells and a page's columns part here. A number stays with its heading."""
    gaps = [
        (after.left - before.right) / max(before.style.size, after.style.size)
        for before, after in pairwise(row)
    ]
    start = 0
    if gaps and max(gaps) > GUTTER:
        usual = sorted(gaps)[len(gaps) * 3 // 4]
        for at, gap in enumerate(gaps, start=1):
            if gap <= GUTTER:
                continue
            before, after = ("".join(span.text for span in side) for side in (row[start:at], row[at:]))
            is_gutter = (
                gap > 3 * usual and min(len(before), len(after)) > 28 and row[at].style == row[at - 1].style
            )
            if gap > 6 if start == 0 and LABEL.fullmatch(before) else gap > WIDE_GAP or is_gutter:
                yield row[start:at]
                start = at
    yield row[start:]


def _line(spans: list[Span]) -> Line:
    style = main_style(spans) if len(spans) > 1 else spans[0].style
    baseline = next(span.baseline for span in spans if span.style == style)
    text, lead, right = "", "", spans[0].left
    kept: list[Span] = []
    for span in spans:
        raised = span.style.size < 0.88 * style.size and span.baseline < baseline - 0.2 * style.size
        if raised and MARK.fullmatch(span.text) and not TAKES_AN_EXPONENT.search(text[-3:]):
            right = span.right if text else right
            text += " " * (span.text[0] == " " or span.text[-1] == ",")
            continue
        if not lead and kept and span.style is not kept[0].style and span.style[1:] != kept[0].style[1:]:
            lead = text
        text += (
            " " + span.text if span.left - right > 0.18 * style.size and span.text[0] != " " else span.text
        )
        right = span.right
        kept.append(span)
    line = Line(_mended(text), spans[0].left, spans[-1].right, baseline, style)
    if line.text.isupper():  # small capitals are capitals in two sizes
        line.style = style._replace(size=max(span.style.size for span in kept))
    if lead:
        line.lead, line.lead_style = _mended(lead), kept[0].style
    return line


def _mended(text: str) -> str:
    if not text.isprintable():
        text = TEX_LIGATURE.sub(lambda match: TEX_LIGATURES[match[0]], text).replace("\ufffe", "-")
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")  # pairs up the surrogates
    return " ".join(text.split())
