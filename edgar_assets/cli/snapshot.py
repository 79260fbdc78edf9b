from pathlib import Path

import click

from edgar_assets.cli.output import Command, as_of_option


def content_options(command: Command) -> Command:
    """What a snapshot holds, whether it is saved or published."""
    csv = click.option("--csv", is_flag=True, help="Add a CSV file of each table, safe to open in a spreadsheet.")
    tables = click.option("--table", "tables", multiple=True, metavar="NAME", help="Only this table. May be repeated.")
    return as_of_option(csv(tables(command)))


@click.command()
@click.option("--out", type=click.Path(path_type=Path), help="A new or empty folder.  [default: HOME/snapshots/ID]")
@content_options
def snapshot(out: Path | None, as_of: str | None, csv: bool, tables: tuple[str, ...]) -> None:
    """Write a citable copy of the tables: Parquet files, a data dictionary and a manifest."""
    from rich.console import Console
    from rich.filesize import decimal

    from edgar_assets.exports.snapshot import save_snapshot
    from edgar_assets.pipeline.progress import display
    from edgar_assets.store import Store

    with Store() as store, display(Console(stderr=True)):
        folder, written = save_snapshot(store, out, as_of=as_of, csv=csv, tables=tables)
    click.echo(f"{folder}\n{written.contents}, {decimal(written.bytes)}. Cite it as {written.id}.")
    if written.stale:
        click.echo(f"It has stale rows from {', '.join(written.stale)}, which `reprocess` would replace.", err=True)
