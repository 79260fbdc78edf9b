"""MANIFEST.json: what a snapshot holds. It has no time of writing, so the same data gives the same manifest."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

FILE_NAME = "MANIFEST.json"
FOLDER = "snapshots"


class File(BaseModel):
    sha256: str
    bytes: int
    rows: int | None = None  # of a table


class Manifest(BaseModel):
    format: Literal["edgar-assets snapshot 1"]
    id: str = Field(pattern="^[0-9a-f]{64}$")
    as_of: AwareDatetime | None
    code: dict[str, str]  # the versions of the packages that wrote the files
    processors: dict[str, list[str]]  # by stage, the versions that made its rows
    stale: dict[str, int] = {}  # by stage, the filings or companies whose rows are older than their inputs
    files: dict[str, File]

    @property
    def bytes(self) -> int:
        return sum(file.bytes for file in self.files.values())

    @property
    def contents(self) -> str:
        rows = [file.rows or 0 for name, file in self.files.items() if name.endswith(".parquet")]
        return f"{sum(rows):,} rows in {len(rows)} table{'s' * (len(rows) != 1)}"

    def folder_in(self, home: Path) -> Path:
        return home / FOLDER / self.id[:12]


def id_of(files: Mapping[str, File]) -> str:
    """The hash of what `sha256sum` prints for the files, in the order of their names."""
    return hashlib.sha256("".join(f"{files[name].sha256}  {name}\n" for name in sorted(files)).encode()).hexdigest()


def read_manifest(body: bytes) -> Manifest | None:
    """None if it is not one of ours."""
    try:
        return Manifest.model_validate_json(body)
    except ValidationError:
        return None


def differences(old: Manifest | None, new: Manifest) -> list[str]:
    """A line for each thing that changed; none if nothing did."""
    if old is None:
        return [f"First version: {new.contents}"]
    lines = [f"as of: {old.as_of or 'latest'} → {new.as_of or 'latest'}"] if old.as_of != new.as_of else []
    for name in sorted(old.files | new.files):
        before, after = old.files.get(name), new.files.get(name)
        if before != after:
            lines.append(f"{name}: {_change(before, after)}")
    was, now = _versions(old), _versions(new)
    changed = (name for name in sorted(was | now) if was.get(name) != now.get(name))
    return lines + [f"{name} version: {was.get(name, 'none')} → {now.get(name, 'none')}" for name in changed]


def _change(before: File | None, after: File | None) -> str:
    if not after:
        return "removed"
    if not before:
        return "added" if after.rows is None else f"added, {after.rows:,} rows"
    if before.rows is None or after.rows is None or before.rows == after.rows:
        return "changed"
    return f"{before.rows:,} → {after.rows:,} rows"


def _versions(manifest: Manifest) -> dict[str, str]:
    return manifest.code | {stage: ", ".join(versions) for stage, versions in manifest.processors.items()}
