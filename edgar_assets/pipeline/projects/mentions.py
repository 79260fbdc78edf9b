"""The extraction stage: from each filing's focus windows to checked mentions, by the chosen backend."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from edgar_assets.pipeline.batch import Batch
from edgar_assets.pipeline.projects.companies import copy_resolved_mentions
from edgar_assets.pipeline.projects.filing_builder import FilingBuilder
from edgar_assets.pipeline.projects.mention_rows import GatedFiling, extract
from edgar_assets.project_definitions import as_our_errors, taxonomy_of
from edgar_assets.settings import Settings
from edgar_assets.store import Store, Unit, digest_of
from edgar_assets.store.batches import Rows
from edgar_assets.store.catalog import in_slices
from edgar_assets.store.tables.projects.extraction import EXTRACTED
from spid import rules
from spid.checking import CHECKS_VERSION
from spid.errors import CapReachedError, ModelServerError
from spid.llm.prompt import Prompt, Question
from spid.llm.spending import prices_of
from spid.places import load_gazetteer
from spid.records import Window
from spid.taxonomy import Taxonomy

if TYPE_CHECKING:
    from spid.llm.backend import ModelBackend

FILINGS_PER_PURCHASE = 200
FILINGS_PER_BATCH_JOB = 5000  # the model's Batch API may take a day, so a job should be large

_FILINGS = """
    select f.accession, f.cik, company_id, company_name, form, f.filed_at, period_end, sic, fiscal_year_end
    from filings f left join filing_parties party on party.accession = f.accession and party.cik = f.cik
    qualify row_number() over (partition by f.accession order by party_idx) = 1
"""
_CHUNK_STARTS = """
    select accession, document_id, list(char_start order by chunk_idx) from filing_chunks
    where document_id in (select document_id from project_candidates) group by all
"""


class MentionBuilder(FilingBuilder):
    """One row per mention of a project, with a checked quote, from the rules or, if it is chosen, from a model."""

    stage = EXTRACTED
    version = f"{rules.RULES_VERSION}.{CHECKS_VERSION}"
    activity = "Extracting projects"
    can_spend = True

    _model: "ModelBackend | None" = None
    _stopped_by: CapReachedError | ModelServerError | None = None

    @classmethod
    def versions(cls, store: Store) -> list[str]:
        return [extraction_version(store.settings, by_model=_uses_model(store))]

    @cached_property
    def taxonomy(self) -> Taxonomy:
        return taxonomy_of(self.settings)

    def pending(self) -> list[Unit]:
        if _uses_model(self.store):
            with as_our_errors():
                self._model = model_backend(self.store, self.taxonomy)
            self.batch_size = FILINGS_PER_BATCH_JOB if self._model.batch else FILINGS_PER_PURCHASE
        if pending := super().pending():
            copy_resolved_mentions(self.store)
        return pending

    def build(self, batch: Batch) -> Rows:
        slices = in_slices(list(batch.units.values()))
        jobs = (job for units in slices for job in gated_filings(self.store, units, self.taxonomy))
        with as_our_errors():
            return self.rows_of(batch, extract, self._answered(self._model, batch, list(jobs)) if self._model else jobs)

    def _answered(self, model: "ModelBackend", batch: Batch, jobs: Sequence[GatedFiling]) -> list[GatedFiling]:
        """The filings whose answers are all held, after buying what the cap allows. The others stay pending."""
        questions = questions_of(jobs)
        try:
            if not self._stopped_by and not self.offline:
                model.ask(questions)
        except (CapReachedError, ModelServerError) as error:
            self._stopped_by = error
        answers, answered = model.answers(questions), []
        for job in jobs:
            if job.windows.keys() <= answers.keys():
                own = {name: answers[name] for name in job.windows}
                answered.append(replace(job, answers=own, prompt_hash=model.prompt.digest))
            else:
                batch.skip(job.unit.key)
                batch.counts["waiting"] += 1
        return answered

    def finish(self) -> None:
        if waiting := self.outcome.counts["waiting"]:
            reason = self._stopped_by or "This run buys nothing from the model."
            self.outcome.notices.append(f"{reason} {waiting:,} filings wait for the next `run`.")
            self.outcome.counts["failed"] += waiting if isinstance(reason, ModelServerError) else 0


def extraction_version(settings: Settings, *, by_model: bool) -> str:
    """The backend is part of it, so another backend's rows replace a filing's rows and never add to them."""
    taxonomy, model = taxonomy_of(settings), settings.openai_model
    maker = (model, Prompt(taxonomy, model).digest) if by_model else rules.RULES_VERSION
    return digest_of(maker, CHECKS_VERSION, taxonomy.digest)


def _uses_model(store: Store) -> bool:
    return store.settings.extraction_backend == "openai" and not store.is_demo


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
        lock=lambda: store.leases.hold("model_batches"),
        cap=settings.spending_cap_usd,
        concurrency=settings.openai_concurrency,
        batch=settings.openai_batch,
    )
