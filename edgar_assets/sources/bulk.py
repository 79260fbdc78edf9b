"""The SEC's nightly ZIP files of every company's JSON: fetched at most once a UTC day, and read without unpacking."""

import hashlib
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

from edgar_assets.clock import now
from edgar_assets.errors import BadReplyError, InputError, MissingAtSourceError
from edgar_assets.filings.encoding import check_size
from edgar_assets.sources.calendar import eastern
from edgar_assets.sources.sec import Sec
from edgar_assets.store import Store

PATHS = {
    "submissions": "/Archives/edgar/daily-index/bulkdata/submissions.zip",
    "companyfacts": "/Archives/edgar/daily-index/xbrl/companyfacts.zip",
}
COMPANIES_FOR_BULK = 1000  # fewer are quicker to ask for one by one than 1.5 GB is to download


@dataclass(frozen=True)
class BulkArchive:
    archive: zipfile.ZipFile
    sha256: str

    @property
    def fields(self) -> dict[str, Any]:
        """What the extract catalog keeps for a member."""
        return {"parent_sha256": self.sha256, "content_type": "application/json"}

    @cached_property
    def complete_at(self) -> datetime:
        """It has everything filed before this time. Its members' timestamps have no zone, so a day is allowed."""
        built = max((member.date_time[:3] for member in self.archive.infolist()), default=(1980, 1, 1))
        return min(eastern(date(*built), time()), now()) - timedelta(days=1)

    def read(self, name: str) -> bytes:
        try:
            check_size(self.archive.getinfo(name).file_size)
            return self.archive.read(name)
        except KeyError:
            raise MissingAtSourceError(f"{self.archive.filename} has no {name}.") from None
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise BadReplyError(f"{name} in {self.archive.filename} is damaged: {error}.") from error


@contextmanager
def open_bulk(store: Store, sec: Sec, kind: str, local_copy: Path | None = None) -> Iterator[BulkArchive]:
    """Only the newest download is kept: the members that are used become raw objects of their own."""
    path = local_copy or store.home / "bulk" / f"{kind}.zip"
    sha256 = None if local_copy else _download(store, sec, kind, path)
    try:
        archive = zipfile.ZipFile(path)
    except (OSError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} cannot be read as {kind}.zip: {error}.") from None
    with archive:
        yield BulkArchive(archive, sha256 or hash_file(path))


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _download(store: Store, sec: Sec, kind: str, path: Path) -> str:
    name, today = f"bulk:{kind}", now().date().isoformat()
    with store.leases.hold(name):
        record = store.state.get(name)
        if record.get("day") != today:
            path.parent.mkdir(exist_ok=True)
            record = {"day": today, "sha256": sec.download(PATHS[kind], path, _checked_hash).value}
            with store.state.edit(name) as kept:
                kept.update(record)
    if not path.exists():
        raise MissingAtSourceError(f"{kind}.zip has been downloaded today, but is not at {path}.")
    return str(record["sha256"])


def _checked_hash(path: Path) -> str:
    if not zipfile.is_zipfile(path):
        raise BadReplyError("The reply is not a whole ZIP file.")
    return hash_file(path)
