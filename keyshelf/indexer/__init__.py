"""Everything that speaks to Elasticsearch: the mapping, writes, the ledger, search and Kibana."""
