"""The stages as a run calls them, without Dagster."""

import tempfile
from pathlib import Path

from edgar_assets.pipeline.corpus.parse import parse_filings
from edgar_assets.pipeline.importing.ingest import import_files
from edgar_assets.pipeline.meaning.embed import embed_filings
from edgar_assets.pipeline.meaning.factors import measure_exposures, score_chunks
from edgar_assets.pipeline.meaning.item_changes import compare_items
from edgar_assets.pipeline.numbers.facts import load_companyfacts
from edgar_assets.pipeline.numbers.marts.build import build_marts
from edgar_assets.pipeline.projects.candidates import gate_filings
from edgar_assets.pipeline.projects.companies import embed_projects, resolve_projects
from edgar_assets.pipeline.projects.mentions import extract_mentions
from edgar_assets.pipeline.versions import current_versions
from edgar_assets.store.tables import STAGES

LATER_STAGES = [
    load_companyfacts,
    embed_filings,
    score_chunks,
    measure_exposures,
    compare_items,
    gate_filings,
    extract_mentions,
    resolve_projects,
    embed_projects,
    build_marts,
]


def read(store):
    parsed = parse_filings(store)
    store.merge()
    return parsed


def take_in(store, *bodies):
    with tempfile.TemporaryDirectory() as folder:
        for number, body in enumerate(bodies):
            Path(folder, f"{number}.txt").write_bytes(body)
        assert not import_files(store, [Path(folder)]).failures
    return read(store)


def catch_up(store):
    for stage in LATER_STAGES:
        stage(store)


def stale(store):
    """What `status` shows in that column."""
    backlogs = {
        name: store.ledger.backlog(each, current_versions(each, store.settings)) for name, each in STAGES.items()
    }
    return {name: backlog.stale for name, backlog in backlogs.items() if backlog.stale}
