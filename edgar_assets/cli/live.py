import signal
from datetime import timedelta
from typing import TYPE_CHECKING

import click

from edgar_assets.cli.output import printable
from edgar_assets.cli.scope_options import scope_options
from edgar_assets.errors import InputError, RunError

if TYPE_CHECKING:
    from edgar_assets.pipeline.acquisition.live import ProcessedFiling
    from edgar_assets.pipeline.acquisition.scope import Scope

MAX_MINUTES = 10_000_000


@click.command()
@scope_options
@click.option("--minutes", type=float, metavar="N", help="Stop after this long.  [default: at Ctrl-C]")
def live(asked: "Scope", minutes: float | None) -> None:
    """Follow EDGAR's feed, and add each new filing within seconds.

    It follows the companies named here, or else those of the last run, or else every filer, and fills what was
    filed while it was down. New filings can be queried and searched by keyword at once, and their figures reach
    `fundamentals` within seconds. For vectors and projects too, run `EDGAR_ASSETS_LIVE=true edgar-assets ui`.
    """
    from edgar_assets.clock import now
    from edgar_assets.pipeline.acquisition.live import LEASE, follow_feed, live_scope
    from edgar_assets.pipeline.acquisition.scope import DEFAULT_FORMS, Scope, members
    from edgar_assets.pipeline.acquisition.universe import resolve_universe
    from edgar_assets.sources.sec import Sec
    from edgar_assets.store import Store

    if minutes is not None and not 0 <= minutes <= MAX_MINUTES:
        raise InputError(f"--minutes must be from 0 to {MAX_MINUTES:,}.")
    with Store(create=True) as store:
        store.refuse_demo()
        if store.leases.is_held(LEASE):
            raise RunError("Another process is already following the feed for this dataset.")
        scope = live_scope(store, asked)
        with Sec(store) as sec:
            if asked != Scope():
                universe = resolve_universe(store, sec, scope)
                for notice in universe.failures + universe.notices:
                    click.echo(printable(notice), err=True)
            companies = "all filers" if scope.is_all_filers else f"{len(members(store, scope)):,} companies"
            click.echo(f"Following {', '.join(scope.forms or DEFAULT_FORMS)} from {companies}.", err=True)
            until = None if minutes is None else now() + timedelta(minutes=minutes)
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            try:
                follow_feed(store, sec, asked=None if asked == Scope() else scope, until=until, on_filing=_print)
            except KeyboardInterrupt:
                click.echo("Stopped. The next start picks up from here.", err=True)


def _print(filing: "ProcessedFiling") -> None:
    row = filing.row
    if filing.outcome not in ("reused", "unchanged"):
        when = f"{row.updated:%Y-%m-%d %H:%M:%S}" if row.updated else str(row.filing_date)
        line = f"{when:19}  {row.accession}  {row.cik:>10}  {row.form:8}  {filing.outcome} {filing.reason or ''}"
        click.echo(printable(line.rstrip()))
