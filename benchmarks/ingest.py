"""`ingest` beside the reader alone, and how evenly companies fall into shards."""

import os
import random
from collections import Counter
from itertools import count
from pathlib import Path
from statistics import median

from benchmarks.bench import Bench, write_submissions
from benchmarks.measure import edgar_assets, megabytes_in
from benchmarks.peers import OURS, one_pass
from benchmarks.report import figure, table
from edgar_assets.settings import Settings
from edgar_assets.store.ledger import shard_of

SLOW_STEP_SECONDS = 2


def throughput(bench: Bench) -> str:
    """The folder's reports, filed again and again by other companies."""
    reports, cores = bench.reports, os.cpu_count() or 1
    reader = one_pass(OURS, "read", (report.path for report in reports))
    total = round(len(reports) * bench.size(2000 / reader.megabytes, quick=1))
    copies = (report.copy(number) for number in count() for report in reports)
    with bench.workspace() as work:
        (files := work / "files").mkdir()
        write_submissions((next(copies) for _ in range(total)), files)
        megabytes = megabytes_in(files)
        cost = edgar_assets("ingest", files, "--skip=embeddings", "--skip=projects", home=work / "data", watch=True)
        steps = _step_seconds(work / "data")
    rate = megabytes / cost.seconds
    rows = [
        ["In all", f"{figure(cost.seconds)} s"],
        *([f"Of that, `{step}`", f"{figure(seconds)} s"] for step, seconds in steps.items()),
        ["Rate", f"{figure(rate)} MB a second"],
        [f"Of the reader's {figure(reader.rate)} MB a second times {cores} cores", f"{rate / reader.rate / cores:.0%}"],
        ["Peak memory of the command; of its largest child", f"{cost.peak_mb:,.0f} MB; {cost.child_peak_mb:,.0f} MB"],
    ]
    return table([f"{total:,} filings, {figure(megabytes)} MB", "Result"], rows)


def _step_seconds(home: Path) -> dict[str, float]:
    from dagster import DagsterInstance

    with DagsterInstance.from_config(str(home / "dagster")) as instance:
        steps = instance.get_run_step_stats(instance.get_run_ids()[0])
    seconds = {step.step_key: step.end_time - step.start_time for step in steps if step.start_time and step.end_time}
    return {step: taken for step, taken in seconds.items() if taken >= SLOW_STEP_SECONDS}


def shards(bench: Bench) -> str:
    universes, rows = bench.size(100, quick=3), []
    default = Settings.model_fields["shards"].default
    for shard_count in (default, 2 * default):
        off = [_imbalance(shard_count, random.Random(seed)) for seed in range(universes)]
        rows.append([shard_count, f"{median(off):.1%}", f"{max(off):.1%}"])
    return table(["Shards", "The farthest from the mean, as a rule", f"In the worst of {universes} universes"], rows)


def _imbalance(shard_count: int, chance: random.Random) -> float:
    """Old, low CIKs file the most, and the largest filer has a hundred times the filings of the smallest."""
    ciks, loads = sorted(chance.sample(range(1750, 2_000_000), 2500)), Counter[int]()
    for rank, cik in enumerate(ciks):
        filings = chance.lognormvariate(5.6 - 1.2 * rank / len(ciks), 0.6)
        loads[shard_of(str(cik), shard_count)] += min(1000, max(10, round(filings)))
    return max(abs(load * shard_count / loads.total() - 1) for load in loads.values())
