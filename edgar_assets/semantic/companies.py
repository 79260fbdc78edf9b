"""The one company finder: which companies a user means by CIKs, tickers or names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Literal

from edgar_assets.clock import Moment
from edgar_assets.dataset import Dataset
from edgar_assets.errors import InputError, NotFoundError
from edgar_assets.semantic.company_names import Likeness, parse_name
from edgar_assets.store import Store
from edgar_assets.store.tables.corpus import FILINGS
from edgar_assets.user_values import Values, as_list

CANDIDATES_SHOWN = 8
_CATALOG_LOOKUPS = 20  # past this many companies, reading them all is quicker

_CIK = re.compile(r"(?:cik)?[\s:]*0*(\d{1,10})", re.ASCII | re.IGNORECASE)
_INITIALS = re.compile(r"\w(?:[&. ]+\w)+\.?")
# Commas separate companies, except in "Tesla, Inc." The ticker SA has no stops.
_LIST_ITEM = r"(?i)[^,]+(?:,\s*(?:inc|incorporated|corp|ltd|limited|llc|plc|l\.?p|n\.[av]|s\.a)\b[^,]*)*"
# Tickers are reused, and one that is in use means its present holder.
_LAST_HOLDERS = (
    "select ticker, cik from tickers qualify is_current or not bool_or(is_current) over (partition by ticker)"
)
_HOLDERS = "select ticker, cik from tickers where is_current"
# A company can have figures and nothing else, when only its companyfacts file was imported.
_HELD = """
    select company_id, coalesce(name, '') from companies
    full join (select distinct company_id from fundamental_versions) using (company_id)
"""
_OTHER_NAMES = """
    select company_id, company_name from filings
    union select cik::varchar, unnest(former_names).name from company_profiles
    union select cik::varchar, name from company_names
    union select cik::varchar, name from tickers
    order by all
