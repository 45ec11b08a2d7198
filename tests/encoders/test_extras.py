"""Each optional adapter, on a real model that the test builds, trains or downloads."""

import random
import subprocess
import sys
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

import keyshelf
from keyshelf.encoders import load_encoder
from keyshelf.encoders.protocol import unit
from keyshelf.errors import Unavailable
from keyshelf.settings import Settings

pytestmark = pytest.mark.extras

CELLS = ["protein", "cell", "enzyme", "gene", "membrane", "tissue"]
STARS = ["galaxy", "star", "orbit", "comet", "telescope", "planet"]


def assert_knows_the_two_topics(encoder):
    cells, more_cells, stars = encoder.encode(
        ["protein cell enzyme", "Gene, cell, membrane", "galaxy star orbit"]
    )
    assert np.linalg.norm(cells) == pytest.approx(1, abs=1e-4)
    assert cells @ more_cells > cells @ stars
    assert encoder.encode([]).shape == (0, encoder.dimensions)
    text = "Protein folding shapes each enzyme. Protein folding fails in the cell membrane."
    assert "protein folding" in [each.facet for each in keyshelf.extract(text, encoder=encoder.name)]


@pytest.fixture(scope="module")
def sentences():
    chance = random.Random(0)
    return [chance.choices(topic, k=8) for _ in range(200) for topic in (CELLS, STARS)]


@pytest.fixture(scope="module")
def saved_model(tmp_path_factory):
    import tensorflow as tf

    class BagOfWords(tf.Module):
        @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
        def __call__(self, texts):
            words = tf.strings.split(tf.strings.regex_replace(tf.strings.lower(texts), ",", ""))
            return tf.reduce_sum(tf.one_hot(tf.strings.to_hash_bucket_fast(words, 512), 512), axis=1)

    folder = tmp_path_factory.mktemp("saved_model")
    tf.saved_model.save(BagOfWords(), str(folder))
    return folder


def test_tensorflow_hub_loads_a_folder(saved_model, tmp_path):
    assert_knows_the_two_topics(load_encoder(str(saved_model), tmp_path))


def test_tensorflow_hub_downloads_from_a_hub(saved_model, tmp_path, monkeypatch):
    monkeypatch.setenv("TFHUB_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with tarfile.open(tmp_path / "model.tar.gz", "w:gz") as archive:
        archive.add(saved_model, ".")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{hub.server_port}"
        assert load_encoder(f"{address}/model.tar.gz", tmp_path).dimensions == 512
        with pytest.raises(Unavailable, match="404"):
            load_encoder(f"{address}/missing.tar.gz", tmp_path)
        hub.shutdown()


@pytest.mark.parametrize("options", [{"dm": 0}, {"dm": 1}, {"dm": 1, "dm_concat": 1}])
def test_doc2vec_gives_the_same_vector_in_every_process(sentences, tmp_path, options):
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument

    documents = [TaggedDocument(words, [number]) for number, words in enumerate(sentences)]
    file = str(tmp_path / "doc2vec.model")
    model = Doc2Vec(documents, vector_size=16, epochs=30, sample=0, workers=1, **options)
    model.save(file)
    encoder = load_encoder(file, tmp_path)
    assert encoder.encode([" ".join(CELLS * 20)])[0] @ unit(model.infer_vector(CELLS * 20)) > 0.8
    if not model.dm_concat:  # which learns little from so few sentences
        assert_knows_the_two_topics(encoder)
    code = (
        f"from keyshelf.encoders import *; print(load_encoder({file!r}, None).encode(['cell gene']).tolist())"
    )
    elsewhere = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert elsewhere.stdout.strip() == str(encoder.encode(["cell gene"]).tolist())


def test_word_vectors_that_gensim_trained(sentences, tmp_path):
    from gensim.models import Word2Vec

    Word2Vec(sentences, vector_size=16, epochs=10, sample=0, workers=1).save(str(tmp_path / "words.model"))
    assert_knows_the_two_topics(load_encoder(str(tmp_path), tmp_path))


def test_words_and_word_pairs_are_averaged(tmp_path):
    (tmp_path / "words.vec").write_text("3 3\nneural 1 0 0\nnetwork 0 2 0\nneural_network 0 0 2\n")
    vectors = load_encoder(str(tmp_path / "words.vec"), tmp_path).encode(["Neural network", "unknown"])
    assert vectors == pytest.approx(np.array([[1 / 3, 2 / 3, 2 / 3], [0, 0, 0]]))


def test_sentence_transformers_reads_a_long_text_to_its_end():
    encoder = load_encoder("sentence-transformers/all-MiniLM-L6-v2", Settings().cache)
    assert_knows_the_two_topics(encoder)
    cells, both, stars = encoder.encode(
        [" ".join(CELLS * 60), " ".join(CELLS * 60 + STARS * 60), " ".join(STARS)]
    )
    assert both @ stars > cells @ stars + 0.2
