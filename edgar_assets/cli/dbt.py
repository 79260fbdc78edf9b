import json
from pathlib import Path

import click

_PROJECT = """\
name: analysis
profile: analysis
flags: {send_anonymous_usage_stats: false}
models:
  +materialized: table
"""
_PROFILE = """\
analysis:
  target: default
  outputs:
    default:
      type: duckdb
      path: analysis.duckdb
      plugins:
        - module: edgar_assets.dbt
"""


@click.group()
def dbt() -> None:
    """Set up a dbt project of your own over the dataset."""


@dbt.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Start a dbt project in FOLDER, or bring the sources of one up to date. Its other files are kept."""
    from edgar_assets.pipeline.numbers.marts.sources import generated_file, read_files
    from edgar_assets.store import Store

    with Store() as store:
        plugins = [str(Path(each).resolve()) if Path(each).is_file() else each for each in store.settings.plugins]
    settings = {"home": str(store.home), "plugins": plugins}
    toml = "".join(f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in settings.items())
    files = {"dbt_project.yml": _PROJECT, "profiles.yml": _PROFILE, "edgar-assets.toml": toml}
    is_new = not (folder / "dbt_project.yml").exists()
    missing = {name: text for name, text in files.items() if is_new and not (folder / name).exists()}
    try:
        for name, text in (missing | generated_file(missing | read_files(folder))).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, "utf-8")
            click.echo(folder / name)
    except OSError as error:
        raise click.ClickException(f"Cannot write a dbt project in {folder}: {error.strerror}.") from None
