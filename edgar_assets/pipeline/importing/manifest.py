"""The manifest of `ingest`: a CSV file that says, by path, what lone documents do not say of themselves."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from edgar_assets.errors import InputError
from edgar_assets.pipeline.corpus.identity import Hints
from edgar_assets.sources.tickers import as_cik
from edgar_assets.user_csv import Row, Sheet, read_sheet

_COLUMNS = {
    "path": ["file", "filename"],
    "cik": [],
    "accession": ["accession number"],
    "form": ["form type"],
    "filed": ["filing date", "date filed"],
}


@dataclass(frozen=True)
class Entry:
    accession: str | None = None
    hints: Hints = field(default_factory=Hints)


class Manifest:
    def __init__(self, path: Path | None) -> None:
        self._by_name: dict[str, dict[tuple[str, ...], Entry]] = defaultdict(dict)
        if path is None:
            return
        sheet = read_sheet(path, _COLUMNS, required=["path"])
        if len(sheet.columns) == 1:
            raise InputError(f"{sheet.name} has a path column but none of cik, accession, form and filed.")
        for row, filed in zip(sheet.rows, sheet.dates("filed"), strict=True):
            if parts := _path_parts(row["path"]):
                form = row.given("form")
                hints = Hints(cik=_cik(sheet, row), form=form and form.upper(), filing_date=filed)
                entry = Entry(_accession(sheet, row), hints)
                if self._by_name[parts[-1]].setdefault(parts, entry) != entry:
                    raise sheet.error(row, f"{row['path']} is listed twice, with different details.")

    def entry(self, file: Path) -> Entry | None:
        """The row whose path is the longest ending of the file's, so that paths may be relative to any folder."""
        parts = _path_parts(str(file))
        rows = self._by_name.get(parts[-1], {})
        return next((rows[parts[start:]] for start in range(len(parts)) if parts[start:] in rows), None)


def _path_parts(path: str) -> tuple[str, ...]:
    plain = re.sub(r"\.(gz|zst)$", "", path.lower().replace("\\", "/"))
    return tuple(part for part in PurePosixPath(plain).parts if part != "..")


def _cik(sheet: Sheet, row: Row) -> int | None:
    if not row.given("cik"):
        return None
    if (cik := as_cik(row["cik"])) is None:
        raise sheet.error(row, f"cik {row['cik']!r} is not a whole number of up to ten digits.")
    return cik


def _accession(sheet: Sheet, row: Row) -> str | None:
    if not row.given("accession"):
        return None
    if not (found := re.fullmatch(r"(\d{10})\D?(\d\d)\D?(\d{6})", row["accession"])):
        raise sheet.error(row, f"accession {row['accession']!r} is not written like 0000320193-24-000123.")
    return "-".join(found.groups())
