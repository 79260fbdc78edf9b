import os
import sys
from pathlib import Path

import click

from edgar_assets.cli.serve import listen


@click.command()
@click.option("--port", default=3000, show_default=True, type=click.IntRange(1, 65535))
def ui(port: int) -> None:
    """Start the Dagster UI and its daemon, on this machine only."""
    from edgar_assets.cli.launch.instance import prepare_instance
    from edgar_assets.store import Store

    listen("127.0.0.1", port).close()  # on a busy port Dagster would go on running without its web server
    with Store(create=True) as store:
        prepare_instance()
    click.echo(f"Dagster for {store.home} will be at http://127.0.0.1:{port}", err=True)
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    os.environ.setdefault("PYTHONWARNINGS", "ignore:Function `dev_command` is superseded")
    arguments = ["dev", "--module-name", "edgar_assets.defs", "--host", "127.0.0.1", "--port", str(port)]
    os.execv(sys.executable, [sys.executable, "-m", "dagster", *arguments, "--log-level", "warning"])
