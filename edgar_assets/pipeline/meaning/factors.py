"""The factor stages: each chunk's score on each theme, then each filing's exposure."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from edgar_assets.pipeline.progress import progress
from edgar_assets.pipeline.versions import version_of
from edgar_assets.semantic.anchors import Anchor, anchor_vectors, load_anchors
from edgar_assets.semantic.embedder import load_embedder
from edgar_assets.semantic.model import require_model, stored_model
from edgar_assets.semantic.reports import PERIOD_KINDS
from edgar_assets.semantic.runtimes import Vectors
from edgar_assets.semantic.vectors import VectorCache, to_matrix
from edgar_assets.store import ALL_SHARDS, Shards, Store
from edgar_assets.store.catalog import in_slices
from edgar_assets.store.tables.meaning import CHUNK_SCORES, EXPOSED, FILING_EXPOSURES, SCORED

FILINGS_PER_BATCH = 200

_PROSE = """
    select accession, document_id, chunk_idx, passage_idx, cik, model, filed_at, vector
    from embeddings where kind = 'prose' and model = ? order by document_id, chunk_idx, passage_idx
"""

# Exhibits 13 and 99 carry annual reports and press releases. Contracts and certifications would only dilute them.
_EXPOSURES = r"""
    with scores as (
        select chunk_scores.* from chunk_scores join documents using (accession, document_id)
        where documents.document_id in (select document_id from filings) or regexp_matches(type, '^EX-(13|99)\b')
    ),
    closest as (
        from scores where on_theme > 0
        qualify row_number() over (partition by accession, factor order by score desc, document_id, chunk_idx) <= 3
    ),
    quotes as (
        select closest.accession, factor, list(
            {document_id: document_id, chunk_idx: chunk_idx, passage_idx: passage_idx, score: score, text: text}
            order by score desc, document_id, chunk_idx
        ) as evidence
        from closest join embeddings using (document_id, chunk_idx, passage_idx) group by all
    ),
    totals as (
        select accession, factor, model, sum(passages)::integer as passages, sum(on_theme)::integer as on_theme
        from scores group by all
    )
    select totals.*, on_theme / passages as exposure, coalesce(evidence, []) as evidence,
        cik, company_id, form, period_end, filed_at
    from totals join filings using (accession) left join quotes using (accession, factor)
    order by accession, factor
"""


def score_chunks(store: Store, shards: Shards = ALL_SHARDS) -> int:
    """Returns the number of filings scored."""
    if not (pending := store.ledger.pending(SCORED, version_of(SCORED, store.settings), shards)):
        return 0
    anchors, embedder = load_anchors(store.settings.anchors_file), load_embedder(store.settings)
    require_model(stored_model(store), embedder.model)
    targets = anchor_vectors(anchors, VectorCache(store.home, embedder))
    with progress("Scoring themes", len(pending)) as advance:
        for units in in_slices(pending, FILINGS_PER_BATCH):
            passages = store.query(_PROSE, [embedder.model], accessions=[unit.key for unit in units])
            store.commit(SCORED, units, {CHUNK_SCORES: _scores(passages, anchors, targets)} if len(passages) else {})
            advance(len(units))
    return len(pending)


def measure_exposures(store: Store) -> int:
    """Fills the table under `factor_panel`. Returns the number of filings measured."""
    pending = store.ledger.pending(EXPOSED, version_of(EXPOSED, store.settings))
    with progress("Measuring exposures", len(pending)) as advance:
        for units in in_slices(pending, 5 * FILINGS_PER_BATCH):
            rows = store.query(_EXPOSURES, accessions=[unit.key for unit in units])
            kind = pl.col("form").replace_strict(PERIOD_KINDS, default=None, return_dtype=pl.String)
            store.commit(EXPOSED, units, {FILING_EXPOSURES: rows.with_columns(period_kind=kind)})
            advance(len(units))
    return len(pending)


def _scores(passages: pl.DataFrame, anchors: Sequence[Anchor], targets: Vectors) -> pl.DataFrame:
    # Rounded, so that a score does not depend on the order in which a machine adds.
    cosines = np.round(targets @ to_matrix(passages["vector"].to_arrow()).T, 4)
    score = pl.col("score")
    return pl.concat(
        passages.drop("vector")
        .with_columns(score=pl.Series(row))
        .group_by("accession", "document_id", "chunk_idx", "cik", "model", "filed_at", maintain_order=True)
        .agg(
            score.max(),
            pl.col("passage_idx").get(score.arg_max()),
            passages=pl.len(),
            on_theme=(score >= anchor.threshold).sum(),
        )
        .with_columns(factor=pl.lit(anchor.factor))
        for anchor, row in zip(anchors, cosines, strict=True)
    )
