"""The gate stage: from each filing's sections to its focus windows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from edgar_assets.pipeline.batch import Batch
from edgar_assets.pipeline.projects.filing_builder import FilingBuilder, Row, RowsByName
from edgar_assets.project_definitions import taxonomy_of
from edgar_assets.store import Store, Unit, digest_of
from edgar_assets.store.batches import Rows
from edgar_assets.store.catalog import in_slices
from edgar_assets.store.tables.projects.extraction import GATED, GATED_SECTIONS, PROJECT_CANDIDATES
from spid.gate import GATE_VERSION, MIN_SECTION_WORDS, Gate, is_eligible
from spid.records import Passage, Window
from spid.taxonomy import Taxonomy
from spid.text import estimate_tokens

FILINGS_PER_READ = 200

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


class CandidateBuilder(FilingBuilder):
    """One row per focus window: the sentences of a paragraph that may describe a project."""

    stage = GATED
    version = GATE_VERSION
    activity = "Finding passages about projects"

    @classmethod
    def versions(cls, store: Store) -> list[str]:
        return [digest_of(cls.version, taxonomy_of(store.settings).digest)]

    def build(self, batch: Batch) -> Rows:
        return self.rows_of(batch, _gate, _jobs(self.store, list(batch.units.values()), taxonomy_of(self.settings)))


def _jobs(store: Store, pending: Sequence[Unit], taxonomy: Taxonomy) -> Iterator[_Job]:
    for units in in_slices(pending, FILINGS_PER_READ):
        sections: dict[str, list[Row]] = defaultdict(list)
        needed: dict[str, set[str]] = defaultdict(set)
        for row in store.query(_SECTIONS, accessions=[unit.key for unit in units]).iter_rows(named=True):
            row["is_eligible"] = _is_eligible(row)
            sections[row["accession"]].append(row)
            if row["is_eligible"]:
                needed[row["accession"]].update(span["document_id"] for span in row["spans"] + row["targets"])
        query = "select document_id, markdown from documents where document_id in (select unnest(?::varchar[]))"
        wanted = [document for documents in needed.values() for document in documents]
        markdown = dict(store.query(query, [wanted], accessions=list(needed)).rows()) if wanted else {}
        for unit in units:
            yield _Job(unit, sections[unit.key], {each: markdown[each] for each in needed[unit.key]}, taxonomy)


def _is_eligible(section: Row) -> bool:
    characters = sum(span["char_end"] - span["char_start"] for span in section["spans"])
    form, document_type = section["form"] or "", section["type"] or ""
    return is_eligible(form, section["kind"], section["part"], section["item"], document_type, characters)


def _gate(job: _Job) -> RowsByName:
    gate, passages = Gate(job.taxonomy), _passages(job)
    sections: list[Row] = []
    candidates: list[Row] = []
    for section in job.sections:
        own = passages[section["section_idx"]]
        outcome = _why_unread(section, own)
        windows = [] if outcome else gate.windows(own, section["company_name"] or "")
        identity = {key: section[key] for key in ("accession", "section_idx", "filed_at")}
        sections.append(
            {
                **identity,
                "outcome": outcome or ("passed" if windows else "gated_out"),
                "section_tokens": sum(estimate_tokens(passage.text) for passage in own),
                "windows": len(windows),
                "window_tokens": sum(estimate_tokens(window.text) for window in windows),
            }
        )
        candidates += [identity | _candidate(window, number) for number, window in enumerate(windows, len(candidates))]
    return {GATED_SECTIONS.name: sections, PROJECT_CANDIDATES.name: candidates}


def _why_unread(section: Row, passages: list[Passage]) -> str | None:
    if not section["is_eligible"]:
        return "not_eligible"
    if not passages and (section["spans"] or section["targets"]):
        return "read_elsewhere"
    words = sum(len(passage.text.split(maxsplit=MIN_SECTION_WORDS)) for passage in passages)
    return "too_short" if words < MIN_SECTION_WORDS else None


def _candidate(window: Window, number: int) -> Row:
    return {
        "window_idx": number,
        "document_id": window.document_id,
        "heading": window.heading,
        "char_start": window.start,
        "char_end": window.end,
        "amount_scale": window.scale,
        "text": window.text,
    }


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
