"""Finds the authors' names, which stand next to the title."""

import re

from keyshelf.readers.pdf.layout import Block, Line
from keyshelf.text import CJK, clean_line

NOT_A_NAME = re.compile(
    r"(?i)\b(universi\w*|institut\w*|depart[ae]?ment\w*|dept|school|college|facult\w*|laborator\w*|labs?|cent(er|re)"
    r"|hospital|academy|research|sciences?|engineering|technolog\w*|medic\w*|inc|ltd|corporation|group|division|society"
    r"|abstract|article|received|accepted|published|keywords|journal|review|editor|professor|student|author|press"
    r"|street|road|usa|uk|china|india|germany|france|canada|united|google|microsoft|facebook|report|thesis|access"
    r"|of|the|for|in|on|with|to|from|january|february|september|october|november|december)\b"
)
TITLES = re.compile(
    r"\b((Senior |Student |Life |Graduate Student )?(Member|Fellow),? ?,? IEEE|(Dr|Prof|Mrs?|Ms)\b\.?|Ph\.? ?D\.?|M\.?Sc\.?"
    r"|(?<=, )(M\.D\.|(MD|MS|MA|BS|BA|BSc|RN|MPH|MBBS|FRCP\w*)\b))|^(?i:by|authors?:) |\S*@\S*|\([^)]*\)?|\biD\b|(?<=[a-z])ID\b"
)
SEPARATOR = re.compile(r"[,;·•|&，、\d*∗⁎†‡§¶#✉]|\s(?:and|AND|und|et|y|e)\s|^and\s|\sand$")
PARTICLES = {
    "van",
    "von",
    "de",
    "der",
    "den",
    "del",
    "della",
    "da",
    "di",
    "dos",
    "du",
    "la",
    "le",
    "bin",
    "al",
    "el",
    "ten",
    "ter",
}
CJK_NAME = re.compile(f"[{CJK}] ?[{CJK}]{{1,3}}")
NAME_WORD = re.compile(r"[^\W\d_]+([-'’.]+[^\W\d_]+)*\.?")


def find_authors(title: list[Block], blocks: list[Block], end: float) -> list[str]:
    """`blocks` are those of the title's page, and `end` is where its header ends."""
    others = [block for block in blocks if block not in title]
    below = [block for block in others if title[-1].bottom < block.top < end and block.right > title[0].left]
    above = [block for block in others if 0 < title[0].top - block.bottom < 5 * title[0].style.size]
    return _authors_in(below) or _authors_in(above)


def _authors_in(blocks: list[Block]) -> list[str]:
    """The first line of names sets the style. Each block gives names until a line holds something else."""
    first: Line | None = None
    names: list[str] = []
    for block in sorted(blocks, key=lambda block: (round(block.top / 6), block.left))[:60]:
        text = ""
        for line in block.lines:
            if first and not line.style.looks_like(first.style):
                break
            runs_on = _names(f"{text} {line.text}") if "," in text or text.endswith(" and") else []
            if not runs_on and (text or not _names(line.text)):
                break
            first, text = first or line, f"{text} {line.text}"
        names += _names(text)
    return list(dict.fromkeys(names))


def _names(text: str) -> list[str]:
    """The names that open the text."""
    names = []
    pieces = [piece.strip(" .") for piece in SEPARATOR.split(TITLES.sub(" ", clean_line(text)))]
    for piece in (piece for piece in pieces if len(piece) > 1 and piece not in ("Jr", "III")):
        words = piece.split()
        if len(words) > 2 and len(words[-1]) == 1 and words[-1].islower():  # an affiliation's mark
            words.pop()
        if not (CJK_NAME.fullmatch(piece) or _is_name(words)):
            break
        name = " ".join(words)
        names.append(name.title() if name.isupper() else name)
    return names


def _is_name(words: list[str]) -> bool:
    if not 2 <= len(words) <= 5 or NOT_A_NAME.search(" ".join(words)) or max(map(len, words)) < 2:
        return False
    return all(
        NAME_WORD.fullmatch(word) and (word[0].isupper() or word.partition("-")[0] in PARTICLES)
        for word in words
    )
