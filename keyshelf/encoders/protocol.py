from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class Encoder(Protocol):
    name: str  # load_encoder(name) gives the same encoder again
    dimensions: int

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One row a text: of unit length, or zero where the encoder knows none of its words."""
        ...


def unit(vectors: NDArray[np.floating]) -> Vectors:
    """Scale each row to unit length. Zero rows stay zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)


def pooled(
    texts: Sequence[str], encode: Callable[[list[str]], Vectors], window: int, dimensions: int
) -> Vectors:
    """For a model that takes only so many words: a longer text is the mean of its windows, never cut off."""
    windows = [
        (row, words[start : start + window])
        for row, words in enumerate(map(str.split, texts))
        for start in range(0, len(words), window)
    ]
    sums = np.zeros((len(texts), dimensions), np.float32)
    if windows:
        for (row, words), vector in zip(
            windows, encode([" ".join(words) for _, words in windows]), strict=True
        ):
            sums[row] += len(words) * vector
    return unit(sums)
