"""Text to vectors, behind one small protocol."""

from functools import lru_cache
from pathlib import Path

from keyshelf.encoders.protocol import Encoder

DEFAULT_ENCODER = "minilm"


def encoder_name(name: str | None) -> str:
    """The one spelling of this encoder's name, as the index records it."""
    return name or DEFAULT_ENCODER


@lru_cache(maxsize=2)  # two, for a reindex to another encoder
def load_encoder(name: str | None, cache: Path) -> Encoder:
    from keyshelf.encoders.onnx import MINILM, OnnxEncoder

    return OnnxEncoder(encoder_name(name), MINILM, cache)
