"""From tickers, index names and files to CIKs, with dated snapshots of both the lists and the SEC's tickers."""

from collections import namedtuple
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path

from edgar_assets.clock import end_of_day, now
from edgar_assets.errors import InputError, SourceError, ThrottledError
from edgar_assets.pipeline.acquisition.scope import ALL, Scope
from edgar_assets.sources import tickers
from edgar_assets.sources.calendar import eastern_day
from edgar_assets.sources.sec import Sec
from edgar_assets.sources.tickers import ListedTicker, TickerIndex, read_tickers
from edgar_assets.sources.universe_files import (
    FUNDS,
    CompanyEntry,
    CompanyList,
    download_holdings,
    parse_entry,
    read_company_list,
)
from edgar_assets.store import Store, Unit, digest_of
from edgar_assets.store.tables.acquisition import (
    SCOPE_COMPANIES,
    SCOPES,
    TICKER_CHANGES,
    TICKER_LOG,
    UNIVERSE_MEMBERS,
    UNIVERSES,
)

MAX_LIST_AGE = timedelta(hours=12)
MAX_UNMATCHED_SHOWN = 20
USUAL_SIZES = {"sp500": 500, "russell3000": 2550}

_TICKER_LIST = ("edgar", "tickers", "company_tickers")  # its source, kind and key among the extracts
_HashedEntry = namedtuple("Line", CompanyEntry._fields)  # type: ignore[misc]  # stored snapshot ids hash this repr


@dataclass
class Universe:
    ciks: set[int] = field(default_factory=set)
    unmatched: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # of downloads, for which an older list stood in


def resolve_universe(store: Store, sec: Sec, scope: Scope, *, revalidate: bool = False) -> Universe:
    """Record who is in the scope today. A company that has left keeps its data."""
    universe = Universe()
    lists = {name: _company_list(store, sec, name, revalidate, universe) for name in scope.universes if name != ALL}
    needs_tickers = any(entry.cik is None for each in lists.values() for entry in each.entries) or any(
        tickers.as_cik(text) is None for text in scope.tickers
    )
    index = _refresh_tickers(store, sec, revalidate, needs_tickers, universe)
    if scope.tickers:
        if _unmatched(index, _typed_entries(index, scope)):  # it may have been listed since the last download
            index = _refresh_tickers(store, sec, True, needs_tickers, universe)
        if unknown := _unmatched(index, typed := _typed_entries(index, scope)):
            raise index.unknown_ticker_error(unknown[:MAX_UNMATCHED_SHOWN])
        lists["tickers"] = CompanyList(typed)
    for name, company_list in lists.items():
        _take_snapshot(store, name, company_list, index, universe)
    ciks = [None] if scope.is_all_filers else sorted(universe.ciks)
    rows = [(scope.id, at, cik, scope.form_keys, scope.since) for at, cik in enumerate(ciks)]
    unit = Unit(scope.id, basis=store.ledger.seq(), digest=digest_of(rows))
    store.commit(SCOPES, [unit], {SCOPE_COMPANIES: SCOPE_COMPANIES.from_tuples(rows)})
    return universe


def known_members(store: Store, scope: Scope) -> tuple[set[int], int]:
    """With no request: the companies that can be identified from what is held, and about how many more there are."""
    index, more = _stored_tickers(store), 0
    entries: list[CompanyEntry] = []
    for name in scope.universes:
        if held := store.extracts.current("ishares", "holdings", name):
            entries += read_company_list(store.raw.get(held.sha256), name).entries
        elif name in FUNDS:
            more = max(more, USUAL_SIZES[name])
        elif name != ALL:
            entries += read_company_list(Path(name), Path(name).name).entries
    matched = _with_ciks(index, [*entries, *_typed_entries(index, scope)])
    if not store.extracts.current(*_TICKER_LIST):
        more += len(_unmatched(index, matched))
    return _ciks(matched), more


def _with_ciks(index: TickerIndex, entries: Iterable[CompanyEntry]) -> list[CompanyEntry]:
    return [
        entry._replace(cik=found.cik) if entry.cik is None and (found := index.find(entry.text)) else entry
        for entry in dict.fromkeys(entries)
    ]


def _ciks(entries: Iterable[CompanyEntry]) -> set[int]:
    return {cik for entry in entries for cik in (entry.cik, entry.predecessor_cik) if cik is not None}


