"""How time and memory are measured, for a function in this process and for a command in its own."""

import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

BIN = Path(sys.executable).parent
SECONDS_BETWEEN_SAMPLES = 0.05


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    output: str = ""
    peak_mb: float = 0
    child_peak_mb: float = 0  # of the largest process that the command started


def timed(work: Callable[..., object], *arguments: object, **options: object) -> Cost:
    started, cpu_started = time.perf_counter(), time.process_time()
    work(*arguments, **options)
    return Cost(time.perf_counter() - started, time.process_time() - cpu_started)


def run(*command: object, home: Path | None = None, watch: bool = False, statuses: Collection[int] = (0,)) -> Cost:
    """Run a command on the dataset in `home`. `watch` samples its memory, which takes a little of the machine."""
    words, before = [str(word) for word in command], os.times()
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        with subprocess.Popen(words, env=environment(home), stdout=output, stderr=errors) as process:
            peaks: dict[int, float] = {}
            if watch:
                threading.Thread(target=_sample_memory, args=(process, peaks), daemon=True).start()
        seconds, after = time.perf_counter() - started, os.times()
        output.seek(0)
        errors.seek(0)
        if process.returncode not in statuses:
            raise RuntimeError(f"`{' '.join(words)[:300]}` exited with {process.returncode}:\n{errors.read()[-3000:]}")
        cpu_seconds = after.children_user + after.children_system - before.children_user - before.children_system
        children = [peak for pid, peak in peaks.copy().items() if pid != process.pid]
        return Cost(seconds, cpu_seconds, output.read(), peaks.get(process.pid, 0), max(children, default=0))


def edgar_assets(*arguments: object, home: Path, watch: bool = False, statuses: Collection[int] = (0,)) -> Cost:
    return run(BIN / "edgar-assets", *arguments, home=home, watch=watch, statuses=statuses)


def environment(home: Path | None) -> dict[str, str]:
    return os.environ | ({"EDGAR_ASSETS_HOME": str(home)} if home else {})


def percentile(values: Sequence[float], percent: int) -> float:
    ordered = sorted(values)
    return ordered[round((len(ordered) - 1) * percent / 100)]


def megabytes_in(folder: Path, pattern: str = "*") -> float:
    return sum(path.stat().st_size for path in folder.rglob(pattern) if path.is_file()) / 1e6


def _sample_memory(process: subprocess.Popen[bytes], peaks: dict[int, float]) -> None:
    while process.returncode is None:
        with suppress(psutil.Error, OSError):
            for each in [parent := psutil.Process(process.pid), *parent.children(recursive=True)]:
                peaks[each.pid] = max(peaks.get(each.pid, 0), _peak_bytes(each) / 1e6)
        time.sleep(SECONDS_BETWEEN_SAMPLES)


def _peak_bytes(process: psutil.Process) -> int:
    """Linux keeps a high-water mark, so no peak falls between samples. `getrusage` would count the parent's too."""
    if sys.platform != "linux":
        return process.memory_info().rss
    mark = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(mark[1]) * 1024 if mark else 0
