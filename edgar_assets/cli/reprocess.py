import click

from edgar_assets.cli.launch import launch, print_summary, skip_option


@click.command()
@click.option("--all", "everything", is_flag=True, help="Read every filing again, as after adding stylesheets.")
@click.option("--drop", multiple=True, metavar="TABLE", help="First remove a table whose plugin is no longer loaded.")
@skip_option
def reprocess(everything: bool, drop: tuple[str, ...], skip: tuple[str, ...]) -> None:
    """Rebuild what is stale or failed from stored bytes, with no download."""
    from edgar_assets.store import Store
    from edgar_assets.store.plugin_tables import drop_table

    with Store() as store:
        for table in drop:
            drop_table(store.catalog, table)
    config = {"parsed_filings": {"retry_failed": True, "everything": everything, "offline": True}}
    print_summary(launch(config=config, skip=skip, fetch=False))
