"""The files that a user points at: folders and archives opened, compression undone."""

import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

import zstandard

from edgar_assets.errors import FilingError, InputError
from edgar_assets.filings import decompress
from edgar_assets.filings.encoding import check_size

_TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.zst")
_UNREADABLE = (OSError, EOFError, RuntimeError, tarfile.TarError, zipfile.BadZipFile, zlib.error, zstandard.ZstdError)


@dataclass(frozen=True)
class LocalFile:
    path: Path  # for a member of an archive, the archive's path followed by the member's name
    member: bytes | Exception | None = None  # what an archive gave for it; None for a file on disk

    @property
    def name(self) -> str:
        """The file name, with any bytes that are not text replaced."""
        return os.fsencode(self.path.name).decode(errors="replace")

    def read(self) -> bytes:
        try:
            if isinstance(self.member, Exception):
                raise self.member
            if self.member is not None:
                return decompress(self.member)
            check_size(self.path.stat().st_size)
            return decompress(self.path.read_bytes())
        except _UNREADABLE as error:
            raise FilingError(f"The file cannot be read: {getattr(error, 'strerror', None) or error}.") from error


def find_files(paths: Sequence[Path], *, leave_out: Sequence[Path] = ()) -> list[Path]:
    """The named files, and those below the named folders that are not hidden."""
    found: list[Path] = []
    seen = set(leave_out)

    def keep_unreadable(error: OSError) -> None:
        found.append(Path(error.filename))  # reading it as a file will report it

    for path in paths:
        if not path.exists():
            raise InputError(f"There is no file or folder at {path}.")
        if not path.is_dir():
            found.append(path)
            continue
        for folder, folders, names in os.walk(path, onerror=keep_unreadable, followlinks=True):
            for entries in (folders, names):
                places = {Path(folder, name).resolve(): name for name in sorted(entries) if not _is_hidden(name)}
                entries[:] = [name for place, name in places.items() if place not in seen]
                seen.update(places)
            found.extend(Path(folder, name) for name in names)
    if not found:
        raise InputError(f"There are no files in {', '.join(map(str, paths))}.")
    return list(dict.fromkeys(found))


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith((".zip", *_TAR_SUFFIXES))


def unpack(path: Path) -> Iterator[LocalFile]:
    """The file itself or, for an archive, each member in turn. Nothing is written to disk."""
    if not is_archive(path):
        yield LocalFile(path)
        return
    try:
        for name, size, member in _zip_members(path) if path.suffix.lower() == ".zip" else _tar_members(path):
            if not any(map(_is_hidden, PurePosixPath(name).parts)):
                yield _read_now(Path(f"{path}/{name}"), size, member)
    except _UNREADABLE as error:
        yield LocalFile(path, error)


def _zip_members(path: Path) -> Iterator[tuple[str, int, Callable[[], IO[bytes] | None]]]:
    with zipfile.ZipFile(path) as archive:
        members = (member for member in archive.infolist() if not member.is_dir())
        yield from ((member.filename, member.file_size, partial(archive.open, member)) for member in members)


def _tar_members(path: Path) -> Iterator[tuple[str, int, Callable[[], IO[bytes] | None]]]:
    opener = zstandard.open if path.suffix.lower() == ".zst" else open
    with opener(path, "rb") as stream, tarfile.open(fileobj=stream, mode="r|*") as archive:
        members = (member for member in archive if member.isfile())
        yield from ((member.name, member.size, partial(archive.extractfile, member)) for member in members)


def _read_now(path: Path, size: int, member: Callable[[], IO[bytes] | None]) -> LocalFile:
    """An archive is read in order, so a member cannot wait for its turn in a thread."""
    try:
        check_size(size)
        stream = member()
        return LocalFile(path, stream.read() if stream else b"")
    except (FilingError, *_UNREADABLE) as error:
        return LocalFile(path, error)


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "Thumbs.db", "desktop.ini")
