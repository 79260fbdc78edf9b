"""From tickers, index names and files to CIKs, with dated snapshots of both the lists and the SEC's tickers."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path

from edgar_assets.clock import end_of_day, now
from edgar_assets.errors import InputError, SourceError, ThrottledError
from edgar_assets.pipeline.acquisition.scope import ALL, Scope
from edgar_assets.sources import tickers
from edgar_assets.sources.calendar import eastern_day
from edgar_assets.sources.sec import Sec
from edgar_assets.sources.tickers import Listed, TickerBook, read_tickers
from edgar_assets.sources.universe_files import (
    FUNDS,
    CompanyList,
    Line,
    download_holdings,
    read_company_list,
    typed_line,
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

LISTS_KEEP_FOR = timedelta(hours=12)
UNMATCHED_NAMED = 20
USUAL_SIZES = {"sp500": 500, "russell3000": 2550}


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
    needs_tickers = any(line.cik is None for each in lists.values() for line in each.lines) or any(
        tickers.as_cik(text) is None for text in scope.tickers
    )
    book = _ticker_book(store, sec, revalidate, needs_tickers, universe)
    if scope.tickers:
        if _unknown(book, _typed_lines(book, scope)):  # it may have been listed since the last download
            book = _ticker_book(store, sec, True, needs_tickers, universe)
        if unknown := _unknown(book, typed := _typed_lines(book, scope)):
            raise book.unknown(unknown[:UNMATCHED_NAMED])
        lists["tickers"] = CompanyList(typed)
    for name, company_list in lists.items():
        _take_snapshot(store, name, company_list, book, universe)
    ciks = [None] if scope.is_all_filers else sorted(universe.ciks)
    rows = [(scope.id, at, cik, scope.form_keys, scope.since) for at, cik in enumerate(ciks)]
    unit = Unit(scope.id, basis=store.ledger.seq(), digest=digest_of(rows))
    store.commit(SCOPES, [unit], {SCOPE_COMPANIES: SCOPE_COMPANIES.from_tuples(rows)})
    return universe


def known_members(store: Store, scope: Scope) -> tuple[set[int], int]:
    """With no request: the companies that can be told from what is held, and about how many more there are."""
    book, more = _held_book(store), 0
    lines: list[Line] = []
    for name in scope.universes:
        if held := store.extracts.current("ishares", "holdings", name):
            lines += read_company_list(store.raw.get(held.sha256), name).lines
        elif name in FUNDS:
            more = max(more, USUAL_SIZES[name])
        elif name != ALL:
            lines += read_company_list(Path(name), Path(name).name).lines
    matched = _matched(book, [*lines, *_typed_lines(book, scope)])
    if not store.extracts.current("edgar", "tickers", "company_tickers"):
        more += sum(line.cik is None for line in matched)
    return _ciks(matched), more


def _matched(book: TickerBook, lines: Iterable[Line]) -> list[Line]:
    return [
        line._replace(cik=found.cik) if line.cik is None and (found := book.find(line.text)) else line
        for line in dict.fromkeys(lines)
    ]


def _ciks(lines: Iterable[Line]) -> set[int]:
    return {cik for line in lines for cik in (line.cik, line.predecessor_cik) if cik is not None}


def _typed_lines(book: TickerBook, scope: Scope) -> list[Line]:
    """A space is part of a ticker in "BRK B", and separates two in "AAPL MSFT"."""
    lines: list[Line] = []
    for text in scope.tickers:
        is_several = not book.find(text) and all(len(word) > 1 for word in text.split())
        lines += map(typed_line, text.split() if is_several and tickers.as_cik(text) is None else [text])
    return lines


def _unknown(book: TickerBook, lines: list[Line]) -> list[str]:
    return [line.text for line in lines if line.cik is None and not book.find(line.text)]


def _take_snapshot(store: Store, name: str, company_list: CompanyList, book: TickerBook, universe: Universe) -> None:
    label, day = Path(name).name, company_list.dated or eastern_day(now())
    matched = _matched(book, company_list.lines)
    unmatched = [line.text for line in matched if line.cik is None]
    if len(unmatched) == len(matched):
        raise InputError(f"No line of {label} names a company. {book.unknown(unmatched[:3])}")
    if unmatched:
        named = ", ".join(text[:30] for text in unmatched[:UNMATCHED_NAMED])
        more = " and others (see universe_members)" if len(unmatched) > UNMATCHED_NAMED else ""
        universe.notices.append(f"{len(unmatched)} in {label} matched no company: {named}{more}.")
    universe.unmatched += unmatched
    universe.ciks |= _ciks(matched)
    key = _snapshot_id(name, day, company_list)
    rows = [(key, at, label, day, *line, end_of_day(day)) for at, line in enumerate(matched)]
    unit = Unit(key, basis=store.ledger.seq(), digest=digest_of(rows))
    store.commit(UNIVERSES, [unit], {UNIVERSE_MEMBERS: UNIVERSE_MEMBERS.from_tuples(rows)})


def _snapshot_id(name: str, day: date, company_list: CompanyList) -> str:
    return f"{Path(name).name}|{day}|{digest_of(name, company_list.lines if name == 'tickers' else None)[:8]}"


def _company_list(store: Store, sec: Sec, name: str, revalidate: bool, universe: Universe) -> CompanyList:
    if name not in FUNDS:
        return read_company_list(Path(name), Path(name).name)
    held = store.extracts.current("ishares", "holdings", name)
    if not held or revalidate or now() - held.fetched_at > LISTS_KEEP_FOR:
        try:
            body, holdings = download_holdings(sec.settings.ishares_url, name, sec.patience.timeout)
        except SourceError as error:
            if not held:
                raise
            universe.failures.append(f"{error} Using the holdings downloaded on {held.fetched_at:%Y-%m-%d}.")
        else:
            store.extracts.put("ishares", "holdings", name, body, url=sec.settings.ishares_url + FUNDS[name])
            return holdings
    return read_company_list(store.raw.get(held.sha256), name)


def _ticker_book(store: Store, sec: Sec, revalidate: bool, is_needed: bool, universe: Universe) -> TickerBook:
    with store.leases.hold("tickers"):
        held = store.extracts.current("edgar", "tickers", "company_tickers")
        age = now() - held.fetched_at if held else timedelta.max
        if age > (timedelta(seconds=1) if revalidate else LISTS_KEEP_FOR):
            try:
                if reply := tickers.get_tickers(sec, held):
                    _log_ticker_changes(store, reply.value)
                    store.extracts.put("edgar", "tickers", "company_tickers", reply.body, **reply.fields)
                elif held:
                    store.extracts.record([replace(held, fetched_at=now())])
            except SourceError as error:
                if isinstance(error, ThrottledError) or (is_needed and not held):
                    raise
                universe.failures.append(f"The list of tickers was not refreshed. {error}")
    return _held_book(store)


def _held_book(store: Store) -> TickerBook:
    held = store.extracts.current("edgar", "tickers", "company_tickers")
    former = store.query("select ticker, cik, name from tickers where ended_by is not null order by ended_by")
    current = read_tickers(store.raw.get(held.sha256)) if held else []
    return TickerBook(current, map(Listed._make, former.iter_rows()))


def _log_ticker_changes(store: Store, listed: list[Listed]) -> None:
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
