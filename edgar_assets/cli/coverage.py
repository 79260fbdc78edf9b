import click

from edgar_assets.cli.output import format_option, print_rows, printable

PROBLEMS_SHOWN = 20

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
    from edgar_assets.store.tables.acquisition import LISTED

    with Store() as store:
        if extracts or keys:
            from edgar_assets.pipeline.acquisition.extract_records import ExtractRecord, extract_records

            print_rows(ExtractRecord._fields, extract_records(store, keys), output_format)
            return
        with store.reading("coverage") as db:
            table = db.sql(_FAILED if failed else _BY_FORM)
            print_rows(table.columns, table.fetchall(), output_format)
            if failed or output_format != "table":
                return
            failures = db.sql(_FAILED).fetchall()
        problems = [f"CIK {unit.key}: {unit.reason}" for unit in store.ledger.failures(LISTED)]
        problems += [
            f"{origin if accession.startswith('file-') else accession}: {reason}"
            for accession, _, _, origin, reason in failures
        ]
    if problems:
        click.echo("\n" + "\n".join(map(printable, problems[:PROBLEMS_SHOWN])))
        if len(problems) > PROBLEMS_SHOWN:
            click.echo(f"… and {len(problems) - PROBLEMS_SHOWN:,} more: edgar-assets coverage --failed --format csv")
        click.echo("\n`run` asks again for what was not fetched, and `reprocess` tries again what was not read.")
