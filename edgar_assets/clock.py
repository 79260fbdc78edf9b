"""EDGAR's clock: it keeps Eastern time, and we store UTC instants."""

from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from edgar_assets.errors import InputError

EASTERN = ZoneInfo("America/New_York")

Moment = datetime | date | str


def now() -> datetime:
    return datetime.now(UTC)


def end_of_day(day: date) -> datetime:
    """The last instant of an Eastern day, so that what has only a date is never known early."""
    return datetime.combine(day, time.max, EASTERN).astimezone(UTC)


def instant(moment: Moment) -> datetime:
    """The UTC instant that a user means: a bare date is the end of that day, and a time with no zone is Eastern."""
    try:
        if isinstance(moment, str):
            text = moment.strip()
            moment = date.fromisoformat(text) if len(text) <= len("2024-12-31") else datetime.fromisoformat(text)
        if not isinstance(moment, datetime):
            return end_of_day(moment)
        return (moment if moment.tzinfo else moment.replace(tzinfo=EASTERN)).astimezone(EASTERN).astimezone(UTC)
    except (ValueError, OverflowError):
        raise InputError(f"{str(moment)!r} is not a date or time. Write 2024-12-31 or 2024-12-31T16:00.") from None
