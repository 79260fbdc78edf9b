"""Invented 8-Ks about projects, and the project stages run on them."""

from edgar_assets.filings import read_filing
from edgar_assets.pipeline.corpus.identity import Hints, identify
from edgar_assets.pipeline.corpus.rows import corpus_rows
from edgar_assets.pipeline.projects.candidates import CandidateBuilder
from edgar_assets.pipeline.projects.companies import ProjectBuilder, ProjectEmbeddingBuilder
from edgar_assets.pipeline.projects.mentions import MentionBuilder
from edgar_assets.store import Store, Unit
from edgar_assets.store.tables.corpus import PARSED
from tests.pipeline.submissions import txt

FILLER = "This report is furnished to tell holders how things stand, and nothing in it is an offer of any kind. " * 2


def file(store, day, *paragraphs, cik=9900001, name="INVENTED CO"):
    """Puts an 8-K of that day (YYYYMMDD) into the corpus tables. Returns its accession."""
    accession = f"{cik:010}-{day[2:4]}-00{day[4:]}"
    raw = txt("</p><p>".join([*paragraphs, FILLER]), accession, cik).replace(b"20240301", day.encode())
    filing = read_filing(raw.replace(b"INVENTED CO", name.encode()))
    who = identify(accession, filing.header, Hints())
    unit = Unit(accession, who.company_id, basis=store.ledger.seq())
    store.commit(PARSED, [unit], corpus_rows(filing, who, f"sha-of-{day}", 1))
    return accession


def build(store):
    return [
        stage(store)
        for stage in (CandidateBuilder.run, MentionBuilder.run, ProjectBuilder.run, ProjectEmbeddingBuilder.run)
    ]


def configured(store, **changes):
    """The same dataset under other settings."""
    return Store(store.settings.model_copy(update=changes))
