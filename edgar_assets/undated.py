"""Filings with no filing time, which `as_of` and date filters leave out: how many there are, and how to say so."""

import warnings
from typing import TYPE_CHECKING

from edgar_assets.clock import Moment

if TYPE_CHECKING:
    from edgar_assets.store import Store

_COUNT = "select count(*) from filings where filed_at is null"


class UndatedFilingsWarning(UserWarning):
    """A result under `as_of` or a date filter leaves out filings whose time is not known."""


def count_undated(store: "Store") -> int:
    with store.reading(_COUNT) as db:  # not as a frame, which would make a command load Polars
        return int(db.execute(_COUNT).fetchall()[0][0])


def undated_note(count: int) -> str | None:
    """None if there are none."""
    if count == 1:
        return "1 filing has no filing time, so results by date leave it out."
    return f"{count:,} filings have no filing time, so results by date leave them out." if count else None


def warn_of_undated(store: "Store", *dates: Moment | None, stacklevel: int = 2) -> None:
    """If any date is given. By default the warning points at the caller's caller, who is the user."""
    if any(dates) and (note := undated_note(count_undated(store))):
        warnings.warn(note, UndatedFilingsWarning, stacklevel=stacklevel + 1)
