"""The Universal Sentence Encoders, or any TensorFlow Hub model that takes texts and gives vectors."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from keyshelf.encoders.protocol import Vectors, pooled, unit
from keyshelf.errors import Unavailable

BATCH = 64
WINDOW_WORDS = 256  # the Transformer's memory grows with the square of a text's length


class HubEncoder:
    def __init__(self, name: str, source: str, cache: Path) -> None:
        os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")  # read when TensorFlow is imported
        os.environ.setdefault("TFHUB_CACHE_DIR", str(cache / "tfhub"))
        with warnings.catch_warnings(action="ignore"):  # about pkg_resources, which no user can mend
            import tensorflow_hub

        self.name = name
        try:
            folder = tensorflow_hub.resolve(source)
        except OSError as error:
            raise Unavailable(f"can't fetch the encoder {name}: {error}") from error
        self._model = tensorflow_hub.load(folder)
        self.dimensions: int = self._encode_short(["a"]).shape[1]

    def encode(self, texts: Sequence[str]) -> Vectors:
        return pooled(texts, self._encode_short, WINDOW_WORDS, self.dimensions)

    def _encode_short(self, texts: list[str]) -> Vectors:
        batches = (texts[start : start + BATCH] for start in range(0, len(texts), BATCH))
        return unit(np.vstack([self._model(batch) for batch in batches]))
