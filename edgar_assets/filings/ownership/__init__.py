"""Forms 3, 4, 5, 13F, N-PORT, D and 144 and Schedules 13D and 13G, read into rows."""

from edgar_assets.filings.ownership.forms import is_structured, read_issuer, read_ownership
from edgar_assets.filings.ownership.records import Ownership

__all__ = ["Ownership", "is_structured", "read_issuer", "read_ownership"]
