"""Doc2Vec, and averaged word vectors in the manner of Sent2Vec, from a gensim model."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from zlib import crc32

import numpy as np
from gensim.models import Doc2Vec, KeyedVectors
from gensim.models.doc2vec_inner import train_document_dbow, train_document_dm, train_document_dm_concat
from gensim.utils import SaveLoad

from keyshelf.encoders.protocol import Vectors, pooled, unit
from keyshelf.errors import BadSetting

WORD = re.compile(r"[^\W_]+")
SAVED_BY_GENSIM = (".model", ".kv")
WORD2VEC_FORMAT = (".vec", ".txt", ".bin")
WINDOW_WORDS = 5000  # Doc2Vec ignores all after a text's 10,000th word


class GensimEncoder:
    def __init__(self, name: str, source: str, cache: Path) -> None:
        self.name = name
        self._model = _load(Path(source))
        self._words: KeyedVectors = getattr(self._model, "wv", self._model)
        self.dimensions: int = self._words.vector_size

    def encode(self, texts: Sequence[str]) -> Vectors:
        return pooled(texts, self._encode_short, WINDOW_WORDS, self.dimensions)

    def _encode_short(self, texts: list[str]) -> Vectors:
        embed = self._inferred if isinstance(self._model, Doc2Vec) else self._averaged
        return unit(np.array([embed(WORD.findall(text.lower())) for text in texts]))

    def _averaged(self, words: list[str]) -> Vectors:
        """The mean over the words, and over the pairs that the model knows as "neural_network"."""
        known = [term for term in (*words, *map("_".join, pairwise(words))) if term in self._words]
        return self._words[known].mean(axis=0) if known else np.zeros(self.dimensions, np.float32)

    def _inferred(self, words: list[str]) -> Vectors:
        """Doc2Vec's own `infer_vector` starts from Python's salted hash, so no two workers would agree."""
        model = self._model
        vector = np.zeros((1, self.dimensions), np.float32)
        model.random = np.random.RandomState(crc32(" ".join(words).encode()))
        step = (
            train_document_dbow
            if model.sg
            else train_document_dm_concat
            if model.dm_concat
            else train_document_dm
        )
        for rate in np.linspace(model.alpha, model.min_alpha, model.epochs):
            step(
                model,
                words,
                [0],
                rate,
                learn_words=False,
                learn_hidden=False,
                doctag_vectors=vector,
                doctags_lockf=np.ones(1, np.float32),
            )
        return vector[0]


def _load(path: Path) -> SaveLoad:
    if path.is_dir():
        files = [file for file in path.iterdir() if file.suffix in SAVED_BY_GENSIM + WORD2VEC_FORMAT]
        if len(files) != 1:
            raise BadSetting(f"{path} is no encoder's folder: name the model's own file")
        path = files[0]
    suffix = Path(path.name.removesuffix(".gz")).suffix
    if suffix in WORD2VEC_FORMAT:
        return KeyedVectors.load_word2vec_format(path, binary=suffix == ".bin")
    return SaveLoad.load(str(path))
