"""Pulls the allowlist's datasets into the extract catalog, and maps what is stored to claims and series.

Each version is an extract with the key owner/slug@n. One whose files equal the version before points at the same bytes.
"""

import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from edgar_assets.clock import now
from edgar_assets.errors import ConfigurationError, InputError, SourceError, StoreError
from edgar_assets.pipeline.batch import Batch
from edgar_assets.pipeline.builder import Builder
from edgar_assets.pipeline.outcome import Outcome
from edgar_assets.pipeline.progress import progress
from edgar_assets.sources.kaggle import SNAPSHOT_MARK, version_url
from edgar_assets.sources.kaggle.allowlist import Dataset, allowlist
from edgar_assets.sources.kaggle.licences import OPEN_LICENCES, open_licence
from edgar_assets.sources.kaggle.mapping import SeriesCollector, claims_in
from edgar_assets.sources.kaggle.package import Package, open_package
from edgar_assets.store import Extract, Store, Unit, digest_of
from edgar_assets.store.batches import Rows
from edgar_assets.store.tables.enrichment.claims import DATASET_CLAIMS
from edgar_assets.store.tables.enrichment.datasets import DATASET_RELEASES, MAPPED
from edgar_assets.store.tables.enrichment.series import DATASET_OBSERVATIONS, DATASET_SERIES

if TYPE_CHECKING:
    from edgar_assets.sources.kaggle.client import Kaggle, RetryPolicy

SOURCE, KIND = "kaggle", "dataset"

_OUR_OWN = "It is a snapshot made by edgar-assets, and so no evidence from outside."


def pull_datasets(store: Store, only: Collection[str] = (), retries: "RetryPolicy | None" = None) -> Outcome:
    """Download each dataset whose version is new. Without an allowlist, and in the demo, there is nothing to do."""
    outcome, listed = Outcome(), {dataset.slug: dataset for dataset in allowlist(store.settings) or ()}
    if unlisted := [slug for slug in only if slug.lower() not in listed]:
        raise InputError(f"{', '.join(unlisted)} is not on the allowlist, so it is not pulled.")
    chosen = [listed[slug.lower()] for slug in only] or list(listed.values())
    if not chosen or store.is_demo:
        return outcome
    from edgar_assets.sources.kaggle.client import Kaggle

    with (
        store.leases.hold(SOURCE),
        Kaggle(store.settings, retries) as kaggle,
        progress("Kaggle datasets", len(chosen)) as advance,
    ):
        stored = stored_versions(store)
        for dataset in chosen:
            try:
                outcome.counts[_pull(store, kaggle, dataset, stored[dataset.slug])] += 1
            except (ConfigurationError, InputError, SourceError) as error:
                outcome.fail(dataset.slug, error)
            advance(1)
    return outcome


class DatasetBuilder(Builder):
    """One row per stored release, with its claims and observations. The `claims` view ranks them against EDGAR."""

    stage = MAPPED
    version = 1
    batch_size = 1
    activity = "Mapping datasets"
    sharded = False
    after = ("raw_kaggle",)

    def pending(self) -> list[Unit]:
        self._datasets = allowlist(self.settings)
        self._releases: dict[str, tuple[Dataset, Extract, bool]] = {}  # with whether it is the dataset's latest
        stored, digests = stored_versions(self.store), {}
        for dataset in self._datasets or ():
            releases = [next(same) for _, same in groupby(stored[dataset.slug], lambda each: each.details["contents"])]
            for release in releases:
                self._releases[release.key] = dataset, release, release is releases[-1]
                digests[release.key] = digest_of(release.sha256, dataset.model_dump_json(exclude={"notes"}))
        return self.store.ledger.changed(MAPPED, self.code_version(), digests)

    def build(self, batch: Batch) -> Rows:
        dataset, release, is_latest = self._releases[batch.keys[0]]
        try:
            with tempfile.TemporaryDirectory(prefix=".mapping-", dir=self.store.home) as folder:
                self.store.raw.copy_to(release.sha256, path := Path(folder, "dataset.zip"))
                with open_package(path) as package:
                    return _rows(package, dataset, release)
        except (InputError, StoreError) as error:
            if is_latest:
                batch.fail(release.key, error)
            else:  # a mapping describes today's files, so an older release that it does not fit keeps its rows
                batch.skip(release.key)
            return {}

    def finish(self) -> None:
        """Withdraw the datasets that have left the allowlist."""
        if self._datasets is not None:
            listed, basis = {dataset.slug for dataset in self._datasets}, self.store.ledger.seq()
            held = (key for key, unit in self.store.ledger.units(MAPPED).items() if unit.state != "withdrawn")
            if unlisted := [Unit(key, basis=basis, state="withdrawn") for key in held if _slug_in(key) not in listed]:
                self.outcome.counts["withdrawn"] += self.store.commit(MAPPED, unlisted, {})


