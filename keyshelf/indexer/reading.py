"""Read requests to the live index. They fetch doc values only, and are noted for `--show-query`."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from elasticsearch import Elasticsearch

from keyshelf.indexer.bulk import Json
from keyshelf.indexer.packed import CARD_FIELDS, unpack_card
from keyshelf.indexer.results import Card

CARDS_AT_ONCE = 500


@dataclass
class IndexReader:
    client: Elasticsearch
    index: str
    encoder: str
    sent: list[Json] = field(default_factory=list)

    def ask(self, body: Json) -> Json:
        body = {"stored_fields": "_none_", "track_total_hits": False} | body
        self.sent.append(body)
        # Replicas score slightly differently, so every page must come from the same one.
        reply = self.client.search(
            index=self.index, body=body, preference="keyshelf", allow_partial_search_results=False
        )
        return reply.body

    def hits(self, body: Json, *fields: str) -> list[Json]:
        return self.ask(body | {"docvalue_fields": ["id", *fields]})["hits"]["hits"]

    def buckets(self, query: Json, terms: Json, **inner: Json) -> list[Json]:
        reply = self.ask({"size": 0, "query": query, "aggs": {"values": {"terms": terms, "aggs": inner}}})
        return reply["aggregations"]["values"]["buckets"]

    def cards(self, ids: list[str]) -> Iterator[tuple[Card, Json]]:
        """In the order given, each with its opening passage. A paper deleted meanwhile is passed over."""
        for start in range(0, len(ids), CARDS_AT_ONCE):
            batch = ids[start : start + CARDS_AT_ONCE]
            hits = self.hits({"query": among(batch), "size": len(batch)}, *CARD_FIELDS)
            found = {id_of(hit): hit["fields"] for hit in hits}
            yield from (unpack_card(found[id]) for id in batch if id in found)


def id_of(hit: Json) -> str:
    return hit["fields"]["id"][0]


def among(ids: list[str]) -> Json:
    return {"terms": {"id": ids}}
