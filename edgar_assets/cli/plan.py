import tempfile
from contextlib import ExitStack
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING

import click

from edgar_assets.cli.output import format_option, print_rows, printable, progress_bars
from edgar_assets.cli.scope_options import revalidate_option, scope_options
from edgar_assets.errors import ConfigurationError

if TYPE_CHECKING:
    from edgar_assets.pipeline.acquisition.plan import Plan
    from edgar_assets.pipeline.acquisition.scope import Scope
    from edgar_assets.store import Store


@click.command()
@scope_options
@revalidate_option
@click.option("--exact", is_flag=True, help="First fetch and keep the companies' lists of filings, as a run would.")
@format_option
def plan(asked: "Scope", revalidate: bool, exact: bool, output_format: str) -> None:
    """Show what a run would reuse, revalidate and fetch, with its time, disk and model cost.

    Without --exact it sends no request and writes nothing, and guesses for companies that it has not listed before.
    """
    from edgar_assets.pipeline.acquisition.plan import make_plan
    from edgar_assets.pipeline.acquisition.scope import complete_scope
    from edgar_assets.settings import load_settings
    from edgar_assets.store import Store
    from edgar_assets.store.store import CATALOG_FILE

    with ExitStack() as stack:
        settings = load_settings()
        if not (exact or settings.catalog_url or (settings.home / CATALOG_FILE).exists()):
            settings = load_settings(home=Path(stack.enter_context(tempfile.TemporaryDirectory())))
        store = stack.enter_context(Store(settings, create=True))
        scope = complete_scope(store, asked)
        if exact:
            with store.leases.writing():
                _list_filings(store, scope)
        found = make_plan(store, scope, revalidate=revalidate)
        kinds = {"filing lists": found.listings, "filings": found.filings, "companyfacts": found.companyfacts}
        rows = [(kind, *astuple(work)) for kind, work in kinds.items()]
        print_rows(["what", "reused", "revalidated", "fetched"], rows, output_format)
        click.echo("\n" + "\n".join(_summary(store, found, exact)), err=output_format != "table")


def _list_filings(store: "Store", scope: "Scope") -> None:
    from edgar_assets.pipeline.acquisition.fetching import open_sec
    from edgar_assets.pipeline.acquisition.inventory import refresh_inventory
    from edgar_assets.pipeline.acquisition.universe import resolve_universe

    with open_sec(store) as sec, progress_bars():
        notices = resolve_universe(store, sec, scope).notices
        notices += refresh_inventory(store, sec, scope).problems
    store.publish()
    for notice in notices:
        click.echo(printable(notice), err=True)


def _summary(store: "Store", found: "Plan", exact: bool) -> list[str]:
    from rich.filesize import decimal

    from edgar_assets.pipeline.projects.cost import estimate_extraction

    lines = [
        f"About {found.requests:,} requests, which take {_duration(found.seconds)} at the SEC's rate.",
        f"About {decimal(found.bytes)} of filings, and {decimal(int(found.disk_bytes))} on disk without vectors.",
    ]
    try:
        cost = estimate_extraction(store.settings, found.forms, store)
        model = f"{cost.model}: about {cost.input_tokens + cost.output_tokens:,} tokens, ${cost.cost_usd:,.2f}"
    except ConfigurationError as error:
        model = f"a model: unknown. {str(error).rstrip('.')}"
    if store.settings.extraction_backend == "openai":
        lines.append(f"Extraction with {model}. The spending cap is ${store.settings.spending_cap_usd:,.2f}.")
    else:
        lines.append(f"Extraction by rules is free. With {model}.")
    if not exact and found.unlisted_companies:
        lines.append(f"The filings of {found.unlisted_companies:,} companies are a guess. For a count, add --exact.")
    elif not exact:
        lines.append("Filings since the last run are not counted. For a count, add --exact.")
    return lines


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.1f} hours"
