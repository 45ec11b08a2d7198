"""EmbedRank and its two variants, as published by Bennani-Smires et al. (2018)."""

import numpy as np

from keyshelf.encoders.embedded import EmbeddedPaper
from keyshelf.keyphrases.methods import Choice
from keyshelf.keyphrases.mmr import published_order
from keyshelf.keyphrases.spacy_tags import find_candidates, tag_passages
from keyshelf.settings import Settings

PATTERN = "J*N+"
PUBLISHED_DIVERSITY = 0.5


def choose(embedded: EmbeddedPaper, settings: Settings, *, positional: bool = False) -> list[Choice]:
    texts = tag_passages(embedded.passages, settings.cache, lower=False)
    candidates = find_candidates(texts, PATTERN)
    if not candidates:
        return []
    printed, offsets = zip(*candidates.values(), strict=True)
    nouns_and_adjectives = " ".join(word for text in texts for _, word in text.matches("[NJ]"))
    vectors = embedded.encoder.encode(list(candidates))
    scores = vectors @ embedded.encoder.encode([nouns_and_adjectives.lower()])[0]
    if positional:
        length = sum(len(each.text) + 1 for each in texts) - 1
        scores = 1 - (1 - scores) * np.array(offsets) / length  # the lowest product wins
    order = published_order(scores, vectors, settings.diversity, settings.top)
    return [Choice(printed[row], float(scores[row]), {}) for row in order]


def choose_varied(embedded: EmbeddedPaper, settings: Settings) -> list[Choice]:
    """EmbedRank++."""
    if settings.diversity is None:
        settings = settings.model_copy(update={"diversity": PUBLISHED_DIVERSITY})
    return choose(embedded, settings)


def choose_early(embedded: EmbeddedPaper, settings: Settings) -> list[Choice]:
    """EmbedRank positional."""
    return choose(embedded, settings, positional=True)
