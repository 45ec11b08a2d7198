import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keyshelf.readers import read_paper
from keyshelf.readers.plain import paper_from_text
from keyshelf.settings import Settings

PROSE = (
    "The moss on the north wall of the café grows faster than the moss on its south wall. " * 3
    + "It is damp."
)
TEXT = f"""Moss on Walls

Abstract
We count the moss.

Keywords: moss, walls

1 Introduction
{textwrap.fill(PROSE, 70)}

2 Conclusion
Moss likes shade.

References
[1] A. Moss. Walls. 2001.
[2] B. Fern. Shade. 2002.
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_structure(tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    paper = read_paper(tmp_path / "a.txt", Settings())
    assert (paper.title, paper.abstract) == ("Moss on Walls", "We count the moss.")
    assert paper.author_keywords == ["moss", "walls"]
    assert [(section.part, section.text) for section in paper.sections] == [
        ("introduction", PROSE),
        ("conclusion", "Moss likes shade."),
        ("references", "[1] A. Moss. Walls. 2001.\n[2] B. Fern. Shade. 2002."),
    ]


def test_bare_prose_has_no_title():
    paper = paper_from_text(f"{PROSE}\n{PROSE}")
    assert (paper.title, [section.text for section in paper.sections]) == ("", [f"{PROSE}\n{PROSE}"])


@given(
    st.lists(st.text() | st.sampled_from(["Abstract", "1 Introduction", "Keywords:", "", "# ", "References"]))
)
def test_any_text_gives_sections_without_empty_lines(lines):
    assert all("\n\n" not in section.text for section in paper_from_text("\n".join(lines)).sections)
