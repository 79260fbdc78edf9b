"""Series and claims from outside EDGAR: FRED, and the datasets on the Kaggle allowlist."""

from edgar_assets.store.schema import declared_in
from edgar_assets.store.tables.enrichment import claims, datasets, series
from edgar_assets.store.tables.enrichment.series import FRED_NOTICE, FRED_TERMS, may_leave

__all__ = ["FRED_NOTICE", "FRED_TERMS", "RELATIONS", "may_leave"]

RELATIONS = declared_in(datasets, series, claims)
