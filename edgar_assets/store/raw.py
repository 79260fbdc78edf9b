"""Raw objects: the exact bytes that a source sent, compressed, and named by their SHA-256."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import zstandard

from edgar_assets.errors import DamageError
from edgar_assets.store.storage import Storage

FOLDER = "raw"


def object_name(sha256: str) -> str:
    return f"{FOLDER}/{sha256[:2]}/{sha256}.zst"


@dataclass(frozen=True)
class RawObjects:
    places: tuple[Storage, ...]  # nearest first; new objects go to the last

    def put(self, body: bytes | Path) -> str:
        """Store bytes, or a file of any size, unless they are there already. Returns their hash."""
        if isinstance(body, bytes):
            sha256 = hashlib.sha256(body).hexdigest()
        else:
            with body.open("rb") as source:
                sha256 = hashlib.file_digest(source, "sha256").hexdigest()
        if not self.places[-1].exists(object_name(sha256)):
            with self.places[-1].create(object_name(sha256)) as file:
                if isinstance(body, bytes):
                    file.write(zstandard.compress(body))
                else:
                    with body.open("rb") as source:
                        zstandard.ZstdCompressor().copy_stream(source, file, size=body.stat().st_size)
        return sha256

    def get(self, sha256: str) -> bytes:
        with self._compressed(sha256) as file:
            body = zstandard.decompress(file.read())
        if hashlib.sha256(body).hexdigest() != sha256:
            raise _damaged(sha256)
        return body

    def copy_to(self, sha256: str, path: Path) -> None:
        """Unpack an object that is too large to hold in memory."""
        with self._compressed(sha256) as file, path.open("w+b") as copy:
            shutil.copyfileobj(zstandard.ZstdDecompressor().stream_reader(file), copy)
            copy.seek(0)
            if hashlib.file_digest(copy, "sha256").hexdigest() != sha256:
                raise _damaged(sha256)

    def is_intact(self, sha256: str) -> bool:
        try:
            with self._compressed(sha256) as file:
                body = zstandard.ZstdDecompressor().stream_reader(file)
                return hashlib.file_digest(body, "sha256").hexdigest() == sha256
        except DamageError:
            return False

    def locations(self, sha256: str) -> list[str]:
        name = object_name(sha256)
        return [place.address(name) for place in self.places if place.exists(name)]

    @contextmanager
    def _compressed(self, sha256: str) -> Iterator[IO[bytes]]:
        for place in self.places:
            try:
                with place.guarded("read"), place.open(object_name(sha256)) as file:
                    yield file
                    return
            except FileNotFoundError:
                continue
            except zstandard.ZstdError:
                raise _damaged(sha256) from None
        raise _damaged(sha256, "missing")


def _damaged(sha256: str, how: str = "damaged") -> DamageError:
    return DamageError(f"Raw object {sha256} is {how}. `edgar-assets status --verify` says how to repair that.")
