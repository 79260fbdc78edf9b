"""When EDGAR is open: 06:00 to 22:00 Eastern on weekdays, except federal holidays and one-off closures."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cache

from edgar_assets.clock import EASTERN

SAME_DAY_CUTOFF = time(17, 30)  # most forms accepted later carry the next business day's date
CLOSES = time(22)
POLL_FROM = time(5, 55)
POLL_UNTIL = time(23)  # the feed has entries stamped as late as 22:50

_CLOSED = "2018-12-05 2018-12-24 2019-12-24 2020-12-24 2021-06-18 2024-12-24 2025-01-09 2025-12-24 2025-12-26"
CLOSURES = frozenset(map(date.fromisoformat, _CLOSED.split()))


@dataclass(frozen=True)
class Calendar:
    closures: Collection[date] = ()

    def is_business_day(self, day: date) -> bool:
        return day.weekday() < 5 and not (day in CLOSURES or day in self.closures or day in _holidays(day.year))

    def previous_business_day(self, day: date) -> date:
        day -= timedelta(1)
        return day if self.is_business_day(day) else self.previous_business_day(day)

    def polling_end(self, moment: datetime) -> datetime | None:
        """When to stop polling the feed; None if `moment` is outside the hours for it."""
        local = moment.astimezone(EASTERN)
        if self.is_business_day(local.date()) and POLL_FROM <= local.time() < POLL_UNTIL:
            return eastern(local.date(), POLL_UNTIL)
        return None


def weekdays(first: date, last: date) -> list[date]:
    days = (first + timedelta(n) for n in range((last - first).days + 1))
    return [day for day in days if day.weekday() < 5]


def eastern(day: date, wall_time: time) -> datetime:
    return datetime.combine(day, wall_time, EASTERN).astimezone(UTC)


def eastern_day(moment: datetime) -> date:
    return moment.astimezone(EASTERN).date()


@cache
def _holidays(year: int) -> frozenset[date]:
    from holidays import country_holidays

    return frozenset(country_holidays("US", years=year, categories="government"))
