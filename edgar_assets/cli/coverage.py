from collections import defaultdict
from typing import TYPE_CHECKING

import click

from edgar_assets.cli.output import format_option, print_rows, printable

if TYPE_CHECKING:
    from edgar_assets.store import Store

REASONS_SHOWN, NAMES_SHOWN = 20, 3

_BY_FORM = """
    select form, count(*) filter (is_listed) as listed, count(*) filter (is_fetched) as fetched,
        count(*) filter (is_parsed) as parsed, count(*) filter (status = 'not_fetched') as not_fetched,
        count(*) filter (status = 'failed') as failed, count(*) filter (status = 'withdrawn') as withdrawn
    from coverage where status <> 'not_requested' group by form order by count(*) desc, form
"""
_FAILED = "select accession, cik, form, origin, reason from coverage where status = 'failed' order by accession"


@click.command()
@click.option("--failed", is_flag=True, help="List every filing that failed, with the reason.")
@click.option("--extracts", is_flag=True, help="List every raw object, with its hash, source, staleness and locations.")
@click.option("--key", "keys", multiple=True, help="List only the raw objects with this key, such as an accession.")
@format_option
def coverage(failed: bool, extracts: bool, keys: tuple[str, ...], output_format: str) -> None:
    """Show, by form, how many filings are listed, fetched and parsed, and which failed and why."""
    from edgar_assets.store import Store

    with Store() as store:
        if extracts or keys:
            from edgar_assets.pipeline.acquisition.extract_records import ExtractRecord, extract_records

            print_rows(ExtractRecord._fields, extract_records(store, keys), output_format)
            return
        with store.reading("coverage") as db:
            table = db.sql(_FAILED if failed else _BY_FORM)
            print_rows(table.columns, table.fetchall(), output_format)
        if not failed and (problems := _problems(store)):
            click.echo("\n" + "\n".join(map(printable, problems)), err=output_format != "table")


def _problems(store: "Store") -> list[str]:
    """A line for each cause. A company whose list could not be had comes first, since the table cannot show it."""
    from edgar_assets.store.tables.acquisition import LISTED

    names: dict[str | None, list[str]] = defaultdict(list)
    for unit in store.ledger.failures(LISTED):
        names[unit.reason].append(f"CIK {unit.key}")
    with store.reading("coverage") as db:
        for accession, _, _, origin, reason in db.sql(_FAILED).fetchall():
            names[reason].append(origin if accession.startswith("file-") else accession)
    if not names:
        return []
    lines = [f"{_some(each)}: {reason}" for reason, each in names.items()]
    if len(lines) > REASONS_SHOWN:
        lines[REASONS_SHOWN:] = [f"… and {len(lines) - REASONS_SHOWN:,} more causes."]
    return [*lines, "`coverage --failed` lists each filing. `run` fetches again, and `reprocess` reads again."]


def _some(names: list[str]) -> str:
    more = len(names) - NAMES_SHOWN
    return ", ".join(names[:NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
