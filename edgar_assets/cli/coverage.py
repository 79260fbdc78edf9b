from collections import defaultdict
from typing import TYPE_CHECKING

import click

from edgar_assets.cli.output import as_of_option, first_few, format_option, print_rows, printable

if TYPE_CHECKING:
    import polars as pl

    from edgar_assets.store import Store

REASONS_SHOWN = 20


@click.command()
@click.option("--failed", is_flag=True, help="List every filing that failed, with the reason.")
@click.option("--extracts", is_flag=True, help="List every raw object, with its hash, source, staleness and locations.")
@click.option("--key", "keys", multiple=True, help="List only the raw objects with this key, such as an accession.")
@as_of_option
@format_option
def coverage(failed: bool, extracts: bool, keys: tuple[str, ...], as_of: str | None, output_format: str) -> None:
    """Show, by form, how many filings are listed, fetched and parsed, and which failed and why."""
    if as_of and (extracts or keys):
        raise click.UsageError("--extracts and --key list what is stored now, and take no --as-of.")
    from edgar_assets.queries.coverage import coverage_by_form, failed_filings
    from edgar_assets.store import Store

    with Store() as store:
        if extracts or keys:
            from edgar_assets.pipeline.acquisition.extract_records import ExtractRecord, extract_records

            print_rows(ExtractRecord._fields, extract_records(store, keys), output_format)
            return
        failures = failed_filings(as_of=as_of, store=store)
        table = failures if failed else coverage_by_form(as_of=as_of, store=store)
        print_rows(table.columns, table.iter_rows(), output_format)
        if not failed and (problems := _problems(store, failures)):
            click.echo("\n" + "\n".join(map(printable, problems)), err=output_format != "table")


def _problems(store: "Store", failures: "pl.DataFrame") -> list[str]:
    """A line for each cause. A company whose list could not be had comes first, since the table cannot show it."""
    from edgar_assets.store.tables.acquisition import LISTED

    names: dict[str | None, list[str]] = defaultdict(list)
    for unit in store.ledger.failures(LISTED):
        names[unit.reason].append(f"CIK {unit.key}")
    for accession, origin, reason in failures.select("accession", "origin", "reason").iter_rows():
        names[reason].append(origin if accession.startswith("file-") else accession)
    if not names:
        return []
    lines = [f"{first_few(each)}: {reason}" for reason, each in names.items()]
    if len(lines) > REASONS_SHOWN:
        lines[REASONS_SHOWN:] = [f"… and {len(lines) - REASONS_SHOWN:,} more causes."]
    return [*lines, "`coverage --failed` lists each filing. `run` fetches again, and `reprocess` reads again."]