"""


@dataclass
class CompanyFinder:
    """Finds the companies that the dataset holds, and with `also_in` those whose CIK is in that table."""

    data: Dataset
    also_in: Literal["filing_parties", "tickers"] | None = None
    _lookups: int = 0

    def find_all(self, companies: Values) -> list[str]:
        """The company_id of each. A string may list several, with commas."""
        texts = []
        for text in as_list(companies):
            parts = as_list(text, _LIST_ITEM)
            # "Sears, Roebuck & Co" is one name, but "MS, CI" is not MSCI.
            is_list = ", " not in text or all(_ticker_key(part) in self._tickers for part in parts)
            texts += parts if is_list or self._by_name(text)[0] < Likeness.NAME else [text]
        return list(dict.fromkeys(map(self.find, texts)))

    def find(self, company: str) -> str:
        """The company_id of one. An unknown or ambiguous company is an error that names the candidates."""
        found, typed = self.candidates(text := company.strip()), repr(text[:100])
        if len(found) > 1:
            raise InputError(f"{typed} could be several companies: {self._describe(found)}. Give a CIK or a ticker.")
        if found and self._holds(found[0]):
            return found[0]
        cure = f" It means {self._describe(found)}. `edgar-assets run --tickers {found[0]}` adds it." if found else ""
        raise NotFoundError(f"The dataset has no company {typed}.{cure}{self._suggest(text)}")

    def candidates(self, text: str) -> list[str]:
        """The company_ids that fit best, held or not. A ticker wins, unless it is written like a name: "Ford"."""
        if cik := _CIK.fullmatch(text):
            return [cik[1]] if self._holds(cik[1]) or cik[1] in dict(self._names) else []
        holders = self._tickers.get(_ticker_key(text), [])
        held = list(filter(self._holds, holders))
        if (holders and text.isupper()) or (held and text.islower()):
            return held or holders
        if text in self._held:  # the id of a company that has no CIK
            return [text]
        likeness, named = self._by_name(text)
        if named and likeness < Likeness.NAME and _INITIALS.fullmatch(text):  # "P&G" is as much PG as a part of PG&E
            return list(dict.fromkeys(self._tickers.get(re.sub(r"\W", "", text).upper(), []) + named))
        return held if set(held) & set(named) else held + named or holders

    def _by_name(self, text: str) -> tuple[Likeness, list[str]]:
        """The names that companies had at `as_of` come first. Their other names also count, earlier or later."""
        typed = parse_name(text)

        def alike(names: Iterable[tuple[str, str]]) -> list[tuple[Likeness, str]]:
            return [(likeness, id) for id, name in names if (likeness := typed.likeness(parse_name(name)))]

        then = alike(self.data.rows(_HELD) if self.data.as_of else self._held.items())
        others = [each for each in alike(self._names) if each[0] > Likeness.PART or each[1] in self._held]
        best = max((likeness for likeness, _ in then + others), default=Likeness.NONE)
        found = [id for likeness, id in then if likeness == best]
        # Another's whole name does not beat part of a name in use: Altria was once PHILIP MORRIS COMPANIES INC.
        found = found or [id for likeness, id in others if likeness == best] + [id for _, id in then]
        return best, sorted(set(found), key=lambda id: (self._held.get(id, "").casefold(), id))

    def _holds(self, company_id: str) -> bool:
        """The catalog knows who has filed, which saves reading every company."""

        def has_filed() -> bool:
            return bool(self.data.store.snapshot([FILINGS], companies=[company_id]).files[FILINGS.name])

        self._lookups += 1
        if self._lookups <= _CATALOG_LOOKUPS and self.data.today.cached("filed", "filings", has_filed, [company_id]):
            return True
        return company_id in self._held

    @cached_property
    def _held(self) -> dict[str, str]:
        """Each company's name today."""
        also = f"select distinct cik::varchar, '' from {self.also_in} where cik is not null"
        return dict(self.data.today.rows(also) if self.also_in else []) | dict(self.data.today.rows(_HELD))

    @cached_property
    def _names(self) -> list[tuple[str, str]]:
        """Every name of every company, also of those that only the SEC's list of tickers has. Today's come last."""
        return [(id, name) for id, name in (*self.data.today.rows(_OTHER_NAMES), *self._held.items()) if name]

    @cached_property
    def _tickers(self) -> dict[str, list[str]]:
        """A ticker means its holder at `as_of` if one was known, or else today's."""
        today = self.data.today.cached("holders", "tickers", lambda: _holders(self.data.today, _LAST_HOLDERS))
        if not self.data.as_of:
            return today
        return today | self.data.cached("holders", "tickers", lambda: _holders(self.data, _HOLDERS))

    def _describe(self, ids: list[str]) -> str:
        names = dict(self._names)
        tickers = {self._tickers[ticker][0]: f"{ticker}, " for ticker in sorted(self._tickers, key=len, reverse=True)}
        shown = [
            f"{names.get(id, 'CIK')} ({tickers.get(id, '')}{id}{'' if id in self._held else ', not held'})"
            for id in ids[:CANDIDATES_SHOWN]
        ]
        more = len(ids) - CANDIDATES_SHOWN
        return "; ".join(shown) + (f"; and {more:,} more" if more > 0 else "")

    def _suggest(self, text: str) -> str:
        key = parse_name(text[:200]).key
        by_key = {ticker.lower(): id for ticker, ids in self._tickers.items() for id in ids if id in self._held}
        by_key |= {parse_name(name).key: id for id, name in self._names if id in self._held}
        keys = [each for each in by_key if len(key) > 3 and each.startswith(key)]
        near = list(dict.fromkeys(by_key[each] for each in keys or get_close_matches(key, by_key, cutoff=0.8)))
        return f" Did you mean {self._describe(near)}?" if near and not key.isdigit() else ""


def company_ids(store: Store, companies: Values, as_of: Moment | None = None) -> list[str]:
    """For outside datasets, whose claims also cover companies that only the SEC's list of tickers has."""
    return CompanyFinder(Dataset.at(store, as_of), also_in="tickers").find_all(companies)


def _holders(data: Dataset, query: str) -> dict[str, list[str]]:
    holders: dict[str, list[str]] = {}
    for ticker, cik in data.rows(query):
        holders.setdefault(_ticker_key(ticker), []).append(str(cik))
    return holders


def _ticker_key(ticker: str) -> str:
    return re.sub(r"[./ ]", "-", ticker.upper())