def stored_versions(store: Store) -> defaultdict[str, list[Extract]]:
    """By slug, oldest first."""
    found = defaultdict(list)
    newest = (copies[-1] for copies in store.extracts.versions(SOURCE, KIND).values())
    for extract in sorted(newest, key=lambda each: each.details["version"]):
        found[_slug_in(extract.key)].append(extract)
    return found


def _slug_in(key: str) -> str:
    return key.partition("@")[0]


def _pull(store: Store, kaggle: "Kaggle", dataset: Dataset, stored: list[Extract]) -> str:
    if not (licence := open_licence(dataset.licence)):
        raise InputError(f"The licence {dataset.licence!r} is not one of: {', '.join(OPEN_LICENCES)}.")
    listing = kaggle.listing(dataset.slug)
    if SNAPSHOT_MARK in listing.description:
        raise InputError(_OUR_OWN)
    if open_licence(listing.licence) != licence:
        raise InputError(f"The allowlist says {licence}, but Kaggle gives its licence as {listing.licence!r}.")
    held = stored[-1] if stored and store.raw.locations(stored[-1].sha256) else None
    if held and held.details["version"] == listing.version:
        store.extracts.record([replace(held, fetched_at=now())])
        return "unchanged"
    with tempfile.TemporaryDirectory(prefix=".download-", dir=store.home) as folder:
        path = Path(folder, "dataset.zip")
        kaggle.download(dataset.slug, listing.version, path)
        with open_package(path) as package:
            if package.is_our_snapshot():
                raise InputError(_OUR_OWN)
            contents = package.contents_hash()
        same = held if held and held.details["contents"] == contents else None
        sha256, size = (same.sha256, same.bytes) if same else (store.raw.put(path), path.stat().st_size)
    extract = Extract(
        SOURCE,
        KIND,
        f"{dataset.slug}@{listing.version}",
        sha256,
        size,
        content_type="application/zip",
        url=version_url(dataset.slug, listing.version),
        source_updated_at=listing.updated_at,
        details={"version": listing.version, "title": listing.title, "licence": licence, "contents": contents},
    )
    store.extracts.record([extract])
    return "republished" if same else "downloaded"


def _rows(package: Package, dataset: Dataset, release: Extract) -> Rows:
    known_at = release.source_updated_at or release.stored_at
    cited = {"release_id": release.key, "source_url": release.url, "raw_sha256": release.sha256, "known_at": known_at}
    about = {"dataset": dataset.slug, "theme": dataset.theme, "precedence": dataset.precedence, **release.details}
    series = SeriesCollector(dataset)
    for mapping in dataset.series:
        for name, body in package.files(mapping.file):
            series.add(name, body, mapping)
    if dataset.series and not series.values:
        raise InputError(f"It has no value for the indicators in yields: {', '.join(dataset.yields)}.")
    claims = (claim | cited | {"claim_idx": at} for at, claim in enumerate(_claims(package, dataset)))
    observations = ((release.key, *key, value, known_at, release.sha256) for key, value in series.values.items())
    return {
        DATASET_RELEASES: DATASET_RELEASES.from_dicts([about | cited]),
        DATASET_CLAIMS: DATASET_CLAIMS.from_dicts(claims),
        DATASET_SERIES: DATASET_SERIES.from_dicts(each | cited for each in series.described.values()),
        DATASET_OBSERVATIONS: DATASET_OBSERVATIONS.from_tuples(observations),
    }


def _claims(package: Package, dataset: Dataset) -> Iterator[dict[str, object]]:
    for mapping in dataset.claims:
        for name, body in package.files(mapping.file):
            yield from claims_in(name, body, mapping)
