"""Which language a paper is written in."""

from keyshelf.paper import Paper
from keyshelf.text import WORD

# These come every 25 bytes of English prose. Some are words of other languages too.
ENGLISH = frozenset(
    WORD.findall(
        "the and of that with this are from which were have be these its "
        "to is in for on by as at an we it or can has not"
    )
)
ONLY_ENGLISH = {"the", "and", "with", "this", "that", "from"}
SAMPLES, SAMPLE_LENGTH = 8, 400
FEWEST_LETTERS = 60


def paper_language(paper: Paper) -> str | None:
    """The language of the running text, since many papers add an abstract in English."""
    body = " ".join(section.text for section in paper.sections if section.part != "references")
    return detect_language(
        body if len(body) > len(paper.abstract) else f"{paper.title} {paper.abstract} {body}"
    )


def detect_language(text: str) -> str | None:
    """An ISO 639-1 code, or None where the text is too short to tell."""
    step = max(len(text) // SAMPLES, SAMPLE_LENGTH)
    sample = "".join(text[start : start + SAMPLE_LENGTH] for start in range(0, len(text), step)).lower()
    words = [word for word in WORD.findall(sample) if len(word) > 1]
    prose = " ".join(words)
    # Most papers are plainly English, and are spared the loading of a model.
    if sum(word in ENGLISH for word in words) > len(prose.encode()) / 60 and not ONLY_ENGLISH.isdisjoint(
        words
    ):
        return "en"
    if len(prose.encode()) < FEWEST_LETTERS:
        return None
    import py3langid

    # Dialects have codes of three letters, and give way to their nearest language.
    return next(str(code) for code, _ in py3langid.rank(prose) if len(code) == 2)
