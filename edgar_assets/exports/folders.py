"""Local folders in which an export is drafted, so that a failure leaves nothing behind."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from edgar_assets.errors import StoreError


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """A temporary folder on the disk of `parent`. Folders made for it are removed again if they stay empty."""
    made = [folder for folder in (parent, *parent.parents) if not folder.exists()]
    try:
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=parent) as draft:
            yield Path(draft)
    except OSError as error:
        raise StoreError(f"Cannot write to {parent}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            for folder in made:
                folder.rmdir()


def move_files(draft: Path, folder: Path, *, last: str) -> None:
    """`last` names the file whose presence says that the others are there."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in sorted(draft.iterdir(), key=lambda path: path.name == last):
        path.replace(folder / path.name)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
