"""EDGAR's Archives: where a filing's complete submission is, and how to get it in one request."""

import re
from functools import partial

from edgar_assets.errors import BadReplyError, FilingError, MissingAtSourceError
from edgar_assets.filings import check_submission, read_header
from edgar_assets.sources.sec import Reply, Sec
from edgar_assets.store.extracts import Extract

ACCESSION = r"[0-9]{10}-[0-9]{2}-[0-9]{6}"


def submission_path(cik: int, accession: str) -> str:
    return f"{_folder(cik, accession)}/{accession}.txt"


def get_submission(
    sec: Sec, cik: int, accession: str, held: Extract | None = None, *, live: bool = False
) -> Reply[None] | None:
    """None if `held` is current. The index page is asked only when the file is not at its usual address."""
    path, check = submission_path(cik, accession), partial(_check, accession)
    try:
        return sec.get_if_changed(path, check, held, live=live)
    except MissingAtSourceError as missing:
        try:
            page = sec.get(f"{_folder(cik, accession)}/{accession}-index.htm", bytes, live=live).body
        except MissingAtSourceError:
            raise missing from None
        link = re.search(rf"/Archives/edgar/data/\d+/(?:\d+/)?{accession}\.txt".encode(), page)
        if not link or link[0].decode() == path:
            raise
    return sec.get_if_changed(link[0].decode(), check, held, live=live)


def _folder(cik: int, accession: str) -> str:
    return f"/Archives/edgar/data/{cik}/{accession.replace('-', '')}"


def _check(accession: str, body: bytes) -> None:
    try:
        check_submission(body)
    except FilingError as error:
        raise BadReplyError(f"The SEC's reply is not a whole filing. {error}") from error
    if (found := read_header(body).accession) != accession:
        raise BadReplyError(f"The SEC's reply is another filing, {found}.")
