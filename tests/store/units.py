"""Small filings written straight into a store."""

from datetime import UTC, datetime

from edgar_assets.store import Unit
from edgar_assets.store.tables.corpus import FILING_CHUNKS, FILINGS, PARSED

CHUNKS = 3


def filing_batch(revisions, company="1", basis=0):
    """`revisions` maps each accession to its revision, which is also its form and its chunks' text."""
    shared = [
        {"accession": key, "form": str(revision), "company_id": company, "filed_at": datetime(2020, 1, 2, tzinfo=UTC)}
        for key, revision in revisions.items()
    ]
    chunks = [
        row | {"document_id": f"{row['accession']}|0", "chunk_idx": index, "text": row["form"]}
        for row in shared
        for index in range(CHUNKS)
    ]
    units = [Unit(key, company, "1", basis, f"{revision:05}", str(revision)) for key, revision in revisions.items()]
    return PARSED, units, {FILINGS: FILINGS.from_dicts(shared), FILING_CHUNKS: FILING_CHUNKS.from_dicts(chunks)}


def revisions_held(db):
    """Fails unless every filing is there once, with all its chunks and no others."""
    filings = db.execute("select accession, form from filings").fetchall()
    chunks = db.execute("select accession, text from filing_chunks").fetchall()
    assert sorted(chunks) == sorted(filings * CHUNKS)
    assert len(dict(filings)) == len(filings)
    return {accession: int(form) for accession, form in filings}


def held(store):
    with store.reading("filings filing_chunks") as db:
        return revisions_held(db)
