"""The libraries that we compare with, each in an environment of its own, since their pins clash."""

import json
import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import run

OURS = "edgar-assets"
PINS = {
    "doc2dict": ["doc2dict==0.7.3"],
    "edgartools": ["edgartools==6.6.0"],
    "sentence-transformers": ["sentence-transformers==6.3.0", "torch==2.13.0"],
}
TOOLS = Path(__file__).parents[1] / ".tools"
SCRIPT = Path(__file__).with_name("contestants.py")


class Pass(NamedTuple):
    megabytes: float
    cpu_seconds: float
    peak_mb: float

    @property
    def rate(self) -> float:
        return self.megabytes / self.cpu_seconds


def title(name: str) -> str:
    return name if name == OURS else PINS[name][0].replace("==", " ")


def contestant(name: str, job: str, *arguments: object, watch: bool = False) -> tuple[dict[str, float], float]:
    """Do a job of `contestants.py` in a fresh process. Returns what it measured, and its peak megabytes."""
    cost = run(python_for(name), "-P", SCRIPT, job, name, *arguments, watch=watch)
    return json.loads(cost.output.splitlines()[-1]), cost.peak_mb


def one_pass(name: str, job: str, files: Iterable[Path], *, watch: bool = False) -> Pass:
    measured, peak_mb = contestant(name, job, *files, watch=watch)
    return Pass(**measured, peak_mb=peak_mb)


def python_for(name: str) -> Path:
    """A peer is installed from PyPI the first time, or when its pins change."""
    if name == OURS:
        return Path(sys.executable)
    folder, pins = TOOLS / "peers" / name, " ".join(PINS[name])
    python, installed = folder / "bin/python", folder / "pins.txt"
    if not (installed.exists() and installed.read_text() == pins):
        uv = shutil.which("uv") or TOOLS / "uv/bin/uv"
        # uv does not read pip's setting, which is how some machines offer a small build of torch for the CPU.
        wheels = [f"--find-links={each}" for each in os.environ.get("PIP_FIND_LINKS", "").split()]
        run(uv, "venv", "--clear", "--no-project", "--python", sys.executable, folder)
        run(uv, "pip", "install", "--compile-bytecode", "--python", python, *wheels, *PINS[name])
        installed.write_text(pins)
    return python
