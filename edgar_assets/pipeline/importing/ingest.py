"""Local files into the raw store, as if they had been fetched."""

import hashlib
import re
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from edgar_assets.errors import FilingError, InputError, SourceError
from edgar_assets.filings import check_submission, read_header
from edgar_assets.pipeline.acquisition.inventory import import_submissions
from edgar_assets.pipeline.corpus.identity import HASH_ID_PREFIX, Hints, hash_id
from edgar_assets.pipeline.corpus.intake import (
    KIND,
    SOURCE,
    Arrival,
    note_versions,
    put_version,
    record_arrivals,
    store_filing,
)
from edgar_assets.pipeline.importing.local_files import LocalFile, find_files, is_archive, unpack
from edgar_assets.pipeline.importing.manifest import Entry, Manifest
from edgar_assets.pipeline.numbers.companyfacts import import_companyfacts
from edgar_assets.pipeline.outcome import Outcome
from edgar_assets.pipeline.progress import progress
from edgar_assets.sources.archives import ACCESSION
from edgar_assets.store import Extract, Store, digest_of
from edgar_assets.store.tables.corpus import PARSED, RAW

FILES_PER_COMMIT = 2000

_document_id_lock = threading.Lock()  # two copies of a lone document must see each other
_JSON = re.compile(rb"(?:\xef\xbb\xbf)?\s*[{\[]")


@dataclass(frozen=True)
class _ImportedFile:
    path: Path
    kind: str
    arrivals: Sequence[Arrival] = ()
    version: Extract | None = None  # stored, and not yet in the catalog


def import_files(store: Store, paths: Sequence[Path], manifest_path: Path | None = None) -> Outcome:
    """Counts files by kind, and names a failure by its path."""
    store.refuse_demo()
    if any(path.resolve() == store.home for path in paths):
        raise InputError(f"{store.home} is the data folder itself. Name a folder of filings, or set EDGAR_ASSETS_HOME.")
    manifest = Manifest(manifest_path)
    files = find_files(paths, leave_out=[store.home, *([manifest_path.resolve()] if manifest_path else [])])
    imported, unrecorded, unlisted = Outcome(), [], []
    with progress("Importing files", None if any(map(is_archive, files)) else len(files)) as advance:
        for file in _import_all(store, files, manifest):
            imported.counts[file.kind] += 1
            if manifest_path and file.kind == "documents" and not manifest.entry(file.path):
                unlisted.append(file.path)
            imported.failures |= {str(file.path): each.failure for each in file.arrivals if each.failure}
            unrecorded.append(file)
            if len(unrecorded) == FILES_PER_COMMIT:
                _record(store, unrecorded)
                unrecorded = []
            advance(1)
    _record(store, unrecorded)
    if unlisted:
        imported.notices.append(f"The manifest has no row for {len(unlisted):,} document(s), such as {unlisted[0]}.")
    return imported


def _import_all(store: Store, files: list[Path], manifest: Manifest) -> Iterator[_ImportedFile]:
    """Threads are enough here: hashing and compression release the interpreter."""
    with ThreadPoolExecutor(store.settings.workers) as threads:
        running: deque[Future[_ImportedFile]] = deque()
        for file in (file for path in files for file in unpack(path)):
            running.append(threads.submit(_import, store, file, manifest.entry(file.path) or Entry()))
            if len(running) > 2 * store.settings.workers:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def _import(store: Store, file: LocalFile, entry: Entry) -> _ImportedFile:
    accession, hints = entry.accession, entry.hints
    try:
        body = file.read()
        if not body or body.isspace():
            raise FilingError("The file is empty.")
        if _JSON.match(body) and b'"' in body[:1000]:
            return _ImportedFile(file.path, _import_json(store, file.name, body))
        header = read_header(body)
        if header.dialect == "document":
            with _document_id_lock:
                return _ImportedFile(file.path, "documents", _import_document(store, file.name, body, entry))
        accession = header.accession or accession or hash_id(hashlib.sha256(body).hexdigest())
        hints = Hints(cik=header.company and header.company.cik, form=header.form)
        check_submission(body)
        arrival = Arrival(accession, hints.cik, hints.form, file.name)
        return _ImportedFile(file.path, "submissions", [arrival], put_version(store, accession, body, Hints()))
    except (FilingError, InputError, SourceError) as error:
        named = re.match(ACCESSION, file.name)
        accession = accession or (named[0] if named else _failure_id(file.path))
        return _ImportedFile(file.path, "failed", [Arrival(accession, hints.cik, hints.form, file.name, str(error))])


def _import_json(store: Store, name: str, body: bytes) -> str:
    if b'"accessionNumber"' in body:
        import_submissions(store, name, body)
        return "submissions_json"
    if b'"facts"' in body:
        import_companyfacts(store, body)
        return "companyfacts"
    raise FilingError("It is JSON, but neither a companyfacts nor a submissions file.")


def _import_document(store: Store, name: str, body: bytes, entry: Entry) -> list[Arrival]:
    """The same bytes, given once with an accession and once without, are one filing whichever came first."""
    sha256 = hashlib.sha256(body).hexdigest()
    known_as = {extract.key for extract in store.extracts.holding(SOURCE, KIND, sha256)}
    named = (key for key in sorted(known_as) if not key.startswith(HASH_ID_PREFIX))
    accession = entry.accession or next(named, hash_id(sha256))
    store_filing(store, accession, body, entry.hints)
    arrivals = [Arrival(accession, entry.hints.cik, entry.hints.form, name)]
    if accession != hash_id(sha256) and hash_id(sha256) in known_as:
        store_filing(store, hash_id(sha256), body, Hints(moved_to=accession))
        arrivals.append(Arrival(hash_id(sha256), entry.hints.cik, entry.hints.form, name))
    return arrivals


def _record(store: Store, files: Sequence[_ImportedFile]) -> None:
    note_versions(store, [each.version for each in files if each.version])
    accessions = [unit.key for unit in record_arrivals(store, [one for each in files for one in each.arrivals])]
    now_readable = [_failure_id(each.path) for each in files if each.kind != "failed"]
    # Giving a file again is asking for another try, and a file that now reads is no longer a failure.
    for stage, keys in ((PARSED, accessions), (RAW, now_readable)):
        if failed := list(store.ledger.units(stage, keys, state="failed")):
            store.retire(stage, failed)


def _failure_id(path: Path) -> str:
    return f"file-{digest_of(str(path))}"
