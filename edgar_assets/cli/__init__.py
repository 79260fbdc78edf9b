"""The `edgar-assets` command. Each subcommand is the function of its name in the module of its name."""

import gc
from importlib import import_module
from typing import Any, cast

import click

from edgar_assets.errors import QUERY_INTERRUPTED, ConfigurationError, EdgarAssetsError, InputError

SECTIONS = {
    "Build": ["demo", "run", "ingest", "plan", "reprocess", "live"],
    "Read": ["sql", "search", "show", "projects", "claims", "convert", "status", "coverage", "dbt"],
    "Browse": ["serve", "site", "ui"],
    "Export": ["snapshot", "backup", "restore", "kaggle"],
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in SECTIONS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return cast(click.Command, getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            with formatter.section(title):
                formatter.write_dl([(f"{n:9}", c.get_short_help_str(100)) for n, c in commands.items() if c])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except (Exception, KeyboardInterrupt) as error:
            if isinstance(error, KeyboardInterrupt) or str(error) == QUERY_INTERRUPTED:
                click.echo("\nStopped; what was finished is kept.", err=True)
                raise SystemExit(130) from None
            if cause := _full_disk(error) or (isinstance(error, EdgarAssetsError) and str(error)):
                raise click.ClickException(cause) from error
            raise


def _full_disk(error: Exception) -> str | None:
    """Any library can be the one that meets it, and each has its own words."""
    import traceback

    from edgar_assets.disk import full_disk, says_disk_is_full
    from edgar_assets.settings import load_settings

    if isinstance(error, ConfigurationError | InputError):
        return None
    text = "".join(traceback.format_exception(error))
    is_unexplained = says_disk_is_full(text) and (not isinstance(error, EdgarAssetsError) or "\n" in str(error))
    unnamed = "A disk that this command writes to is full." if is_unexplained else None
    return full_disk(text, load_settings().home) or unnamed


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="edgar-assets")
def main() -> None:
    """SEC EDGAR as one local, queryable dataset. To see it work, try `edgar-assets demo`."""
    gc.set_threshold(100_000)  # by default, a tenth of starting up goes on collecting what imports have just made
