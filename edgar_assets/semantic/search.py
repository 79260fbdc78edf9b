"""Document Search: by keyword, by meaning, or both, with filters applied before ranking."""

from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING, get_args

from edgar_assets.clock import Moment
from edgar_assets.dataset import open_store
from edgar_assets.errors import InputError, StoreError
from edgar_assets.semantic.filters import Filters, to_micros
from edgar_assets.semantic.hits import Hit
from edgar_assets.semantic.index import using_index
from edgar_assets.semantic.model import require_model, stored_model
from edgar_assets.semantic.query import Query
from edgar_assets.semantic.ranking import Mode, Ranking
from edgar_assets.store import Store
from edgar_assets.user_values import Values

if TYPE_CHECKING:
    from edgar_assets.semantic.runtimes import Vectors

MAX_HITS = 1000


def search(
    text: str,
    *,
    mode: Mode = "hybrid",
    limit: int = 10,
    companies: Values = None,
    forms: Values = None,
    items: Values = None,
    exhibits: Values = None,
    from_date: Moment | None = None,
    to_date: Moment | None = None,
    as_of: Moment | None = None,
    group: bool = True,
    store: Store | None = None,
) -> list[Hit]:
    """The chunks that best match `text`, best first. Words in double quotes must stand in a hit as they are.

    Each filter takes one value or several. Companies are CIKs, tickers or names, and dates are Eastern days of
    acceptance, both included. With `group`, a paragraph that several filings repeat gives one hit.
    """
    if mode not in get_args(Mode):
        raise InputError(f"{mode!r} is not a mode of search. Choose hybrid, keyword or vector.")
    if not 1 <= limit <= MAX_HITS:
        raise InputError(f"The limit must be from 1 to {MAX_HITS:,}.")
    query = Query.parse(text)
    filters = Filters(companies, forms, items, exhibits, from_date, to_date, as_of)
    with open_store(store, as_of, from_date, to_date) as store:
        with suppress(StoreError):  # a rebuild may have taken the files away, and the second try waits for it
            return _search(store, query, mode, filters, limit, group)
        return _search(store, query, mode, filters, limit, group)


def _search(store: Store, query: Query, mode: Mode, filters: Filters, limit: int, group: bool) -> list[Hit]:
    with using_index(store) as index, ThreadPoolExecutor(1) as pool:
        condition, seq = filters.condition(store), store.ledger.seq()
        chunks = index.chunks.current(store, seq)
        model = None if mode == "keyword" else stored_model(store)
        vector = _start_embedding(pool, query, model, store) if model else None
        passages = index.passages.current(store, seq) if model else None
        if mode == "vector" and passages is None:
            raise InputError("The dataset has no vectors. Search by keyword, or embed with `edgar-assets reprocess`.")
        if chunks is None or not (query.stems or query.phrases):  # punctuation alone has a vector, but no meaning
            return []
        as_of_us = None if filters.as_of is None else to_micros(filters.as_of)
        return Ranking(store, query, mode, condition, as_of_us, chunks, passages, vector).hits(limit, group)


def _start_embedding(pool: Executor, query: Query, model: str, store: Store) -> "Future[Vectors]":
    """The first search of a process loads the model while the index opens."""
    from edgar_assets.semantic.embedder import load_embedder

    embedder = load_embedder(store.settings)
    require_model(model, embedder.model)
    return pool.submit(lambda: embedder.embed([query.text]).ravel())
