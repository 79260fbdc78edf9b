"""Time and peak memory of `snapshot`, `backup` and `restore`, on a store and on one that is ten times as large.

    python benchmarks/exports.py STORE [--times 10] [--check]

STORE is a data folder, such as the corpus after `ingest`; it is only read. The larger store repeats its filings under
new accessions. `--check` also compares the restored tables, searches them, and takes a second snapshot there.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

COMMAND = Path(sys.executable).with_name("edgar-assets")
FILINGS_A_BATCH = 100
RENAMED = {"accession", "document_id", "mention_id"}


def enlarge(home, times):
    import polars as pl

    from edgar_assets.settings import Settings
    from edgar_assets.store import Store
    from edgar_assets.store.catalog import in_slices
    from edgar_assets.store.tables import STAGES, tables_of

    with Store(Settings(home=home)) as store:
        for stage in (stage for stage in STAGES.values() if stage.per_filing):
            done = [unit for unit in store.ledger.units(stage).values() if unit.state == "done"]
            for units in in_slices(done, FILINGS_A_BATCH):
                keys = [unit.key for unit in units]
                frames = {table: store.query(f"from {table.name}", accessions=keys) for table in tables_of(stage)}
                for prefix in (f"{copy}-" for copy in range(1, times)):
                    rows = {
                        table: frame.with_columns(
                            (prefix + pl.col(name)).alias(name) for name in RENAMED.intersection(frame.columns)
                        )
                        for table, frame in frames.items()
                    }
                    store.commit(stage, [replace(unit, key=prefix + unit.key) for unit in units], rows)


def run(home, *arguments):
    """Seconds, CPU seconds and peak megabytes. A child starts with its parent's peak, so this process stays small."""
    started = time.perf_counter()
    environment = os.environ | {"EDGAR_ASSETS_HOME": str(home)}
    process = subprocess.Popen([COMMAND, *map(str, arguments)], env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed")
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure(home, work, label):
    megabytes = sum(path.stat().st_size for path in (home / "tables").rglob("*.parquet")) / 1e6
    print(f"{label}: {megabytes:,.0f} MB of Parquet")
    steps = [
        (home, "snapshot", "--out", work / "snapshot"),
        (home, "backup", "--out", work / "backup.tar.zst"),
        (work / "restored", "restore", work / "backup.tar.zst"),
    ]
    for step in steps:
        print("  {:9} {:6.1f} s {:6.1f} s of CPU {:6.0f} MB at peak".format(step[1], *run(*step)), flush=True)


def check(work):
    """Equal snapshots mean equal tables, since a snapshot holds every row."""
    run(work / "restored", "snapshot", "--out", work / "again")
    ids = {json.loads((work / name / "MANIFEST.json").read_bytes())["id"] for name in ("snapshot", "again")}
    environment = os.environ | {"EDGAR_ASSETS_HOME": str(work / "restored")}
    hits = subprocess.check_output([COMMAND, "search", "supply chain", "--format", "json"], env=environment)
    print(f"  the restored store's snapshot is {'equal' if len(ids) == 1 else 'DIFFERENT'}")
    print(f"  a search there gives {len(json.loads(hits))} hits")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("store", type=Path)
    parser.add_argument("--times", type=int, default=10)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--enlarge", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.enlarge:
        return enlarge(arguments.store, arguments.times)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        home = work / "store"
        shutil.copytree(arguments.store, home, symlinks=True, ignore=shutil.ignore_patterns("raw", "search"))
        measure(home, work / "small", "The store")
        if arguments.check:
            check(work / "small")
        subprocess.check_call([sys.executable, __file__, home, "--enlarge", "--times", str(arguments.times)])
        measure(home, work / "large", f"{arguments.times} times its filings")
    return None


if __name__ == "__main__":
    main()
