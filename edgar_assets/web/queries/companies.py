"""Who is in the dataset, and how much of their filing is."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, cast

import polars as pl

from edgar_assets.errors import NotFoundError
from edgar_assets.semantic.companies import company_ids, ticker_holders, ticker_key
from edgar_assets.store.tables.corpus import FILINGS
from edgar_assets.web.dataset import Dataset
from edgar_assets.web.links import slug

_BYTES_PER_KEY = 150

# A company can have figures and nothing else, when only its companyfacts file was imported.
_COMPANIES = """
    select companies.* replace (
        company_id as company_id,
        coalesce(companies.cik, try_cast(company_id as bigint)) as cik,
        coalesce(name, 'CIK ' || try_cast(company_id as bigint), company_id) as name
    ), coalesce(filings, 0) as filings, last_filed_at
    from companies
    full join (select distinct company_id from fundamental_versions) using (company_id)
    left join (select company_id, count(*) as filings, max(filed_at) as last_filed_at from filings group by all)
        using (company_id)
"""


@dataclass(frozen=True)
class Directory:
    frame: pl.DataFrame
    positions: dict[str, int]  # by company_id, by slug, and by ticker where one company has it

    def estimated_size(self) -> float:
        return self.frame.estimated_size() + _BYTES_PER_KEY * len(self.positions)


def directory(data: Dataset) -> Directory:
    return data.remember("directory", _COMPANIES, lambda: _read_directory(data))


def _read_directory(data: Dataset) -> Directory:
    frame = data.store.query(_COMPANIES, as_of=data.as_of).sort(pl.col("name").str.to_lowercase(), "company_id")
    tickers = frame.with_row_index().select("tickers", "index").explode("tickers").drop_nulls()
    positions = dict(tickers.filter(pl.col("tickers").is_unique()).iter_rows())
    for position, company_id in enumerate(frame["company_id"]):
        positions[company_id] = positions[slug(company_id)] = position
    return Directory(frame, positions)


def identify(data: Dataset, key: str) -> str:
    """The company_id for a CIK, a ticker, a name or a page's slug. A ticker means its holder then, or else today's."""
    if not key.isdigit() and (holders := _holders_then(data, key)):
        return holders[0]
    data = replace(data, as_of=None) if data.as_of else data
    if key.isdigit() and key.isascii() and data.remember(key, "filings", lambda: _has_filed(data, key), [key]):
        return key  # without the directory, which every new filing renews
    today = directory(data)
    position = today.positions.get(key, today.positions.get(key.strip().upper()))
    if position is None and key.strip():
        position = today.positions.get(company_ids(data.store, [key.strip()])[0])
    if position is None:
        raise NotFoundError(f"The dataset has no company {key!r}.")
    return str(today.frame["company_id"][position])


def _holders_then(data: Dataset, text: str) -> list[str]:
    if not data.as_of:
        return []
    holders = data.remember("holders", "tickers", lambda: ticker_holders(data.store, data.as_of))
    return holders.get(ticker_key(text.strip()), [])


def _has_filed(data: Dataset, company_id: str) -> bool:
    return bool(data.store.snapshot([FILINGS], companies=[company_id]).files[FILINGS.name])


def find(data: Dataset, key: str) -> dict[str, Any]:
    company_id, then = identify(data, key), directory(data)
    if company_id not in then.positions:
        raise NotFoundError(data.absent(f"company {key!r}"))
    return then.frame.row(then.positions[company_id], named=True)


def matching(data: Dataset, text: str | None) -> pl.DataFrame:
    """Companies whose name, tickers or CIK hold every word. If the text is a ticker, its holder comes first."""
    frame = directory(data).frame
    if not text or not text.strip():
        return frame
    today = directory(replace(data, as_of=None)).frame
    holders = today.filter(pl.col("tickers").list.contains(text.strip().upper()))["company_id"].to_list()
    is_holder = pl.col("company_id").is_in(_holders_then(data, text) or holders)
    described = pl.concat_str("name", pl.col("tickers").list.join(" "), "company_id", separator=" ", ignore_nulls=True)
    has_words = [described.str.to_lowercase().str.contains(word, literal=True) for word in text.lower().split()]
    return frame.filter(is_holder | pl.all_horizontal(has_words)).sort(is_holder, descending=True, maintain_order=True)


def coverage(data: Dataset) -> pl.DataFrame:
    """Of the filings that were asked for, by form."""
    return data.query(
        """
        select form, count(*) as total, count(*) filter (status in ('parsed', 'partial')) as held,
            count(*) filter (status in ('fetched', 'not_fetched')) as waiting,
            count(*) filter (status = 'failed') as failed
        from coverage where status not in ('not_requested', 'withdrawn') group by form order by total desc, form
        """
    )


def last_update(data: Dataset) -> datetime | None:
    return cast(datetime | None, data.query("select max(committed_at) from changes").item())
