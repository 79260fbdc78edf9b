"""What a run asks for: companies, forms and a first date. The store remembers the last, for live runs and schedules."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import date
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel

from edgar_assets.errors import InputError
from edgar_assets.store import Store, digest_of
from edgar_assets.store.tables.acquisition import FORM_KEY
from edgar_assets.user_csv import parse_date

ALL = "all"
DEFAULT_FORMS = ("10-K", "10-Q", "8-K")

_UNIVERSES = {"sp500": "sp500", "ivv": "sp500", "russell3000": "russell3000", "iwv": "russell3000", ALL: ALL}
# EDGAR's other labels for the same form: with a box ticked, for a transition period, or from a successor.
_VARIANTS = {"10K": ("10K405", "10KT", "10KT405"), "10Q": ("10QT",), "8K": ("8K12B", "8K12G3", "8K15D5")}
_SHORT_FORMS = {"13F": "13FHR", "13D": "SC13D", "13G": "SC13G", "NPORT": "NPORTP"}


class Scope(BaseModel, frozen=True):
    tickers: tuple[str, ...] = ()  # or CIKs
    universes: tuple[str, ...] = ()  # names, or absolute paths
    forms: tuple[str, ...] = ()
    since: date | None = None

    @property
    def id(self) -> str:
        return digest_of(sorted(self.tickers), sorted(self.universes), _with_amendments(self._named_forms), self.since)

    @property
    def names_companies(self) -> bool:
        return bool(self.tickers or self.universes)

    @property
    def is_all_filers(self) -> bool:
        return ALL in self.universes

    @cached_property
    def form_keys(self) -> list[str] | None:
        """The forms with their variants and amendments; None for all."""
        return _with_amendments({key for named in self._named_forms for key in (named, *_VARIANTS.get(named, ()))})

    @property
    def _named_forms(self) -> set[str]:
        return {_asked_form_key(form) for form in self.forms or DEFAULT_FORMS}

    def wants(self, form: str | None, filing_date: date | None) -> bool:
        in_time = not (self.since and filing_date and filing_date < self.since)
        return in_time and (self.form_keys is None or form_key(form or "") in self.form_keys)

    def listings(self, ciks: Collection[int]) -> tuple[str, dict[str, object]]:
        """A query for the rows of `listings` that the scope asks for, given its members, and its parameters."""
        sql = f"""
            select * from listings
            where ($everyone or cik in (select unnest($ciks::bigint[])))
                and ($forms::varchar[] is null or list_contains($forms::varchar[], {FORM_KEY.format("form")}))
                and coalesce(filing_date >= $since::date, true)
        """
        return sql, {"everyone": self.is_all_filers, "ciks": list(ciks), "forms": self.form_keys, "since": self.since}


def form_key(form: str) -> str:
    return re.sub("[- ]", "", form.upper()).replace("SCHEDULE", "SC")


def _asked_form_key(form: str) -> str:
    key = form_key(form).removeprefix("FORM")
    return _SHORT_FORMS.get(key, key)


def _with_amendments(keys: set[str]) -> list[str] | None:
    return None if "ALL" in keys else sorted(keys | {f"{key}/A" for key in keys if not key.endswith("/A")})


def parse_scope(tickers: Iterable[str], universes: Iterable[str], forms: Iterable[str], since: str | None) -> Scope:
    return Scope(
        tickers=_split(tickers),
        universes=tuple(dict.fromkeys(name for text in universes for name in _parse_universes(text))),
        forms=tuple(form for text in _split(forms) for form in _parse_forms(text)),
        since=_parse_since(since.strip()) if since else None,
    )


def _parse_universes(text: str) -> list[str]:
    """The index names and absolute paths in a `--universe` value. A union is written sp500+russell3000."""
    if (path := Path(text).expanduser()).is_file():
        return [str(path.resolve())]
    if name := _UNIVERSES.get(re.sub(r"[\s&_-]", "", text.lower())):
        return [name]
    if len(parts := re.split("[+,]", text)) > 1:
        return [name for part in parts if part.strip() for name in _parse_universes(part.strip())]
    raise InputError(f"{text!r} is neither a file nor one of the universes sp500, russell3000 and all.")


def _parse_forms(text: str) -> list[str]:
    """A space is part of "DEF 14A", and separates "10-K 10-Q"."""
    words = text.split()
    return words if all(word[0].isdigit() or "-" in word for word in words) else [text]


def _parse_since(text: str) -> date:
    try:
        if re.fullmatch(r"\d{4}(-\d\d)?", text):
            return date.fromisoformat(f"{text}-01-01"[:10])
        days = set()
        for day_first in (False, True):
            with suppress(ValueError):
                days.add(parse_date(text, day_first=day_first))
        (day,) = days
        return day
    except ValueError:
        raise InputError(f"{text!r} is not a date, or could be two. Write it as 2024-12-31.") from None


def _split(values: Iterable[str]) -> tuple[str, ...]:
    parts = (part.strip() for value in values for part in re.split(r"[,;\n\t]", value))
    return tuple(dict.fromkeys(filter(None, parts)))


def complete_scope(store: Store, asked: Scope) -> Scope:
    """A scope that names no company takes what it leaves out from the last one."""
    if asked.names_companies:
        return asked
    last = remembered_scope(store)
    if not last.names_companies:
        raise InputError(
            "Name the companies first, for example with `edgar-assets run --tickers AAPL,MSFT` or `--universe sp500`. "
            "In Dagster, set `tickers` or `universes` in the config of `universe`."
        )
    return Scope(
        tickers=last.tickers, universes=last.universes, forms=asked.forms or last.forms, since=asked.since or last.since
    )


def remembered_scope(store: Store) -> Scope:
    """The last run's scope. Before any run it names no company, except in the demo."""
    last = Scope(**store.state.get("scope"))
    if not last.names_companies and store.is_demo:
        from edgar_assets import demo

        return Scope(tickers=demo.TICKERS, forms=demo.FORMS)
    return last


def remember_scope(store: Store, scope: Scope, skip: Collection[str] | None = None) -> None:
    with store.state.edit("scope") as kept:
        kept.update(scope.model_dump(mode="json"))
        if skip is not None:
            kept["skip"] = list(skip)


def skipped_stages(store: Store) -> list[str]:
    """What the last run left out, and so what sensors and schedules leave out."""
    return list(store.state.get("scope").get("skip", []))


def members(store: Store, scope: Scope) -> set[int]:
    """The companies that the scope's names stood for when its universe was last resolved."""
    return set(store.query("select cik from scopes where scope_id = ? and cik is not null", [scope.id])["cik"])
