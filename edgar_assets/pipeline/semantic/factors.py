"""The factor stages: each chunk's score on each theme, then each filing's exposure."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np
import polars as pl

from edgar_assets.pipeline.batch import Batch
from edgar_assets.pipeline.builder import Builder
from edgar_assets.semantic.anchors import Anchor, anchor_vectors, load_anchors
from edgar_assets.semantic.embedder import load_embedder
from edgar_assets.semantic.model import require_model, stored_model
from edgar_assets.semantic.reports import PERIOD_KINDS
from edgar_assets.semantic.runtimes import Vectors
from edgar_assets.semantic.vectors import VectorCache, to_matrix
from edgar_assets.store import Store, digest_of
from edgar_assets.store.batches import Rows
from edgar_assets.store.tables.semantic import CHUNK_SCORES, EXPOSED, FACTOR_PANEL, FILING_EXPOSURES, SCORED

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


class ScoreBuilder(Builder):
    """One row per theme and chunk: how close the chunk comes to the theme's anchor."""

    stage = SCORED
    version = "1"
    activity = "Scoring themes"
    skipped_with = "embeddings"

    @classmethod
    def versions(cls, store: Store) -> list[str]:
        return [digest_of(cls.version, load_anchors(store.settings.anchors_file))]

    @cached_property
    def anchors(self) -> tuple[Sequence[Anchor], Vectors]:
        anchors, embedder = load_anchors(self.settings.anchors_file), load_embedder(self.settings)
        require_model(stored_model(self.store), embedder.model)
        return anchors, anchor_vectors(anchors, VectorCache(self.store.home, embedder))

    def build(self, batch: Batch) -> Rows:
        anchors, targets = self.anchors
        passages = batch.query(_PROSE, [load_embedder(self.settings).model])
        return {CHUNK_SCORES: _scores(passages, anchors, targets)} if len(passages) else {}


class ExposureBuilder(Builder):
    """One row per company, period and theme: its exposure, standardised against what was known then."""

    stage = EXPOSED
    version = "1"
    batch_size = 1000
    activity = "Measuring exposures"
    assets: ClassVar = {"factor_panel": [FACTOR_PANEL, FILING_EXPOSURES]}
    sharded = False
    skipped_with = "embeddings"

    def build(self, batch: Batch) -> Rows:
        kind = pl.col("form").replace_strict(PERIOD_KINDS, default=None, return_dtype=pl.String)
        return {FILING_EXPOSURES: batch.query(_EXPOSURES).with_columns(period_kind=kind)}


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
