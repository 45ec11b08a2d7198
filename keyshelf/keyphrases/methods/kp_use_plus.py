"""KP-USE over the phrases that occur most."""

import re
from collections import Counter

from keyshelf.encoders.embedded import EmbeddedPaper
from keyshelf.keyphrases.methods import Choice
from keyshelf.keyphrases.parts import by_part, kp_use_scores, part_cosines
from keyshelf.settings import Settings


def choose(embedded: EmbeddedPaper, settings: Settings) -> list[Choice]:
    text = "\n".join(passage.text for passage in embedded.passages).lower()
    counts = Counter(re.findall(r"\b(?=([^\W\d]{5,} [^\W\d]{5,}))", text))
    texts = [phrase for phrase, _ in counts.most_common(settings.top)]
    cosines = part_cosines(embedded.encoder.encode(texts), embedded, embedded.passages[:2])
    scores = kp_use_scores(cosines, settings.coefficients)
    return [Choice(texts[row], float(scores[row]), by_part(cosines[row])) for row in (-scores).argsort()]
