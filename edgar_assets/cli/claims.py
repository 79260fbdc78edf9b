import click

from edgar_assets.cli.output import as_of_option, format_option, print_rows


@click.command()
@click.argument("company", required=False)
@as_of_option
@format_option
def claims(company: str | None, as_of: str | None, output_format: str) -> None:
    """Show what outside datasets cover, or their evidence on a COMPANY (CIK, ticker or name)."""
    from edgar_assets.pipeline.enrichment.claims import coverage, evidence
    from edgar_assets.store import Store

    with Store() as store:
        rows = evidence(store, company, as_of) if company else coverage(store, as_of)
    print_rows(rows.columns, rows.iter_rows(), output_format)
    if rows.is_empty():
        about = f" about {company}" if company else ""
        click.echo(
            f"There are no claims{about}. `edgar-assets kaggle identify` shows what datasets could add.", err=True
        )
