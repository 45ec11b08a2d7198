"""Reads the front of the paper, and says where its body begins."""

from itertools import groupby

from keyshelf.frontmatter import YEAR
from keyshelf.headings import role_of
from keyshelf.paper import Paper
from keyshelf.readers.pdf.abstract import FRONT_PAGES, abstract_text, find_abstract
from keyshelf.readers.pdf.asides import is_prose
from keyshelf.readers.pdf.authors import find_authors
from keyshelf.readers.pdf.file import Contents
from keyshelf.readers.pdf.imprint import add_imprint
from keyshelf.readers.pdf.keywords import find_keywords
from keyshelf.readers.pdf.layout import Block, Style
from keyshelf.readers.pdf.title import find_title, is_cover, title_text
from keyshelf.text import LineJoiner


def read_header(
    paper: Paper, blocks: list[Block], contents: Contents, body: Style, joiner: LineJoiner
) -> tuple[list[Block], list[Block]]:
    """Fill in the paper's header. What is left comes back as the front matter's small print, and the body."""
    pages = [list(page) for _, page in groupby(blocks, lambda block: block.page)]
    covers = next(
        (at for at, page in enumerate(pages[:-1][:2]) if not is_cover(page)), min(2, len(pages) - 1)
    )
    furniture = [text for page in contents.pages[: covers + FRONT_PAGES] for text in page.furniture]
    # The paper's own first page is asked first, then the page after a bare one, then the covers.
    is_bare = sum(len(block.text) for block in pages[covers]) < 300
    title: list[Block] = []
    for page in [*pages[covers : covers + 1 + is_bare], *pages[:covers]]:
        title = title or find_title(
            page, body, contents.title, " ".join(filter(YEAR.search, furniture)), joiner
        )
    paper.title = title_text(title, joiner)

    rest = [block for page in pages[covers:] for block in page if block not in title and block.text]
    abstract = find_abstract(rest, body)
    paper.abstract = abstract_text(abstract, joiner)
    first_page = pages[covers][0].page
    paper.abstract_page = abstract[0].page if abstract else first_page
    front_pages = [block for block in rest if block.page <= paper.abstract_page + 1]
    paper.author_keywords, keywords = find_keywords(front_pages, joiner)

    start = _body_start(rest, abstract, body)
    if title:
        page = [block for block in blocks if block.page == title[0].page and block.text]
        ends = [
            block.top for block in page if block in abstract or role_of(block.text) or _is_paragraph(block)
        ]
        paper.authors = find_authors(
            title, page, min((end for end in ends if end > title[0].top), default=float("inf"))
        )
    used = {*title, *abstract, *keywords}
    front = [block for block in rest[:start] if block not in used]
    text = [block for block in rest[start:] if block not in used]
    first_pages = {first_page, paper.abstract_page}
    small = [
        block
        for block in text
        if block.page in first_pages and not (block.style.same_size(body) and len(block.text) > 200)
    ]
    small_print = [
        *front[:200],
        *_before_references(small),
        *abstract[-1:],
        *keywords,
        *(block for page in pages[:covers] for block in page),
    ]
    add_imprint(paper, furniture, [block.text for block in small_print])
    return front, text


def _body_start(blocks: list[Block], abstract: list[Block], body: Style) -> int:
    """After the abstract, or else at the first prose, with the headings just above it."""

    def opens_body(block: Block) -> bool:
        return role_of(block.text) == "introduction" and len(block.text) < 60

    if abstract:
        start = blocks.index(abstract[0])
        return next((at for at in range(start) if opens_body(blocks[at])), start)
    for at, block in enumerate(blocks):
        if opens_body(block) or block.page > blocks[0].page:
            return at
        if block.style.same_size(body) and is_prose(block) and (block.ends_sentence or len(block.lines) > 3):
            return at - 1 if at and blocks[at - 1].style.bold else at
    return 0


def _before_references(blocks: list[Block]) -> list[Block]:
    """On a paper of one page, the references hold other papers' DOIs and years."""
    return blocks[
        : next((at for at, block in enumerate(blocks) if role_of(block.text) == "references"), None)
    ]


def _is_paragraph(block: Block) -> bool:
    words = block.text.split()
    return len(words) > 30 and sum(map(str.islower, words)) > 0.6 * len(words)
