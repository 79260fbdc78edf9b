"""Parameters that several queries take, and the filters that they become."""

from collections.abc import Collection, Sequence
from typing import Annotated

import polars as pl
from pydantic import BeforeValidator, Field

from edgar_assets.dataset import Dataset
from edgar_assets.semantic.companies import CompanyFinder
from edgar_assets.user_values import as_list, one_of

Several = Annotated[Sequence[str], BeforeValidator(as_list)]
Companies = Annotated[Several, Field(description="CIKs, tickers or names. Repeat it, or use commas.")]


def is_of_companies(data: Dataset, companies: Sequence[str]) -> pl.Expr:
    ids = CompanyFinder(data).find_all(companies)
    return pl.col("company_id").is_in(ids) if ids else pl.lit(True)


def is_chosen(frame: pl.DataFrame, column: str, typed: Sequence[str] | str | None, valid: Collection[str]) -> pl.Expr:
    """Whether a column has one of the typed names. Those in `valid` are no mistake even if no row has them."""
    if not (names := as_list(typed, "[^,]+")):
        return pl.lit(True)
    choices = [*valid, *frame[column].drop_nulls().unique().sort()]
    return pl.col(column).is_in([one_of(choices, name, column.replace("_", " ")) for name in names if choices])


def has_words(text: str | None, *columns: str | pl.Expr) -> pl.Expr:
    """Whether each word is somewhere in the columns, whatever its case and the punctuation of names."""

    def plain(texts: pl.Expr) -> pl.Expr:
        return texts.str.to_lowercase().str.replace_all("['’.]", "").str.replace_all("[-,]", " ")

    words = pl.select(plain(pl.lit(text or ""))).item().split()
    searched = plain(pl.concat_str(*columns, separator=" ", ignore_nulls=True))
    return pl.all_horizontal(True, *(searched.str.contains(word, literal=True) for word in words))
