"""A dataset's ZIP, which is read in place and never unpacked to disk."""

import hashlib
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from edgar_assets.errors import InputError
from edgar_assets.sources.kaggle import SNAPSHOT_MARK

MAX_MAPPED_BYTES = 256 << 20  # of one file, which is held in memory
MAX_UNPACKED_BYTES = 64 << 30
NAMES_SHOWN = 20


@dataclass(frozen=True)
class Package:
    archive: zipfile.ZipFile

    @property
    def members(self) -> list[zipfile.ZipInfo]:
        return sorted((each for each in self.archive.infolist() if not each.is_dir()), key=lambda each: each.filename)

    def contents_hash(self) -> str:
        """Of the files' names and bytes, since zipping the same files again gives another ZIP."""
        if sum(member.file_size for member in self.members) > MAX_UNPACKED_BYTES:
            raise InputError(f"Its files are over the limit of {MAX_UNPACKED_BYTES >> 30} GB.")
        digest = hashlib.sha256()
        for member in self.members:
            with self.archive.open(member) as file:
                digest.update(member.filename.encode() + hashlib.file_digest(file, "sha256").digest())  # type: ignore[arg-type]
        return digest.hexdigest()

    def is_our_snapshot(self) -> bool:
        for member in self._matching("MANIFEST.json"):
            with self.archive.open(member) as file:
                if SNAPSHOT_MARK.encode() in file.read(1024):
                    return True
        return False

    def files(self, pattern: str) -> Iterator[tuple[str, bytes]]:
        """The name and bytes of each file that the pattern matches, with or without its folder."""
        if not (members := self._matching(pattern)):
            names = ", ".join(member.filename for member in self.members[:NAMES_SHOWN])
            raise InputError(f"It has no file {pattern}. It has: {names}.")
        for member in members:
            if member.file_size > MAX_MAPPED_BYTES:
                raise InputError(f"{member.filename} is over the limit of {MAX_MAPPED_BYTES >> 20} MB.")
            with self.archive.open(member) as file:
                yield member.filename, file.read(member.file_size + 1)

    def _matching(self, pattern: str) -> list[zipfile.ZipInfo]:
        def matches(path: PurePosixPath) -> bool:
            return any(fnmatchcase(each.lower(), pattern.lower()) for each in (str(path), path.name))

        members = (each for each in self.members if not each.filename.startswith("__MACOSX/"))
        return [each for each in members if matches(PurePosixPath(each.filename))]


@contextmanager
def open_package(path: Path) -> Iterator[Package]:
    try:
        with zipfile.ZipFile(path) as archive:
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise InputError("Its ZIP is encrypted.")
            yield Package(archive)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(f"It is not a ZIP that can be read: {error}.") from None
