"""A page of results, each with the passage that answers the query best."""

from typing import cast

from keyshelf.encoders.protocol import Vectors
from keyshelf.indexer.analysis import terms
from keyshelf.indexer.bulk import Json
from keyshelf.indexer.query import Query, passage_clause
from keyshelf.indexer.ranking import nearest
from keyshelf.indexer.reading import CARDS_AT_ONCE, IndexReader, among, id_of
from keyshelf.indexer.results import Hit
from keyshelf.indexer.snippets import make_snippet

INNER_HITS = {
    "name": "best",
    "size": 2,  # the closest passage may be the title, which is shown anyway
    "_source": False,
    "stored_fields": ["passages.text"],
    "docvalue_fields": ["passages.page", "passages.heading", "passages.part"],
}


def make_hits(
    reader: IndexReader, query: Query, vector: Vectors | None, scores: dict[str, float]
) -> list[Hit]:
    ids, passages = list(scores), {}
    for start in range(0, len(ids) if query.has_words else 0, CARDS_AT_ONCE):
        passages |= _best_passages(reader, query, vector, ids[start : start + CARDS_AT_ONCE])
    wanted = set(query.terms)
    hits: list[Hit] = []
    for card, opening in reader.cards(ids):
        passage = passages.get(card["id"], opening)
        snippet, highlights = make_snippet(passage["text"], wanted, query.phrases)
        shown = {"page": passage["page"], "heading": passage["heading"], "snippet": snippet}
        hits.append(
            cast(Hit, card | shown | {"highlights": highlights, "score": round(scores[card["id"]], 6)})
        )
    return hits


def _best_passages(
    reader: IndexReader, query: Query, vector: Vectors | None, ids: list[str]
) -> dict[str, Json]:
    """By their words. Where the best holds few of them, by meaning."""
    nested = {"path": "passages", "query": passage_clause(query), "inner_hits": INNER_HITS | {"size": 1}}
    body = {"query": {"bool": {"filter": [among(ids), {"nested": nested}]}}, "size": len(ids)}
    passages = _inner_passages(reader, body)
    wanted = set(query.terms)

    def answers(id: str) -> bool:
        return id in passages and (
            bool(query.phrases) or 2 * len(wanted & set(terms(passages[id]["text"]))) >= len(wanted)
        )

    if vector is not None and (weak := [id for id in ids if not answers(id)]):
        body = nearest("passages.vector", vector, len(weak), among(weak))
        body["knn"]["inner_hits"] = INNER_HITS
        passages |= _inner_passages(reader, body)
    return passages


def _inner_passages(reader: IndexReader, body: Json) -> dict[str, Json]:
    passages: dict[str, Json] = {}
    for hit in reader.hits(body | {"stored_fields": [], "_source": False}):
        for inner in hit["inner_hits"]["best"]["hits"]["hits"]:
            fields = {name.removeprefix("passages."): values[0] for name, values in inner["fields"].items()}
            if fields["part"] != "title":
                passages.setdefault(id_of(hit), {"page": None, "heading": ""} | fields)
    return passages
