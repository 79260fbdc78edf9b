"""The year-on-year stage: each Item of a periodic report against the same Item a year before."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from edgar_assets.errors import FilingError
from edgar_assets.pipeline.batch import Batch
from edgar_assets.pipeline.builder import Builder
from edgar_assets.semantic.redline import Redline, compare
from edgar_assets.semantic.reports import PERIOD_KINDS
from edgar_assets.store import Store, digest_of
from edgar_assets.store.batches import Rows
from edgar_assets.store.tables.corpus import PARSED
from edgar_assets.store.tables.semantic import COMPARED, ITEM_CHANGES, PARAGRAPH_CHANGES

FEWEST_FOR_WORKERS = 24  # reports in a batch; fewer are compared before the processes would have started
YEAR = range(345, 386)  # days between period ends, with room for years of 52 or 53 weeks

Row = dict[str, Any]

_REPORTS = """
    select accession, cik, company_id, form, period_end, filed_at from filings
    where list_contains(?, form) and period_end is not null
    order by period_end, filed_at nulls last, accession
"""
# An Item that points outside the filing has no text of its own to compare.
_ITEMS = """
    select accession, section_idx, part, item, topic, text,
        if(len(targets) > 0, list_sum([span.char_end - span.char_start for span in spans])::integer, null) as own_length
    from filing_sections
    where item is not null and not (is_pointer and coalesce(len(targets), 0) = 0 and len(spans) = 1)
    order by accession, section_idx
"""


class _Job(NamedTuple):
    report: Row
    items: list[tuple[Row, Row]]  # each with the same Item a year before


class ItemChangeBuilder(Builder):
    """One row per Item of a periodic report: how much it changed in a year, and which paragraphs."""

    stage = COMPARED
    version = 4
    batch_size = 20
    activity = "Comparing Items"

    def build(self, batch: Batch) -> Rows:
        changed = list(self._changed_pairs(batch))
        jobs = (job for pairs in changed for job in _jobs(self.store, pairs))
        is_large = self.settings.workers > 1 and sum(map(len, changed)) >= FEWEST_FOR_WORKERS
        items, paragraphs = [], []
        for job, redlines in self.map(_redlines, jobs, in_workers=is_large):
            # The limits that stop a worker are meant for reading, and this text has been read.
            for row, changes in _rows(job, _redlines(job) if isinstance(redlines, FilingError) else redlines):
                items.append(row)
                paragraphs += changes
        batch.counts["items"] = len(items)
        return {
            ITEM_CHANGES: ITEM_CHANGES.from_dicts(items),
            PARAGRAPH_CHANGES: PARAGRAPH_CHANGES.from_dicts(paragraphs),
        }

    def _changed_pairs(self, batch: Batch) -> Iterator[list[tuple[Row, Row]]]:
        """Each company's pairs of reports, unless they are the same as last time, as after an 8-K."""
        ledger, reports = self.store.ledger, batch.query(_REPORTS, [list(PERIOD_KINDS)]).to_dicts()
        held, unchanged = ledger.units(COMPARED, batch.keys, state="done"), []
        readings = ledger.units(PARSED, [report["accession"] for report in reports])
        for company, unit in list(batch.units.items()):
            pairs = list(_year_pairs([report for report in reports if report["company_id"] == company]))
            read = [readings[each["accession"]] for pair in pairs for each in pair]
            digest = digest_of([(each.key, each.output, each.lost) for each in read])
            if (old := held.get(company)) and (old.digest, old.version, old.reason) == (digest, unit.version, None):
                unchanged.append(unit)
                batch.skip(company)
                continue
            batch.update(company, digest=digest)
            if pairs:
                yield pairs
        ledger.confirm(COMPARED, unchanged)


def _year_pairs(reports: Sequence[Row]) -> Iterator[tuple[Row, Row]]:
    """Each report with the first of its kind for a year before, unless that was filed after it."""
    for report in reports:
        for prior in reports:
            is_later = report["filed_at"] and prior["filed_at"] and prior["filed_at"] > report["filed_at"]
            is_alike = PERIOD_KINDS[prior["form"]] == PERIOD_KINDS[report["form"]]
            if is_alike and not is_later and (report["period_end"] - prior["period_end"]).days in YEAR:
                # `as_of` leaves out an undated report, and so it must leave out what is drawn from one.
                yield report | {"filed_at": prior["filed_at"] and report["filed_at"]}, prior
                break


def _jobs(store: Store, pairs: Sequence[tuple[Row, Row]]) -> Iterator[_Job]:
    sections = _items_by_filing(store, sorted({report["accession"] for pair in pairs for report in pair}))
    for report, prior in pairs:
        items, before = sections[report["accession"]], sections[prior["accession"]]
        yield _Job(report, [(item, before[key]) for key, item in items.items() if key in before])


def _items_by_filing(store: Store, accessions: Sequence[str]) -> dict[str, dict[object, Row]]:
    """Items are known by topic, because the SEC has renumbered them over the years."""
    found: dict[str, dict[object, Row]] = {accession: {} for accession in accessions}
    for row in store.query(_ITEMS, accessions=accessions).iter_rows(named=True):
        items, key = found[row["accession"]], row["topic"] or (row["part"], row["item"])
        items.setdefault((row["part"], row["item"]) if key in items else key, row)
    return found


def _rows(job: _Job, redlines: Sequence[Redline]) -> Iterator[tuple[Row, list[Row]]]:
    """Each Item's row, with those of its paragraphs."""
    for (item, prior), redline in zip(job.items, redlines, strict=True):
        counts = Counter(change.change for change in redline.changes)
        row = {
            **job.report,
            **item,
            "prior_accession": prior["accession"],
            "prior_section_idx": prior["section_idx"],
            "change": redline.change,
            "words": redline.words,
            "prior_words": redline.prior_words,
            "paragraphs_added": counts["added"],
            "paragraphs_removed": counts["removed"],
            "paragraphs_reworded": counts["reworded"],
            "paragraphs_kept": redline.kept,
        }
        yield row, [row | change._asdict() | {"change_idx": at} for at, change in enumerate(redline.changes)]


def _redlines(job: _Job) -> list[Redline]:
    return [_redline(item, prior) for item, prior in job.items]


def _redline(item: Row, prior: Row) -> Redline:
    """Where only one year includes the text that it points to, the other may refer to the same text without it."""
    whole = compare(item["text"], prior["text"])
    if (item["own_length"] is None) == (prior["own_length"] is None):
        return whole
    own = compare(item["text"][: item["own_length"]], prior["text"][: prior["own_length"]])
    return min(whole, own, key=lambda redline: redline.change)
