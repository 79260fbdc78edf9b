"""Runs the benchmarks on the filings in FOLDER, and prints each result as the table in docs/benchmarks.md.

NAMES chooses some, by whole name or by group: `reading.speed`, `search`. The exit status is 1 if any fails.
"""

import os
import tempfile
import time
import traceback
from contextlib import ExitStack, chdir
from pathlib import Path
from pkgutil import resolve_name

import click

from benchmarks.bench import Bench
from benchmarks.report import LeftOutError, pasted
from edgar_assets.settings import PREFIX

# Each is imported when its turn comes, so one that cannot be imported stops no other.
BENCHMARKS = {
    "features.interfaces": "interfaces:interfaces",
    "features.demo": "interfaces:demo",
    "reading.speed": "reading:speed",
    "reading.splitting": "reading:splitting",
    "reading.huge": "reading:huge",
    "reading.robustness": "reading:robustness",
    "reading.markdown": "fidelity:markdown",
    "reading.items": "fidelity:items",
    "ingest.throughput": "ingest:throughput",
    "ingest.full_store": "full_store:full_store",
    "ingest.shards": "ingest:shards",
    "numbers.accuracy": "numbers:accuracy",
    "numbers.cross_sections": "numbers:cross_sections",
    "acquisition.backfill": "acquisition:backfill",
    "acquisition.refresh": "acquisition:refresh",
    "acquisition.live": "acquisition:live",
    "acquisition.live_numbers": "acquisition:live_numbers",
    "embedding.speed": "embedding:speed",
    "embedding.reuse": "embedding:reuse",
    "search.ranking": "search:ranking",
    "search.indexing": "search:indexing",
    "search.queries": "search:queries",
    "search.corrections": "search:corrections",
    "projects.accuracy": "project_accuracy:accuracy",
    "projects.tokens": "projects:tokens",
    "projects.resolution": "projects:resolution",
    "web.api": "api:api",
    "web.site": "site:site",
    "exports": "exports:exports",
}
PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
NOWHERE = "http://127.0.0.1:9"

EXISTING_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)
ANY_FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)


@click.command(help=__doc__, epilog=f"The names: {', '.join(BENCHMARKS)}.")
@click.argument("folder", type=EXISTING_FOLDER)
@click.argument("names", nargs=-1)
@click.option("--skip", multiple=True, metavar="NAME", help="Leave this out. May be repeated.")
@click.option("--quick", is_flag=True, help="Check that everything runs, at sizes too small for figures.")
@click.option("--scratch", type=ANY_FOLDER, help="Keep the datasets here, and use those that are here already.")
@click.option("--manifest", type=EXISTING_FILE, help="As for `ingest`. By default FOLDER/MANIFEST.csv, if it exists.")
@click.option("--peers/--no-peers", default=True, help="Whether to install and run the libraries that we compare with.")
@click.option("--cpu-time", is_flag=True, help="Time the features by CPU, as on a machine that is busy.")
@click.option("--write", is_flag=True, help="Also put each table in its place in docs/benchmarks.md.")
def main(
    folder: Path,
    names: tuple[str, ...],
    skip: tuple[str, ...],
    quick: bool,
    scratch: Path | None,
    manifest: Path | None,
    peers: bool,
    cpu_time: bool,
    write: bool,
) -> None:
    if quick and write:
        raise click.UsageError("A quick run gives no figures to write.")
    chosen = [name for name in named(names) or BENCHMARKS if name not in named(skip)]
    if not manifest and (folder / "MANIFEST.csv").exists():
        manifest = folder / "MANIFEST.csv"
    isolate()
    with ExitStack() as stack:
        scratch = scratch or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="edgar-assets-bench-")))
        (scratch := scratch / ("quick" if quick else "full")).mkdir(parents=True, exist_ok=True)
        stack.enter_context(chdir(scratch))  # away from any edgar-assets.toml
        bench = Bench(folder, scratch, manifest, is_quick=quick, has_peers=peers, by_cpu_time=cpu_time)
        failed = [name for name in chosen if not attempt(name, bench, write)]
    if failed:
        raise click.ClickException(f"These failed: {' '.join(failed)}")


def named(names: tuple[str, ...]) -> list[str]:
    known = {*BENCHMARKS, *(name.partition(".")[0] for name in BENCHMARKS)}
    if unknown := [name for name in names if name not in known]:
        raise click.UsageError(f"There is no benchmark {unknown[0]}. Choose from {', '.join(sorted(known))}.")
    return [name for name in BENCHMARKS if name in names or name.partition(".")[0] in names]


def isolate() -> None:
    """Whatever the user has set, no benchmark sees their dataset or keys, and every service is on loopback."""
    for name in list(os.environ):
        if name.startswith((PREFIX, "OPENAI_", "FRED_", "KAGGLE_", "DAGSTER_")) and name != f"{PREFIX}EMBEDDING_MODEL":
            del os.environ[name]
    for service in ("SEC", "SEC_DATA", "ISHARES", "FRED", "KAGGLE"):
        os.environ[f"{PREFIX}{service}_URL"] = NOWHERE
    os.environ |= {"OPENAI_BASE_URL": NOWHERE, "AWS_ENDPOINT_URL": NOWHERE, "HF_HUB_DISABLE_TELEMETRY": "1"}


def attempt(name: str, bench: Bench, write: bool) -> bool:
    click.echo(f"\n<!-- {name} -->")
    started = time.perf_counter()
    try:
        result = resolve_name(f"benchmarks.{BENCHMARKS[name]}")(bench)
    except LeftOutError as reason:
        click.echo(f"Left out: {reason}.")
        return True
    except Exception:  # noqa: BLE001  # one failure must not stop the rest
        click.echo(f"Failed.\n{traceback.format_exc()}")
        return False
    click.echo(result)
    click.echo(f"({time.perf_counter() - started:.0f} s)", err=True)
    if write:
        PAGE.write_text(pasted(PAGE.read_text(), name, result))
    return True


if __name__ == "__main__":
    main()
