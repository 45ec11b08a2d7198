"""The one type that passes between reading, ranking and indexing."""

from dataclasses import dataclass, field
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Literal

Part = Literal["introduction", "body", "conclusion", "references"]
ID_LENGTH = 32


@dataclass
class Section:
    heading: str
    text: str  # paragraphs, one a line
    part: Part = "body"
    page: int | None = None  # where it starts, counted from 1
    page_turns: list[tuple[int, int]] = field(default_factory=list)  # (offset in text, page that starts there)

    def page_at(self, offset: int) -> int | None:
        return next((page for start, page in reversed(self.page_turns) if start <= offset), self.page)


@dataclass
class Paper:
    id: str = ""
    title: str = ""  # empty where none was found: see title_or_name
    abstract: str = ""
    sections: list[Section] = field(default_factory=list)
    supplements: list[Section] = field(default_factory=list)  # captions, appendices: searched, never ranked
    authors: list[str] = field(default_factory=list)  # as "Ada Lovelace"
    author_keywords: list[str] = field(default_factory=list)
    year: int | None = None
    doi: str | None = None
    arxiv_id: str | None = None
    url: str | None = None
    language: str | None = None  # ISO 639-1
    record_id: str | None = None
    abstract_page: int | None = None
    reader: str = ""  # "grobid", "pdf", "tei", "text" or "record"
    reader_version: int = 0


def title_or_name(title: str, path: str | Path) -> str:
    """The file's name stands in for a missing title. It is shown and searched, but never ranked."""
    return title or Path(path).name.removesuffix(Path(path).suffix).removesuffix(".tei").removesuffix(".grobid")


def content_id(content: bytes) -> str:
    return sha256(content).hexdigest()[:ID_LENGTH]


def file_id(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()[:ID_LENGTH]
