"""Any sentence-transformers model. The library picks a GPU if there is one."""

from collections.abc import Sequence
from pathlib import Path

from sentence_transformers import SentenceTransformer
from transformers.utils.logging import disable_progress_bar

from keyshelf.encoders.protocol import Vectors, pooled

TOKENS_A_WORD = 1.6  # of scholarly text, with some room
LONGEST_WINDOW = 512  # tokens


class TransformerEncoder:
    def __init__(self, name: str, source: str, cache: Path) -> None:
        disable_progress_bar()
        self.name = name
        self._model = SentenceTransformer(source, cache_folder=str(cache / "sentence-transformers"))
        self._window_words = int(
            min(self._model.max_seq_length or LONGEST_WINDOW, LONGEST_WINDOW) / TOKENS_A_WORD
        )
        self.dimensions: int = self._encode_short(["a"]).shape[1]

    def encode(self, texts: Sequence[str]) -> Vectors:
        return pooled(texts, self._encode_short, self._window_words, self.dimensions)

    def _encode_short(self, texts: list[str]) -> Vectors:
        return self._model.encode(texts, normalize_embeddings=True, show_progress_bar=False)
