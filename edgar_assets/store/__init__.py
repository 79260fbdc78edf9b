"""The store: table declarations, the catalog, raw objects, Parquet batches, the merge and publishing."""

from edgar_assets.store.extracts import Extract
from edgar_assets.store.ledger import ALL_SHARDS, Shards, Unit, digest_of
from edgar_assets.store.store import Store, connect

__all__ = ["ALL_SHARDS", "Extract", "Shards", "Store", "Unit", "connect", "digest_of"]
