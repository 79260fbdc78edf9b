"""SEC EDGAR as one local, queryable dataset."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edgar_assets import queries
    from edgar_assets.filings import read_filing
    from edgar_assets.queries.documents import document_contents, document_reference
    from edgar_assets.semantic.search import search
    from edgar_assets.store import connect
    from edgar_assets.undated import UndatedFilingsWarning

__all__ = [
    "UndatedFilingsWarning",
    "connect",
    "document_contents",
    "document_reference",
    "queries",
    "read_filing",
    "search",
]

# Imported on first use, so that reading a filing loads no database and a query loads no model.
_MODULES = {
    "UndatedFilingsWarning": "undated",
    "connect": "store",
    "document_contents": "queries.documents",
    "document_reference": "queries.documents",
    "read_filing": "filings",
    "search": "semantic.search",
}


def __getattr__(name: str) -> object:
    if name == "queries":
        return import_module(f"{__name__}.queries")
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
