import pytest

from keyshelf.readers import read_paper
from keyshelf.settings import Settings
from tests.pdfs import typeset

PREAMBLE = """
#set text(10pt, hyphenate: true)
#set par(justify: true)
#show heading: set text(11pt)
#let title(body) = align(center, text(17pt, weight: 700, body))
#let prose(word, n: 4) = range(n).map(i =>
  [The #word survey number #(i + 1) of the northern marshes
  shows that international measurements are difficult.]
).join([ ])
"""


@pytest.fixture
def read(tmp_path):
    """Reads the PDF of some Typst source, which may use `title[...]` and `prose("word")`."""
    return lambda source: read_paper(typeset(tmp_path / "a.pdf", PREAMBLE + source), Settings(ocr=False))
