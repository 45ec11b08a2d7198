"""Filters and their counts. Every filter narrows, so a count is what adding that filter gives."""

from collections import Counter
from typing import Any, cast

from keyshelf.indexer.analysis import terms
from keyshelf.indexer.bulk import Json
from keyshelf.indexer.query import Query
from keyshelf.indexer.reading import IndexReader
from keyshelf.indexer.request import Selection
from keyshelf.indexer.results import Facets, Trend
from keyshelf.keyphrases.canonical import canonical

BY_YEAR = {"field": "year", "size": 1000, "order": {"_key": "asc"}}
FACETS = {
    "keyphrases": {"terms": {"field": "keyphrases", "size": 30}},
    "authors": {"terms": {"field": "authors", "size": 15}},
    "years": {"terms": BY_YEAR},
    "folders": {"terms": {"field": "folders", "size": 30}},
}
LEADING = {
    "sampler": {"shard_size": 10},
    "aggs": {"values": {"terms": {"field": "leading_keyphrases", "size": 30}}},
}
LONGEST_ACRONYM = 20
RELATED_SHOWN = 6
TWICE_AT_LEAST = {"min_doc_count": 2, "shard_min_doc_count": 2}
RELATED = {
    "sampler": {"shard_size": 50},
    "aggs": {"values": {"significant_terms": {"field": "keyphrases", "size": 16} | TWICE_AT_LEAST}},
}


def filter_clauses(selection: Selection, keyphrases: list[str]) -> list[Json]:
    """`keyphrases` are the selection's, each resolved to a facet value."""
    chosen = {"keyphrases": keyphrases, "authors": selection.author, "folders": selection.folder}
    clauses: list[Json] = [{"term": {field: value}} for field, values in chosen.items() for value in values]
    if selection.year:
        first, dash, last = selection.year.partition("-")
        bounds = {"gte": first, "lte": last if dash else first}
        clauses.append({"range": {"year": {name: int(year) for name, year in bounds.items() if year}}})
    return clauses


def resolve_keyphrase(reader: IndexReader, typed: str) -> str:
    """The one facet value that a filter stands for. An acronym gives the meaning that most papers have."""
    value = canonical(typed)
    prefix = f"{value}="
    defined = {"field": "acronyms", "include": literal_pattern(prefix) + ".*"}
    buckets = (
        reader.buckets({"prefix": {"acronyms": prefix}}, defined) if len(value) <= LONGEST_ACRONYM else []
    )
    meanings = [bucket["key"].removeprefix(prefix) for bucket in buckets]
    if not meanings:
        return value
    options = [*meanings, value]
    buckets = reader.buckets({"terms": {"keyphrases": options}}, {"field": "keyphrases", "include": options})
    papers = Counter({bucket["key"]: bucket["doc_count"] for bucket in buckets})
    # A facet value, spelled just as it is listed, must give the count that was listed with it.
    return typed if papers[typed] else max(options, key=papers.__getitem__)


def literal_pattern(text: str) -> str:
    """A Lucene regular expression for just this text."""
    return "".join(character if character.isalnum() else "\\" + character for character in text)


def aggregations(with_related: bool) -> Json:
    return FACETS | {"leading": LEADING} | ({"related": RELATED} if with_related else {})


def read_facets(found: Json) -> Facets:
    facets = {name: counts(found[name]["buckets"]) for name in FACETS}
    # Keyphrases that one paper has would be listed from A to Z. The best papers' leading ones say more.
    listed = {entry["value"]: entry["count"] for entry in facets["keyphrases"]}
    shared = [value for value, count in listed.items() if count > 1]
    leading = [bucket["key"] for bucket in found["leading"]["values"]["buckets"]]
    values = list(dict.fromkeys([*shared, *leading, *listed]))[: len(listed)]
    facets["keyphrases"] = [{"value": value, "count": listed.get(value, 1)} for value in values]
    return cast(Facets, facets)


def read_related(found: Json, chosen: list[str], query: Query) -> list[str]:
    """Without those that were typed or chosen already."""
    values = [bucket["key"] for bucket in found["related"]["values"]["buckets"]] if "related" in found else []
    typed = set(query.terms)
    return [value for value in values if value not in chosen and not typed.issuperset(terms(value))][
        :RELATED_SHOWN
    ]


def trends(reader: IndexReader, size: int) -> list[Trend]:
    buckets = reader.buckets(
        {"match_all": {}}, {"field": "keyphrases", "size": size}, years={"terms": BY_YEAR}
    )
    return [
        {"value": bucket["key"], "count": bucket["doc_count"], "years": counts(bucket["years"]["buckets"])}
        for bucket in buckets
    ]


def counts(buckets: list[Json]) -> list[Any]:
    return [{"value": bucket["key"], "count": bucket["doc_count"]} for bucket in buckets]
