import click

from edgar_assets.cli.launch import conclude, launch, skip_option


@click.command()
@click.option("--all", "everything", is_flag=True, help="Read every filing again, as after adding stylesheets.")
@skip_option
def reprocess(everything: bool, skip: tuple[str, ...]) -> None:
    """Rebuild what is stale or failed from stored bytes, with no download."""
    from edgar_assets.store import Store

    with Store():
        config = {"parsed_filings": {"retry_failed": True, "everything": everything}}
    if "projects" not in skip:
        config["project_mentions"] = {"offline": True}
    conclude(launch(config=config, skip=skip, fetch=False))
