from edgar_assets.pipeline.acquisition.acquire import acquire_filings
from edgar_assets.pipeline.acquisition.inventory import refresh_inventory
from edgar_assets.pipeline.acquisition.scope import Scope, remember_scope
from edgar_assets.pipeline.acquisition.universe import resolve_universe
from edgar_assets.pipeline.corpus.parse import Parser


def of(*ciks, **others):
    return Scope(tickers=tuple(map(str, ciks)), **others)


def list_filings(store, sec, scope, **options):
    resolve_universe(store, sec, scope)
    remember_scope(store, scope)
    return refresh_inventory(store, sec, scope, **options)


def backfill(store, sec, scope, *, parse=True, revalidate=False):
    list_filings(store, sec, scope, revalidate=revalidate)
    acquired = acquire_filings(store, sec, scope, revalidate=revalidate)
    if parse:
        Parser.run(store)
        store.merge()
    return acquired


def column(store, sql, **scope):
    return store.query(sql, **scope).to_series().to_list()


def statuses(store):
    return dict(store.query("select accession, status from coverage").iter_rows())
