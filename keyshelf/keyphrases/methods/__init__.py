"""One module a method. To add one, write its `choose` and name it in `keyphrases.METHODS`."""

from typing import NamedTuple


class Choice(NamedTuple):
    text: str
    score: float
    parts: dict[str, float]
