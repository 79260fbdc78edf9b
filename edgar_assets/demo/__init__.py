"""An invented sample of EDGAR: three companies over three years, a manager, and a loopback stand-in for the SEC."""

from collections.abc import Iterator
from contextlib import contextmanager

from edgar_assets.demo import manager
from edgar_assets.demo.documents import submissions
from edgar_assets.demo.loopback import from_files, listening
from edgar_assets.demo.sample import COMPANIES
from edgar_assets.demo.sec_files import sec_files

__all__ = ["FORMS", "TICKERS", "serve", "submissions"]

TICKERS = (*(company.ticker for company in COMPANIES), str(manager.CIK))  # as `run --tickers` takes them
FORMS = ("10-K", "10-Q", "8-K", "4", manager.FORM)


@contextmanager
def serve() -> Iterator[str]:
    """A base address that answers for both www.sec.gov and data.sec.gov while the block runs."""
    with listening(from_files(sec_files())) as address:
        yield address
