"""The extraction stage: from each filing's focus windows to checked mentions, by the chosen backend."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from edgar_assets.pipeline.progress import progress
from edgar_assets.pipeline.projects.boundary import FilingWriter, Outcome, as_our_errors, taxonomy_of
from edgar_assets.pipeline.projects.companies import copy_resolved_mentions
from edgar_assets.pipeline.projects.mention_rows import GatedFiling, extract
from edgar_assets.pipeline.versions import version_of
from edgar_assets.store import ALL_SHARDS, Shards, Store, Unit
from edgar_assets.store.catalog import in_slices
from edgar_assets.store.tables.projects.extraction import (
    EXTRACTED,
    EXTRACTED_MENTIONS,
    EXTRACTED_SECTIONS,
    PROJECT_REJECTIONS,
)
from spid.errors import CapReachedError, ModelServerError
from spid.llm.money import prices_of
from spid.llm.prompt import Prompt, Question
from spid.places import load_gazetteer
from spid.records import Window
from spid.taxonomy import Taxonomy

if TYPE_CHECKING:
    from spid.llm.backend import ModelBackend

FILINGS_PER_PURCHASE = 200
FILINGS_PER_BATCH = 5000  # a batch may take a day, so it should be large

_TABLES = {"mentions": EXTRACTED_MENTIONS, "sections": EXTRACTED_SECTIONS, "rejections": PROJECT_REJECTIONS}
_FILINGS = """
    select f.accession, f.cik, company_id, company_name, form, f.filed_at, period_end, sic, fiscal_year_end
    from filings f left join filing_parties party on party.accession = f.accession and party.cik = f.cik
    qualify row_number() over (partition by f.accession order by party_idx) = 1
"""
_CHUNK_STARTS = """
    select accession, document_id, list(char_start order by chunk_idx) from filing_chunks
    where document_id in (select document_id from project_candidates) group by all
"""


def extract_mentions(store: Store, shards: Shards = ALL_SHARDS, *, offline: bool = False) -> Outcome:
    """With `offline`, a model's replies come only from the cache, and filings that need more are left pending."""
    outcome, taxonomy = Outcome(), taxonomy_of(store.settings)
    with as_our_errors():
        is_model = store.settings.extraction_backend == "openai" and not store.is_demo
        pending = pending_filings(store, shards, is_model=is_model)
        if pending:
            copy_resolved_mentions(store)
        with progress("Extracting projects", len(pending)) as advance:
            writer = FilingWriter(store, EXTRACTED, _TABLES, outcome, advance)
            if is_model:
                _ask_the_model(writer, pending, taxonomy, offline)
            else:
                jobs = (job for units in in_slices(pending) for job in gated_filings(store, units, taxonomy))
                writer.write(extract, jobs, len(pending))
    return outcome


def pending_filings(store: Store, shards: Shards = ALL_SHARDS, *, is_model: bool) -> list[Unit]:
    settings = store.settings.model_copy(update={"extraction_backend": "openai" if is_model else "rules"})
    return store.ledger.pending(EXTRACTED, version_of(EXTRACTED, settings), shards)


def gated_filings(store: Store, units: Sequence[Unit], taxonomy: Taxonomy) -> list[GatedFiling]:
    by_accession = {unit.key: unit for unit in units}
    with store.reading(f"{_FILINGS} {_CHUNK_STARTS} gated_sections", accessions=list(by_accession)) as db:
        jobs = {
            row["accession"]: GatedFiling(by_accession[row["accession"]], row, taxonomy, store.home / "cache")
            for row in db.sql(_FILINGS).pl().sort("accession").iter_rows(named=True)
        }
        for row in db.sql("from gated_sections order by section_idx").pl().iter_rows(named=True):
            jobs[row["accession"]].sections.append(row)
        for accession, document_id, starts in db.sql(_CHUNK_STARTS).fetchall():
            jobs[accession].chunk_starts[document_id] = starts
        for row in db.sql("from project_candidates order by window_idx").pl().iter_rows(named=True):
            job, text = jobs[row["accession"]], row.pop("text")
            filer = job.filing["company_name"] or ""
            window = Window(row["document_id"], row["char_start"], text, row["heading"], filer, row["amount_scale"])
            job.windows[f"{window.document_id}@{window.start}"] = row, window
    if any(job.windows for job in jobs.values()):
        load_gazetteer(store.home / "cache")  # here, so that workers find its extract made
    return [jobs[accession] for accession in by_accession if accession in jobs]


def questions_of(jobs: Iterable[GatedFiling]) -> dict[str, Question]:
    return {name: Question.about(window) for job in jobs for name, (_, window) in job.windows.items()}


def model_backend(store: Store, taxonomy: Taxonomy) -> "ModelBackend":
    from spid.llm.backend import ModelBackend  # imports openai, which takes half a second

    settings = store.settings
    return ModelBackend(
        prompt=Prompt(taxonomy, settings.openai_model),
        prices=prices_of(settings.openai_model, settings.openai_prices, batch=settings.openai_batch),
        cache=store.cache,
        state=store.state,
        turn=lambda: store.leases.hold("model_batches"),
        cap=settings.spending_cap_usd,
        concurrency=settings.openai_concurrency,
        batch=settings.openai_batch,
    )


def _ask_the_model(writer: FilingWriter, pending: Sequence[Unit], taxonomy: Taxonomy, offline: bool) -> None:
    """Once the cap or the server stops the buying, the filings whose answers are all held are still committed."""
    store, outcome = writer.store, writer.outcome
    backend, stop = model_backend(store, taxonomy), None
    for units in in_slices(pending, FILINGS_PER_BATCH if backend.batch else FILINGS_PER_PURCHASE):
        jobs = gated_filings(store, units, taxonomy)
        questions = questions_of(jobs)
        try:
            if stop is None and not offline:
                backend.buy(questions)
        except (CapReachedError, ModelServerError) as error:
            stop = error
        answers = backend.answers(questions)
        answered = [
            replace(job, answers={name: answers[name] for name in job.windows}, prompt_hash=backend.prompt.digest)
            for job in jobs
            if job.windows.keys() <= answers.keys()
        ]
        writer.write(extract, answered, len(answered))
        outcome.counts["waiting"] += len(jobs) - len(answered)
    if outcome.counts["waiting"]:
        reason = stop or "This run buys nothing from the model."
        outcome.notices.insert(0, f"{reason} {outcome.counts['waiting']:,} filings wait for the next `run`.")
        outcome.counts["failed"] += outcome.counts["waiting"] if isinstance(stop, ModelServerError) else 0
