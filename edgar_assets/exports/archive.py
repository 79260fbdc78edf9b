"""The container of a backup: a streamed .tar.zst of plain files, which opens with a header that lists hashes."""

import hashlib
import io
import os
import re
import shutil
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

import pyarrow as pa
import zstandard
from pydantic import BaseModel, ValidationError

from edgar_assets.errors import InputError

HEADER = "backup.json"
CATALOG = "catalog.sqlite"
MAX_HEADER_BYTES = 1 << 20
PIECE = 1 << 20

# No part of such a name can lead out of a folder.
_SAFE_NAME = re.compile(r"(\w+/){0,2}\w[\w.]*", re.ASCII)

Holds = Literal["store", "snapshot"]


class Header(BaseModel):
    format: Literal[1] = 1
    holds: Holds
    # The catalog in turn has the hash of each table's file, and a raw object is named by its own.
    sha256: dict[str, str]


class DamagedArchiveError(InputError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"The backup is damaged, or is not one: {cause}. Nothing was changed.")


@dataclass(frozen=True)
class Writer:
    tar: tarfile.TarFile

    def add(self, name: str, file: IO[bytes]) -> str:
        """Returns the hash of what was written."""
        member = tarfile.TarInfo(name)
        member.size = file.seek(0, os.SEEK_END)
        file.seek(0)
        source = _HashingSource(file)
        self.tar.addfile(member, source)
        self.tar.members.clear()  # type: ignore[attr-defined]  # tarfile would remember millions of them
        return source.hash.hexdigest()


@dataclass
class Member:
    name: str
    size: int
    _stream: IO[bytes]

    def save(self, folder: Path) -> str:
        """Write the file below `folder`, and return its hash."""
        if self.size > shutil.disk_usage(folder).free:
            raise InputError(f"There is no room in {folder.parent} for {self.name}. Nothing was changed.")
        path, digest = folder / self.name, hashlib.sha256()
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            for start in range(0, self.size, PIECE):
                piece = _read(self._stream, min(PIECE, self.size - start))
                digest.update(piece)
                file.write(piece)
            file.flush()
            os.fsync(file.fileno())
        return digest.hexdigest()


@contextmanager
def writing(file: IO[bytes], header: Header) -> Iterator[Writer]:
    with (
        zstandard.ZstdCompressor(write_checksum=True).stream_writer(file, closefd=False) as stream,
        # "w" and not "w|", which would copy every piece once more; it needs only `write` and `tell`.
        tarfile.TarFile(fileobj=stream, mode="w", format=tarfile.GNU_FORMAT, copybufsize=PIECE) as tar,
    ):
        writer = Writer(tar)
        writer.add(HEADER, io.BytesIO(header.model_dump_json(indent=2).encode()))
        yield writer


@contextmanager
def reading(file: IO[bytes]) -> Iterator[tuple[Header, Iterator[Member]]]:
    """The header, and the other members. Save each before taking the next."""
    # Unlike zstandard's reader, Arrow's notices a stream that is cut short.
    with pa.CompressedInputStream(file, "zstd") as stream:
        members = _members(stream)
        first = next(members, None)
        if not first or first.name != HEADER or first.size > MAX_HEADER_BYTES:
            raise DamagedArchiveError(f"it does not begin with {HEADER}")
        try:
            header = Header.model_validate_json(_read(stream, first.size))
        except ValidationError:
            raise DamagedArchiveError(f"this version of edgar-assets cannot read its {HEADER}") from None
        yield header, members


def _members(stream: IO[bytes]) -> Iterator[Member]:
    """Only plain files are let through. tarfile's own loop would load an extended header of any size."""
    while any(block := _read(stream, tarfile.BLOCKSIZE)):
        try:
            entry = tarfile.TarInfo.frombuf(block, "utf-8", "replace")
        except tarfile.HeaderError:
            raise DamagedArchiveError("an entry cannot be read") from None
        if entry.type != tarfile.REGTYPE or entry.size < 0 or not _SAFE_NAME.fullmatch(entry.name):
            raise DamagedArchiveError(f"{entry.name!r} does not belong in it")
        yield Member(entry.name, entry.size, stream)
        _read(stream, -entry.size % tarfile.BLOCKSIZE)
    # Reading past tar's padding makes zstd check the sum of the whole stream.
    if len(_read_up_to(stream, PIECE)) == PIECE:
        raise DamagedArchiveError("it goes on after its end")


def _read(stream: IO[bytes], size: int) -> bytes:
    data = _read_up_to(stream, size)
    if len(data) < size:
        raise DamagedArchiveError("it is cut short")
    return data


def _read_up_to(stream: IO[bytes], size: int) -> bytes:
    try:
        return stream.read(size)
    except OSError as error:
        raise DamagedArchiveError(f"it cannot be decompressed ({error})") from None


class _HashingSource:
    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.hash = file, hashlib.sha256()

    def read(self, size: int = -1) -> bytes:
        data = self.file.read(size)
        self.hash.update(data)
        return data
