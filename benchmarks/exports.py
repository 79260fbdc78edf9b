"""Time and peak memory of `snapshot`, `backup` and `restore`, on the usual dataset and on ten times as much."""

import filecmp
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.measure import Cost, edgar_assets, megabytes_in
from benchmarks.report import figure, table


def exports(bench: Bench) -> str:
    homes = (bench.usual, bench.large)
    with bench.workspace() as work:
        costs = [_round_trip(home, work / home.name) for home in homes]
        _check_restored(work / homes[0].name)
    rows = (
        [f"`{command}`", *(f"{figure(each[command].seconds)} s, {figure(each[command].peak_mb)} MB" for each in costs)]
        for command in costs[0]
    )
    sizes = (f"{figure(megabytes_in(home / 'tables'))} MB of Parquet" for home in homes)
    return table(["Time and peak memory", *sizes], rows)


def _round_trip(home: Path, work: Path) -> dict[str, Cost]:
    work.mkdir()
    return {
        "snapshot": edgar_assets("snapshot", "--out", work / "snapshot", home=home, watch=True),
        "backup": edgar_assets("backup", "--out", work / "backup.tar.zst", home=home, watch=True),
        "restore": edgar_assets("restore", work / "backup.tar.zst", home=work / "restored", watch=True),
    }


def _check_restored(work: Path) -> None:
    """Equal snapshots mean equal tables, since a snapshot holds every row."""
    edgar_assets("snapshot", "--out", work / "again", home=work / "restored")
    files = sorted(path.name for path in (work / "snapshot").glob("*.parquet"))
    _, different, missing = filecmp.cmpfiles(work / "snapshot", work / "again", files, shallow=False)
    if different or missing:
        raise RuntimeError(f"The restored dataset differs from the original in {', '.join(different + missing)}.")
