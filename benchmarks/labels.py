"""Labels that a folder may come with, in `labels/NAME.jsonl`. Each line has the `path` of a filing in the folder."""

import json
import re
from collections import defaultdict
from html import unescape
from pathlib import Path
from typing import Any

from benchmarks.bench import Bench
from benchmarks.report import LeftOutError

Label = dict[str, Any]


def labels_by_file(bench: Bench, name: str) -> dict[Path, list[Label]]:
    path = bench.folder / "labels" / f"{name}.jsonl"
    if not path.exists():
        raise LeftOutError(f"it needs labelled {name}, and the folder has no labels/{path.name}")
    by_file = defaultdict(list)
    for label in map(json.loads, path.read_text().splitlines()):
        by_file[bench.folder / label["path"]].append(label)
    return dict(bench.some(list(by_file.items()), "label"))


def letters(text: str) -> str:
    """Words are located by their letters and digits alone, which no way of writing markdown changes."""
    return re.sub(r"[^a-z0-9]+", "", unescape(text).lower())
