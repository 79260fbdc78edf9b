"""Immutable files under one root, which is a local folder or an S3 prefix."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, cast
from uuid import uuid4

from edgar_assets.errors import ConfigurationError, StoreError

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem

_S3_LIBRARIES = ("aiobotocore", "aiohttp", "botocore")


class Storage:
    def __init__(self, address: str | Path) -> None:
        root = str(address).removeprefix("file://")
        self.is_local = "://" not in root
        self.root = str(Path(root).expanduser().resolve()) if self.is_local else root.rstrip("/")

    def __reduce__(self) -> tuple[type["Storage"], tuple[str]]:
        return Storage, (self.root,)

    @cached_property
    def filesystem(self) -> "AbstractFileSystem":
        import fsspec

        try:
            # Other machines write too, so no listing is remembered.
            return fsspec.url_to_fs(self.root, use_listings_cache=False)[0]
        except (ImportError, ValueError):
            raise ConfigurationError(
                "EDGAR_ASSETS_STORAGE_URL must be a folder or, with the `cluster` extra installed, an s3:// address."
            ) from None

    def address(self, name: str) -> str:
        return f"{self.root}/{name}"

    def exists(self, name: str) -> bool:
        # fsspec's own `exists` can answer False to an outage.
        with suppress(FileNotFoundError), self.guarded("read"):
            return bool(self.filesystem.info(self.address(name)))
        return False

    def open(self, name: str) -> IO[bytes]:
        return cast(IO[bytes], self.filesystem.open(self.address(name), "rb"))

    @contextmanager
    def create(self, name: str) -> Iterator[IO[bytes]]:
        """A file that appears whole or not at all."""
        writing = self._create_local(name) if self.is_local else self._create_remote(name)
        with self.guarded("write to"), writing as file:
            yield file

    @contextmanager
    def guarded(self, action: str) -> Iterator[None]:
        """Turns an outage or a full disk into a StoreError, so that it is never blamed on a filing."""
        try:
            yield
        except FileNotFoundError:
            if action == "read":
                raise
            raise StoreError(f"Cannot {action} {self.root}: there is no such bucket or folder.") from None
        except Exception as error:
            if isinstance(error, OSError) or type(error).__module__.startswith(_S3_LIBRARIES):
                raise StoreError(f"Cannot {action} {self.root}: {getattr(error, 'strerror', 0) or error}.") from error
            raise

    def listing(self, folder: str) -> dict[str, datetime]:
        """Each file below a folder, with the time it was written."""
        found = self.filesystem.find(self.address(folder), detail=True)
        prefix = self.root.split("://")[-1] + "/"
        return {
            path.removeprefix(prefix): info.get("LastModified") or datetime.fromtimestamp(info["mtime"]).astimezone()
            for path, info in found.items()
        }

    def remove(self, name: str) -> None:
        if self.exists(name):
            self.filesystem.rm_file(self.address(name))

    @contextmanager
    def _create_local(self, name: str) -> Iterator[IO[bytes]]:
        path = Path(self.address(name))
        partial = path.with_name(f".{uuid4().hex}.partial")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    @contextmanager
    def _create_remote(self, name: str) -> Iterator[IO[bytes]]:
        with self.filesystem.open(self.address(name), "wb", autocommit=False) as file:
            yield file
        file.commit()
