"""Embeddings, factors, search and the document API."""

import os

# These libraries read their settings when they are imported.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("LANCEDB_LOG", "error")
