"""docs/elasticsearch.md is true: its fields are the mapping's, and its recipes work."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from keyshelf.indexer.mapping import index_body
from tests.running import PROJECT

PAGE = (PROJECT / "docs/elasticsearch.md").read_text()


def test_the_documented_fields_are_the_mappings():
    fields = index_body(8)["mappings"]["properties"]
    mapped = {*fields, *(f"passages.{name}" for name in fields["passages"]["properties"])}
    first_cells = " ".join(re.findall(r"^\| (.*?) \|", PAGE, re.MULTILINE))
    assert set(re.findall(r"`(.*?)`", first_cells)) == mapped


@pytest.mark.services
def test_every_recipe(shelf, web):
    recipes = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | shelf.env | {"WEB": web.address.rstrip("/"), "PATH": path}
    run = subprocess.run(["sh", "-ec", "echo\n".join(recipes)], env=env, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-500:] + run.stderr
    facets, *searches = replies = [json.loads(line) for line in run.stdout.splitlines() if line]
    assert len(replies) == PAGE.count("search <<")
    assert facets["aggregations"]["keyphrases"]["buckets"][0] == {"key": "protein folding", "doc_count": 2}
    firsts = [reply["hits"]["hits"][0] for reply in searches]
    assert all("protein folding" in hit["_source"]["title"].lower() for hit in firsts)
    by_meaning, by_words = (hit["inner_hits"]["passages"]["hits"]["hits"][0] for hit in firsts[-2:])
    assert "protein" in by_meaning["_source"]["text"].lower()
    assert "<em>" in by_words["highlight"]["passages.text"][0]
