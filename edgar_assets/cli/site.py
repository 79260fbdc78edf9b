from pathlib import Path

import click

from edgar_assets.cli.output import as_of_option, progress_bars


@click.command()
@click.option("--out", required=True, type=click.Path(path_type=Path), help="A new folder, or an earlier site.")
@click.option(
    "--filings",
    type=click.IntRange(min=0),
    default=1000,
    show_default=True,
    help="How many of the newest filings get pages. Links to the rest go to the app if there is one, or to the SEC.",
)
@as_of_option
def site(out: Path, filings: int, as_of: str | None) -> None:
    """Write the explorer's pages as a static site, which opens from disk or from any file host."""
    from edgar_assets.store import Store
    from edgar_assets.web.formats import counted
    from edgar_assets.web.site import build_site

    with Store() as store, progress_bars():
        counts = build_site(store, out, max_filings=filings, as_of=as_of)
    nouns = {"companies": "company", "filings": "filing", "projects": "project", "series": "series"}
    held = ", ".join(counted(counts[plural], noun, plural) for plural, noun in nouns.items())
    click.echo(f"Wrote the pages of {held}: {counts['bytes'] / 1e6:,.1f} MB.")
    if withheld := counts["withheld_series"]:
        click.echo(f"Left out {withheld:,} FRED series that EDGAR_ASSETS_FRED_CLEARED_SERIES does not list.")
    click.echo(f"Open {(out / 'index.html').resolve().as_uri()}")