def _typed_entries(index: TickerIndex, scope: Scope) -> list[CompanyEntry]:
    """A space is part of a ticker in "BRK B", and separates two in "AAPL MSFT"."""
    entries: list[CompanyEntry] = []
    for text in scope.tickers:
        is_several = not index.find(text) and all(len(word) > 1 for word in text.split())
        entries += map(parse_entry, text.split() if is_several and tickers.as_cik(text) is None else [text])
    return entries


def _unmatched(index: TickerIndex, entries: Iterable[CompanyEntry]) -> list[str]:
    return [entry.text for entry in _with_ciks(index, entries) if entry.cik is None]


def _take_snapshot(store: Store, name: str, company_list: CompanyList, index: TickerIndex, universe: Universe) -> None:
    label, day = Path(name).name, company_list.dated or eastern_day(now())
    matched = _with_ciks(index, company_list.entries)
    unmatched = _unmatched(index, matched)
    if len(unmatched) == len(matched):
        raise InputError(f"No line of {label} names a company. {index.unknown_ticker_error(unmatched[:3])}")
    if unmatched:
        named = ", ".join(text[:30] for text in unmatched[:MAX_UNMATCHED_SHOWN])
        more = " and others (see universe_members)" if len(unmatched) > MAX_UNMATCHED_SHOWN else ""
        universe.notices.append(f"{len(unmatched)} in {label} matched no company: {named}{more}.")
    universe.unmatched += unmatched
    universe.ciks |= _ciks(matched)
    typed = list(map(_HashedEntry._make, company_list.entries)) if name == "tickers" else None
    key = f"{label}|{day}|{digest_of(name, typed)[:8]}"
    rows = [(key, at, label, day, *entry, end_of_day(day)) for at, entry in enumerate(matched)]
    unit = Unit(key, basis=store.ledger.seq(), digest=digest_of(rows))
    store.commit(UNIVERSES, [unit], {UNIVERSE_MEMBERS: UNIVERSE_MEMBERS.from_tuples(rows)})


def _company_list(store: Store, sec: Sec, name: str, revalidate: bool, universe: Universe) -> CompanyList:
    if name not in FUNDS:
        return read_company_list(Path(name), Path(name).name)
    held = store.extracts.current("ishares", "holdings", name)
    if not held or revalidate or now() - held.fetched_at > MAX_LIST_AGE:
        try:
            body, holdings = download_holdings(sec.settings.ishares_url, name, sec.retries.timeout)
        except SourceError as error:
            if not held:
                raise
            universe.failures.append(f"{error} Using the holdings downloaded on {held.fetched_at:%Y-%m-%d}.")
        else:
            store.extracts.put("ishares", "holdings", name, body, url=sec.settings.ishares_url + FUNDS[name])
            return holdings
    return read_company_list(store.raw.get(held.sha256), name)


def _refresh_tickers(store: Store, sec: Sec, revalidate: bool, is_needed: bool, universe: Universe) -> TickerIndex:
    with store.leases.hold("tickers"):
        held = store.extracts.current(*_TICKER_LIST)
        age = now() - held.fetched_at if held else timedelta.max
        if age > (timedelta(seconds=1) if revalidate else MAX_LIST_AGE):
            try:
                if reply := tickers.get_tickers(sec, held):
                    _log_ticker_changes(store, reply.value)
                    store.extracts.put(*_TICKER_LIST, reply.body, **reply.fields)
                elif held:
                    store.extracts.record([replace(held, fetched_at=now())])
            except SourceError as error:
                if isinstance(error, ThrottledError) or (is_needed and not held):
                    raise
                universe.failures.append(f"The list of tickers was not refreshed. {error}")
    return _stored_tickers(store)


def _stored_tickers(store: Store) -> TickerIndex:
    held = store.extracts.current(*_TICKER_LIST)
    former = store.query("select ticker, cik, name from tickers where ended_by is not null order by ended_by")
    current = read_tickers(store.raw.get(held.sha256)) if held else []
    return TickerIndex(current, map(ListedTicker._make, former.iter_rows()))


def _log_ticker_changes(store: Store, listed: list[ListedTicker]) -> None:
    last = store.query(
        "select ticker, cik, arg_max(name, observed_at) from ticker_changes group by all "
        "having arg_max(is_listed, observed_at)"
    )
    before = {(ticker, cik): name for ticker, cik, name in last.iter_rows()}
    after, observed_at = {(ticker, cik): name for ticker, cik, name in listed}, now()
    names = before | after
    rows = [(*pair, names[pair], pair in after, observed_at) for pair in sorted(before.keys() ^ after.keys())]
    if rows:
        store.commit(TICKER_LOG, [], {TICKER_CHANGES: TICKER_CHANGES.from_tuples(rows)})
