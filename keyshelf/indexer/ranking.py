"""Finds and orders a query's best papers. Filters play no part, so facet counts are exact."""

import numpy as np

from keyshelf.encoders.protocol import Vectors, unit
from keyshelf.indexer.analysis import WORD
from keyshelf.indexer.bulk import Json
from keyshelf.indexer.fusion import MEANING_FLOOR, Candidates, fuse, near_enough
from keyshelf.indexer.packed import unpack_sketch
from keyshelf.indexer.query import Query, exact_clause, operators_clause, words_clause
from keyshelf.indexer.reading import IndexReader, id_of
from keyshelf.indexer.request import Mode

DEPTH = 100  # how many papers each search brings
PASSAGE_DEPTH = 50
WORDS_SHARE = {"hybrid": 0.5, "semantic": 0.0}
WORDS_SHARE_OF_BEST = 0.4  # a paper that lacks some of the words is a result if it scores this well
EXACT_BONUS = 1.0


def best_papers(reader: IndexReader, query: Query, mode: Mode, vector: Vectors | None) -> dict[str, float]:
    """Scores by paper id, best first. With no vector, words alone decide."""
    words = {"bool": {"must": words_clause(query), "filter": operators_clause(query)}}
    body = {"query": words, "size": 1 if mode == "semantic" else DEPTH, "sort": ["_score", "id"]}
    by_words = reader.hits(body, "sketch")
    best = by_words[0]["sort"][0] if by_words else 0
    scores = {id_of(hit): hit["sort"][0] / best for hit in by_words}
    matches = {id for id, score in scores.items() if score >= WORDS_SHARE_OF_BEST}
    if vector is not None and (by_words or query.phrases or _in_a_dictionary(query)):
        if mode == "semantic":
            by_words, matches = [], set()
        scores, neighbours = _with_meaning(reader, query, vector, by_words, WORDS_SHARE[mode])
        matches |= neighbours
    for hit in reader.hits({"query": exact_clause(query), "size": DEPTH * 10, "sort": ["id"]}):
        scores[id_of(hit)] = scores.get(id_of(hit), 0) + EXACT_BONUS
        matches.add(id_of(hit))
    return dict(sorted(((id, scores[id]) for id in matches), key=lambda entry: (-entry[1], entry[0])))


def nearest(field: str, vector: Vectors, count: int, only: Json) -> Json:
    knn = {
        "field": field,
        "query_vector": vector.tolist(),
        "k": count,
        "num_candidates": 2 * count,
        "filter": only,
    }
    return {"knn": knn, "size": count}


def _with_meaning(
    reader: IndexReader, query: Query, vector: Vectors, by_words: list[Json], words_share: float
) -> tuple[dict[str, float], set[str]]:
    """The fused score of every candidate, and those that are results by their meaning."""
    operators = operators_clause(query)
    by_paper = reader.hits(nearest("vector", vector, DEPTH, operators), "sketch")
    by_passage = reader.hits(nearest("passages.vector", vector, PASSAGE_DEPTH, operators), "sketch")
    hits = [*by_words, *by_paper, *by_passage]
    sketches = {id_of(hit): unpack_sketch(hit["fields"]) for hit in hits if "sketch" in hit["fields"]}
    ids = sorted(set(map(id_of, hits)))
    if not ids:
        return {}, set()
    candidates = Candidates(
        words=_column(ids, {id_of(hit): hit["sort"][0] for hit in by_words}, complete=len(by_words) < DEPTH),
        passages=_column(ids, {id_of(hit): 2 * hit["_score"] - 1 for hit in by_passage}, complete=False),
        vectors=unit(np.array([sketches.get(id, 0 * vector) for id in ids])),
    )
    cosines = np.maximum(candidates.vectors @ vector, candidates.passages)
    neighbours = {id for id, near in zip(ids, near_enough(cosines, MEANING_FLOOR), strict=True) if near}
    return dict(zip(ids, fuse(candidates, vector, words_share).tolist(), strict=True)), neighbours


def _column(ids: list[str], scores: dict[str, float], complete: bool) -> Vectors:
    missing = 0 if complete else min(scores.values(), default=0)
    return np.array([scores.get(id, missing) for id in ids], np.float32)


def _in_a_dictionary(query: Query) -> bool:
    """An encoder gives gibberish a vector too, often close to some formula. Real words tell them apart."""
    from wordfreq import word_frequency

    words = WORD.findall(query.wanted)
    return any(word_frequency(word, "en") for word in words)
