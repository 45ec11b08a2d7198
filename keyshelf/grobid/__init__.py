"""GROBID: the service, and the TEI that it writes."""
