"""Publishes a snapshot as a version of a Kaggle dataset, unless the manifest that is there says the same."""

import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from edgar_assets.errors import InputError, MissingAtSourceError, SourceError
from edgar_assets.exports import manifest
from edgar_assets.exports.folders import draft_folder
from edgar_assets.exports.manifest import Manifest
from edgar_assets.exports.snapshot import write_snapshot
from edgar_assets.pipeline.progress import progress
from edgar_assets.sources.kaggle import SNAPSHOT_MARK
from edgar_assets.sources.kaggle.allowlist import SLUG
from edgar_assets.sources.kaggle.client import Kaggle, Listing, RetryPolicy
from edgar_assets.sources.kaggle.package import open_package
from edgar_assets.store import Store

MAX_FILES = 50  # past this, Kaggle wants an archive, which it unpacks
LICENCE = "other"  # Kaggle's "specified in the description": the sources' licences differ
DESCRIPTION = (
    f"An {SNAPSHOT_MARK}: SEC filings and what is computed from them, as Parquet tables. data_dictionary.md describes "
    "each column, ATTRIBUTION.md gives the sources and their licences, and MANIFEST.json has each file's hash."
)


@dataclass(frozen=True)
class Publication:
    version: int  # the one that holds this snapshot, or that would
    is_private: bool
    changes: list[str]  # none if Kaggle already has it
    snapshot: Manifest


def publish_snapshot(
    store: Store,
    slug: str,
    *,
    title: str | None = None,
    dry_run: bool = False,
    retries: RetryPolicy | None = None,
    **contents: Any,
) -> Publication:
    """The snapshot of these `contents` is always taken anew, so it holds only the series that are cleared now."""
    title = _checked_title(slug, title)
    with (
        store.leases.hold(f"kaggle:{slug}"),
        Kaggle(store.settings, retries) as kaggle,
        draft_folder(store.home) as draft,
    ):
        listing, published = _published_version(kaggle, slug, draft)
        folder = draft / "snapshot"
        folder.mkdir()
        snapshot = write_snapshot(store, folder, **contents)
        changes = manifest.differences(published, snapshot)
        version = (listing.version if listing else 0) + bool(changes)
        if changes and not dry_run:
            tokens = _upload(kaggle, folder)
            if listing:
                kaggle.add_version(slug, tokens, "\n".join(changes))
            else:
                kaggle.create(slug, tokens, title=title, description=DESCRIPTION, licence=LICENCE)
            if not kaggle.is_ready(slug, version):
                raise SourceError(f"Kaggle took the files, but failed to process version {version} of {slug}.")
    return Publication(version, listing.is_private if listing else True, changes, snapshot)


def _checked_title(slug: str, title: str | None) -> str:
    if not re.fullmatch(SLUG, slug):
        raise InputError(f"{slug!r} is not the name of a Kaggle dataset. Write it as owner/name.")
    name = slug.partition("/")[2]
    for what, text in (("name", name), ("title", title or name)):
        if not 6 <= len(text) <= 50:
            raise InputError(f"Kaggle wants a {what} of 6 to 50 characters, and {text!r} has {len(text)}.")
    return title or name


def _published_version(kaggle: Kaggle, slug: str, folder: Path) -> tuple[Listing | None, Manifest | None]:
    """Kaggle is asked, and no record kept here, so that any machine and any restored store gets the same answer."""
    try:
        listing = kaggle.listing(slug)
    except MissingAtSourceError:
        return None, None
    is_ready = kaggle.is_ready(slug, listing.version)
    listing = kaggle.listing(slug)  # a version that was being processed has appeared by now
    published = _manifest_of(kaggle, slug, listing.version, folder / "published")
    if not published and SNAPSHOT_MARK not in listing.description:
        raise InputError(f"{slug} is some other dataset, and a new version would replace its files. Name a new one.")
    return listing, published if is_ready else None


def _manifest_of(kaggle: Kaggle, slug: str, version: int, path: Path) -> Manifest | None:
    try:
        kaggle.download(slug, version, path, manifest.FILE_NAME)
    except MissingAtSourceError:
        return None
    if not zipfile.is_zipfile(path):
        return manifest.read_manifest(path.read_bytes())
    with open_package(path) as package:  # Kaggle may zip even one file
        return manifest.read_manifest(dict(package.files(manifest.FILE_NAME)).popitem()[1])


def _upload(kaggle: Kaggle, folder: Path) -> list[str]:
    if len(list(folder.iterdir())) > MAX_FILES:
        tables = sorted([*folder.glob("*.parquet"), *folder.glob("*.csv")])
        with zipfile.ZipFile(folder / "tables.zip", "w") as archive:
            for path in tables:
                archive.write(path, path.name, zipfile.ZIP_DEFLATED if path.suffix == ".csv" else zipfile.ZIP_STORED)
                path.unlink()
    paths, tokens = sorted(folder.iterdir()), []
    with progress("Uploading", len(paths)) as advance:
        for path in paths:
            tokens.append(kaggle.upload(path))
            advance(1)
    return tokens
