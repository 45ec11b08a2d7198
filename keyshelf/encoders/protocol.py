from collections.abc import Sequence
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
