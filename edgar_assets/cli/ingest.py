from pathlib import Path

import click

from edgar_assets.cli.launch import launch, print_summary, skip_option


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--manifest",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CSV file that gives lone documents a cik, accession, form or filed date, by path.",
)
@skip_option
def ingest(paths: tuple[Path, ...], manifest: Path | None, skip: tuple[str, ...]) -> None:
    """Build the dataset from local files or folders, with no request to the SEC.

    Reads submissions (.txt, .nc), correction headers, lone HTML, XML or PDF documents, and companyfacts and
    submissions JSON, also inside .gz, .zst, .zip or .tar.gz. The exit status is 1 if any file could not be read.
    """
    from edgar_assets.pipeline.importing.manifest import Manifest
    from edgar_assets.store import Store

    Manifest(manifest)
    with Store(create=True) as store:
        store.refuse_demo()
    files = {"paths": [str(path.absolute()) for path in paths], "manifest": manifest and str(manifest.absolute())}
    print_summary(launch(config={"imported_files": files}, skip=skip, fetch=False))
