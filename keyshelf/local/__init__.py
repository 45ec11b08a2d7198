"""Fetches programs and models, and runs the private Elasticsearch and Redis."""
