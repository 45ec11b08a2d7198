import json

import pytest

from keyshelf.indexer.library import Library

pytestmark = pytest.mark.corpus


def test_a_folder_of_real_pdfs_becomes_a_library(corpus, keyshelf_cli, library_settings):
    result = keyshelf_cli("ingest", corpus / "papers/pdf", KEYSHELF_WORKERS="2")
    assert (result.returncode, result.stdout) == (0, "74 added, 0 unchanged, 0 failed\n"), result.stderr
    library = Library(library_settings)
    everything = json.loads(keyshelf_cli("search", "--size", 100, "--json").stdout)
    assert len(everything["hits"]) == 74
    for paper in everything["hits"]:
        assert library.search(paper["title"])["hits"][0]["id"] == paper["id"], paper["title"]
    assert everything["facets"]["keyphrases"]
    for facet in everything["facets"]["keyphrases"]:
        assert library.search(keyphrase=facet["value"])["total"] == facet["count"], facet
