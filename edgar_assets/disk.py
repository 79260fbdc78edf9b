"""Telling a full disk from the many ways in which libraries report one."""

import re
import shutil
import tempfile
from pathlib import Path

NEARLY_NOTHING = 16 << 20

_SAYS_FULL = re.compile("No space left|disk is full|Disk quota exceeded")
_MAY_MEAN_FULL = re.compile("disk I/O error|unable to open database file")  # SQLite, when it cannot make its log


def full_disk(error_text: str, *folders: Path) -> str | None:
    """A sentence that names the disk, if the error means a full one: that of a folder, or of temporary files."""
    if not says_disk_is_full(error_text) and not _MAY_MEAN_FULL.search(error_text):
        return None
    present = (each for each in (*folders, Path(tempfile.gettempdir())) if each.exists())
    full = next((each for each in present if shutil.disk_usage(each).free < NEARLY_NOTHING), None)
    return f"The disk that holds {full} is full; free some space and run the command again." if full else None


def says_disk_is_full(error_text: str) -> bool:
    return bool(_SAYS_FULL.search(error_text))
