"""Local files into the raw store, for `ingest`."""
