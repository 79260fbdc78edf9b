"""The allowlist: the only datasets that may be pulled, and how each one's files map to our tables."""

from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Annotated, Literal, Self, get_args

from pydantic import AliasChoices, BaseModel, Field, StringConstraints, model_validator

from edgar_assets.errors import InputError
from edgar_assets.settings import Settings
from edgar_assets.sources.fred.bundles import Scope
from edgar_assets.user_toml import read_toml

SLUG = r"^[A-Za-z0-9][\w.-]*/[A-Za-z0-9][\w.-]*$"

Key = Literal["cik", "lei", "ticker", "name", "sic", "iso"]
FieldName = Annotated[str, StringConstraints(to_lower=True, pattern=r"^\w+$")]
Theme = Literal["company", "industry", "market", "economy"]


class _Strict(BaseModel, extra="forbid", frozen=True):
    pass


class FileMapping(_Strict):
    file: str  # a name in the dataset; * stands for any text
    keys: dict[Key, str] = Field(min_length=1)  # the columns that say whom a row is about
    # Needed only where a file is ambiguous.
    decimal_mark: Literal[".", ","] | None = None
    day_first: bool | None = None

    @model_validator(mode="after")
    def _check_key_combination(self) -> Self:
        if ("iso" in self.keys and self.keys.keys() - {"iso", "name"}) or ("sic" in self.keys and len(self.keys) > 1):
            raise ValueError("the key sic stands alone, and iso alone or with name")
        return self


class Figure(_Strict):
    column: str
    unit: str | None = None
    scale: float = Field(1, gt=0, allow_inf_nan=False)  # 1e6 for a column in millions
    quarterly: bool = False


class ClaimsMapping(FileMapping):
    fields: dict[FieldName, str] = {}
    figures: dict[FieldName, Figure] = {}
    peer_groups: dict[FieldName, str] = {}
    period_end: str | None = None
    fiscal_year: str | None = None
    confidence: float = Field(0.5, ge=0, le=1)

    @property
    def names(self) -> list[str]:
        return [*self.fields, *self.figures, *self.peer_groups]


class SeriesColumns(_Strict):
    indicator: str | None = None
    title: str | None = None
    units: str | None = None
    date: str | None = None  # with `value`; without them, each year has a column
    value: str | None = None


class SeriesMapping(FileMapping):
    columns: SeriesColumns = SeriesColumns()
    publisher: str
    frequency: str = "Annual"
    # For a file of one series, which has no column for these.
    indicator: str | None = None
    title: str | None = None
    units: str | None = None

    @model_validator(mode="after")
    def _check_columns(self) -> Self:
        if "iso" not in self.keys:
            raise ValueError("a series needs the key iso")
        if bool(self.columns.date) != bool(self.columns.value):
            raise ValueError("give the columns date and value together, or neither if each year has a column")
        if bool(self.indicator) == bool(self.columns.indicator):
            raise ValueError("give either indicator or columns.indicator")
        return self


class Dataset(_Strict):
    slug: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, pattern=SLUG)]
    theme: Theme
    licence: str = Field(validation_alias=AliasChoices("licence", "license"))
    join: list[Key | Literal["year"]] = Field(min_length=1)
    yields: list[str] = Field(min_length=1)  # fields, peer schemes and indicators; * stands for any text
    scope: Scope | None = None
    precedence: int = Field(0, gt=-(2**31), lt=2**31)
    notes: str = ""
    claims: list[ClaimsMapping] = []
    series: list[SeriesMapping] = []

    def may_yield(self, name: str) -> bool:
        return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in self.yields)

    @model_validator(mode="after")
    def _check_against_declarations(self) -> Self:
        if (self.theme == "economy" or self.series) and not self.scope:
            raise ValueError("economy data needs a scope: domestic_us, us_proxy, country or global")
        used = {key for mapping in (*self.claims, *self.series) for key in mapping.keys}
        if keys := used.difference(self.join, ["name"]):
            raise ValueError(f"add {', '.join(sorted(keys))} to join")
        if names := [name for mapping in self.claims for name in mapping.names if not self.may_yield(name)]:
            raise ValueError(f"add {', '.join(names)} to yields")
        return self


class _Allowlist(_Strict):
    dataset: list[Dataset] = []

    @model_validator(mode="after")
    def _check_no_duplicates(self) -> Self:
        if twice := [slug for slug, count in Counter(each.slug for each in self.dataset).items() if count > 1]:
            raise ValueError(f"{', '.join(twice)} is listed twice")
        return self


def allowlist(settings: Settings) -> list[Dataset] | None:
    """None if the settings name no file."""
    return read_toml(settings.kaggle_sources_file, _Allowlist).dataset if settings.kaggle_sources_file else None


def chosen_themes(typed: Iterable[str]) -> set[str]:
    """All of them, if none is typed."""
    names, themes = set(" ".join(typed).lower().replace(",", " ").split()), get_args(Theme)
    if unknown := names.difference(themes):
        raise InputError(f"There is no theme {min(unknown)!r}. The themes are {', '.join(themes)}.")
    return names or set(themes)
