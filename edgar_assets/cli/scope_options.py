"""The options that say which filings are wanted, shared by `run`, `plan` and `live`."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from edgar_assets.errors import InputError

_OPTIONS = [
    click.option("--tickers", multiple=True, metavar="A,B", help="Tickers or CIKs."),
    click.option(
        "--universe",
        multiple=True,
        metavar="NAME-OR-FILE",
        help="sp500, russell3000, all, or a CSV file with a ticker or cik column. Give it twice for a union.",
    ),
    click.option(
        "--forms", multiple=True, metavar="A,B", help="With their amendments; or all.  [default: 10-K,10-Q,8-K]"
    ),
    click.option("--since", metavar="DATE", help="The first filing date.  [default: all of history]"),
]

revalidate_option = click.option("--revalidate", is_flag=True, help="Ask the SEC whether what is held has changed.")


def scope_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command one `asked` argument, a Scope."""

    @wraps(command)
    def with_scope(
        tickers: tuple[str, ...], universe: tuple[str, ...], forms: tuple[str, ...], since: str | None, **others: Any
    ) -> None:
        from edgar_assets.pipeline.acquisition.scope import parse_scope

        asked = parse_scope(tickers, universe, forms, since)
        if tickers and not asked.tickers:  # an empty shell variable must not stand for the last run's scope
            raise InputError("--tickers names no company.")
        command(asked=asked, **others)

    for option in reversed(_OPTIONS):
        with_scope = option(with_scope)
    return with_scope
