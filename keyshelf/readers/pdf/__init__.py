"""The built-in PDF reader."""

from collections.abc import Callable
from pathlib import Path

import pypdfium2

from keyshelf.errors import BadFile
from keyshelf.paper import Paper
from keyshelf.readers.plain import paper_from_text
from keyshelf.settings import Settings


def read_pdf(path: Path, settings: Settings, on_progress: Callable[[], None]) -> Paper:
    try:
        with pypdfium2.PdfDocument(path) as document:
            text = "\n".join(page.get_textpage().get_text_range() for page in document)
    except pypdfium2.PdfiumError as error:
        raise BadFile(str(error)) from None
    paper = paper_from_text(text)
    paper.reader = "pdf"
    return paper
