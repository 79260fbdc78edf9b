"""When each company's list of filings was last known to be complete, and the cheaper way to bring it up to date."""

from collections.abc import Collection, Iterable, Mapping
from datetime import date, datetime
from typing import TypeVar

from edgar_assets.clock import now
from edgar_assets.pipeline.acquisition.scope import Scope
from edgar_assets.sources.calendar import eastern_day, weekdays
from edgar_assets.sources.indexes import LAST_START, PAGE_ROWS
from edgar_assets.store import Store

STATE = "inventory"  # by key: when it was checked, and the first filing date that was covered
FEED_REQUESTS = LAST_START // PAGE_ROWS

Key = TypeVar("Key", int, str)  # a CIK, or the key of a scope of all filers


def all_filers_key(scope: Scope) -> str:
    return f"all:{scope.id}"


def checked_at(store: Store, scope: Scope, keys: Iterable[Key]) -> dict[Key, datetime]:
    """Those that have not been checked as far back as the scope reaches are left out."""
    checks = store.state.get(STATE)
    found = ((key, checks.get(str(key))) for key in keys)
    return {key: datetime.fromisoformat(check[0]) for key, check in found if check and check[1] <= _since(scope)}


def mark_checked(store: Store, scope: Scope, keys: Collection[Key], moment: datetime) -> None:
    if not keys:
        return
    with store.state.edit(STATE) as checks:
        for key in map(str, keys):
            _, covered_since = checks.get(key, (None, _since(scope)))
            checks[key] = [moment.isoformat(), min(covered_since, _since(scope))]


def forget_checks(store: Store, ciks: Collection[str]) -> None:
    """Also forgets the checks of all filers, which cover these companies too."""
    with store.state.edit(STATE) as checks:
        for key in [key for key in checks if key in ciks or not key.isdecimal()]:
            del checks[key]


def cheaper_by_index(checked: Mapping[int, datetime]) -> set[int]:
    """The companies for which reading the indexes costs fewer requests than asking about each."""
    oldest_first, today = sorted(checked, key=checked.__getitem__), eastern_day(now())
    days = {day: len(weekdays(day, today)) for day in set(map(eastern_day, checked.values()))}
    # The cost of asking about the oldest few, and reading the indexes back to the next.
    costs = [asked + days[eastern_day(checked[cik])] + FEED_REQUESTS for asked, cik in enumerate(oldest_first)]
    if not costs or min(costs) >= len(checked):
        return set()
    return set(oldest_first[costs.index(min(costs)) :])


def _since(scope: Scope) -> str:
    return str(scope.since or date.min)
