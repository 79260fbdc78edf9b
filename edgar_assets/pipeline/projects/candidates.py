"""The gate stage: from each filing's sections to its focus windows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from edgar_assets.errors import FilingError
from edgar_assets.pipeline.progress import progress
from edgar_assets.pipeline.projects.boundary import Outcome, as_our_errors, each_filing
from edgar_assets.store import ALL_SHARDS, Shards, Store, Unit, digest_of
from edgar_assets.store.catalog import in_slices
from edgar_assets.store.tables.projects.extraction import GATED, GATED_SECTIONS, PROJECT_CANDIDATES
from spid.gate import GATE_VERSION, MIN_SECTION_WORDS, Gate, is_eligible
from spid.records import Passage
from spid.taxonomy import Taxonomy, load_taxonomy
from spid.text import estimate_tokens

FILINGS_PER_READ = 200
FILINGS_PER_COMMIT = 2000

Row = dict[str, Any]

_SECTIONS = """
    select accession, section_idx, s.form, kind, part, item, spans, targets, s.filed_at, company_name, type
    from filing_sections s join filings using (accession)
    left join (select document_id, type from documents) d on d.document_id = s.document_id
    order by accession, section_idx
"""


class _Job(NamedTuple):
    unit: Unit
    sections: list[Row]
    markdown: dict[str, str]  # by document_id
    taxonomy: Taxonomy


def gate_filings(store: Store, shards: Shards = ALL_SHARDS) -> Outcome:
    with as_our_errors():
        taxonomy = load_taxonomy(store.settings.taxonomy_file)
    pending = store.ledger.pending(GATED, digest_of(GATE_VERSION, taxonomy.digest), shards)
    outcome = Outcome()
    results = each_filing(_gate, _jobs(store, pending, taxonomy), len(pending), store.settings)
    with progress("Finding passages about projects", len(pending)) as advance:
        for _ in range(0, len(pending), FILINGS_PER_COMMIT):
            units, sections, windows = [], [], []
            for job, result in islice(results, FILINGS_PER_COMMIT):
                if isinstance(result, FilingError):
                    outcome.fail(job.unit.key, result)
                    units.append(replace(job.unit, state="failed", reason=str(result)))
                else:
                    units.append(job.unit)
                    sections += result[0]
                    windows += result[1]
                advance(1)
            rows = {
                GATED_SECTIONS: GATED_SECTIONS.from_dicts(sections),
                PROJECT_CANDIDATES: PROJECT_CANDIDATES.from_dicts(windows),
            }
            outcome.counts["filings"] += store.commit(GATED, units, rows)
            outcome.counts["windows"] += len(windows)
    return outcome


def _jobs(store: Store, pending: Sequence[Unit], taxonomy: Taxonomy) -> Iterator[_Job]:
    for units in in_slices(pending, FILINGS_PER_READ):
        sections: dict[str, list[Row]] = defaultdict(list)
        needed: dict[str, set[str]] = defaultdict(set)
        for row in store.query(_SECTIONS, accessions=[unit.key for unit in units]).iter_rows(named=True):
            row["is_eligible"] = is_eligible(
                row["form"] or "",
                row["kind"],
                row["part"],
                row["item"],
                row["type"] or "",
                sum(span["char_end"] - span["char_start"] for span in row["spans"]),
            )
            sections[row["accession"]].append(row)
            if row["is_eligible"]:
                needed[row["accession"]].update(span["document_id"] for span in row["spans"] + row["targets"])
        query = "select document_id, markdown from documents where document_id in (select unnest(?::varchar[]))"
        wanted = [document for documents in needed.values() for document in documents]
        markdown = dict(store.query(query, [wanted], accessions=list(needed)).rows()) if wanted else {}
        for unit in units:
            yield _Job(unit, sections[unit.key], {each: markdown[each] for each in needed[unit.key]}, taxonomy)


def _gate(job: _Job) -> tuple[list[Row], list[Row]]:
    gate, passages = Gate(job.taxonomy), _passages(job)
    sections, windows = [], list[Row]()
    for section in job.sections:
        own = passages[section["section_idx"]]
        words = sum(len(passage.text.split(maxsplit=MIN_SECTION_WORDS)) for passage in own)
        found = gate.windows(own, section["company_name"] or "") if words >= MIN_SECTION_WORDS else []
        if not section["is_eligible"]:
            outcome = "not_eligible"
        elif words < MIN_SECTION_WORDS:
            outcome = "read_elsewhere" if not own and (section["spans"] or section["targets"]) else "too_short"
        else:
            outcome = "passed" if found else "gated_out"
        identity = {key: section[key] for key in ("accession", "section_idx", "filed_at")}
        sections.append(
            identity
            | {"outcome": outcome, "section_tokens": sum(estimate_tokens(passage.text) for passage in own)}
            | {"windows": len(found), "window_tokens": sum(estimate_tokens(window.text) for window in found)}
        )
        for window in found:
            windows.append(
                identity
                | {"window_idx": len(windows), "document_id": window.document_id, "heading": window.heading}
                | {
                    "char_start": window.start,
                    "char_end": window.end,
                    "amount_scale": window.scale,
                    "text": window.text,
                }
            )
    return sections, windows


def _passages(job: _Job) -> dict[int, list[Passage]]:
    """Each eligible section's text. What several Items share, by one heading or by a pointer, goes to just one."""
    passages: dict[int, list[Passage]] = defaultdict(list)
    taken: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for source in ("spans", "targets"):
        for section in job.sections:
            for span in section[source] if section["is_eligible"] else ():
                document, start, end = span["document_id"], span["char_start"], span["char_end"]
                for taken_start, taken_end in [*sorted(taken[document]), (end, end)]:
                    if start < (stop := min(taken_start, end)):
                        text = job.markdown[document][start:stop]
                        passages[section["section_idx"]].append(Passage(document, start, text))
                        taken[document].append((start, stop))
                    start = max(start, taken_end)
    return passages
