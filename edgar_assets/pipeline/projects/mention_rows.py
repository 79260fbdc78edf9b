"""One filing's windows to its rows: the rules' or the model's claims, checked, and what came of each section."""

import hashlib
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from datetime import date
from pathlib import Path, PureWindowsPath

from edgar_assets.clock import EASTERN
from edgar_assets.pipeline.projects.filing_builder import Row, RowsByName
from edgar_assets.store import Unit
from edgar_assets.store.tables.projects.extraction import EXTRACTED_MENTIONS, EXTRACTED_SECTIONS, PROJECT_REJECTIONS
from spid.checking import Checker
from spid.llm.prompt import claims_of
from spid.llm.replies import Answer
from spid.places import load_gazetteer
from spid.records import Mention, Place, Rejection, Window
from spid.rules import RULES_VERSION, RulesBackend
from spid.taxonomy import Taxonomy

_FROM_THE_FILING = ("accession", "cik", "company_id", "company_name", "sic", "form", "filed_at")


@dataclass
class GatedFiling:
    unit: Unit
    filing: Row
    taxonomy: Taxonomy
    cache_folder: Path
    sections: list[Row] = field(default_factory=list)
    windows: dict[str, tuple[Row, Window]] = field(default_factory=dict)  # by a name unique in the dataset
    chunk_starts: dict[str, list[int]] = field(default_factory=dict)  # by document_id
    answers: dict[str, Answer] | None = None  # the model's, by window; None for the rules
    prompt_hash: str | None = None

    @property
    def backend(self) -> str:
        return "rules" if self.answers is None else "openai"

    @property
    def reported_on(self) -> date | None:
        filed_at = self.filing["filed_at"]
        day: date | None = filed_at.astimezone(EASTERN).date() if filed_at else self.filing["period_end"]
        return day


def extract(job: GatedFiling) -> RowsByName:
    mentions, rejections = _read_windows(job) if job.windows else ([], [])
    return {
        EXTRACTED_MENTIONS.name: mentions,
        EXTRACTED_SECTIONS.name: _section_rows(job, mentions),
        PROJECT_REJECTIONS.name: rejections,
    }


def _read_windows(job: GatedFiling) -> tuple[list[Row], list[Row]]:
    gazetteer = load_gazetteer(job.cache_folder)
    rules = RulesBackend(job.taxonomy, gazetteer)
    # An undated filing's period end is too early a guess for the day that "next year" counts from.
    filed = job.reported_on if job.filing["filed_at"] else None
    checker = Checker(job.taxonomy, gazetteer, filed, _year_end(job.filing), job.filing["period_end"])
    identity = {key: job.filing[key] for key in _FROM_THE_FILING} | {"backend": job.backend}
    mention_rows: list[Row] = []
    rejection_rows: list[Row] = []
    for name, (candidate, window) in job.windows.items():
        answer = None if job.answers is None else job.answers[name]
        mentions, rejections = checker.check(window, claims_of(answer["mentions"]) if answer else rules.extract(window))
        if answer and answer["outcome"] != "answered":
            rejections.append(Rejection(None, "window", None, answer["outcome"]))
        for rejection in rejections:
            position = {"rejection_idx": len(rejection_rows), "window_idx": candidate["window_idx"]}
            rejection_rows.append(identity | position | rejection._asdict())
        for mention_id, mention in _with_ids(mentions):
            chunk_idx = max(bisect_right(job.chunk_starts[mention.document_id], mention.start) - 1, 0)
            position = {"mention_id": mention_id, "section_idx": candidate["section_idx"], "chunk_idx": chunk_idx}
            mention_rows.append(identity | position | _mention_columns(mention, job))
    return mention_rows, rejection_rows


def _with_ids(mentions: list[Mention]) -> Iterator[tuple[str, Mention]]:
    """An id comes from where the quote starts, and from the mention's position among those that start there."""
    seen = Counter[int]()
    for mention in mentions:
        digest = hashlib.sha256(repr((mention.document_id, mention.start, seen[mention.start])).encode()).hexdigest()
        seen[mention.start] += 1
        yield f"m{digest[:16]}", mention


def _year_end(filing: Row) -> int:
    """The month in which the fiscal year ends; a 52-week year that runs a few days over ends in the month before."""
    month_day = filing["fiscal_year_end"] or ""
    if not (len(month_day) == 4 and month_day.isdecimal()):
        is_annual = filing["period_end"] and (filing["form"] or "").startswith("10-K")
        month_day = f"{filing['period_end']:%m%d}" if is_annual else "1231"
    return (int(month_day[:2]) - (int(month_day[2:]) <= 7) - 1) % 12 + 1


def _mention_columns(mention: Mention, job: GatedFiling) -> Row:
    claim, place = mention.claim, mention.place or Place()
    amount, currency = mention.total_cost or (None, None)
    spent, spent_currency = mention.spent_to_date or (None, None)
    capacity, capacity_unit = mention.capacity or (None, None)
    completion_from, completion_by = mention.completion or (None, None)
    technologies = (job.taxonomy.technology_names.label(words) or words for words in claim.technologies)
    return {
        **{key: getattr(claim, key) for key in ("project_type", "name", "subject", "status", "location", "quote")},
        **asdict(place),
        "short_name": mention.short_name,
        "amount": amount,
        "currency": currency,
        "amount_usd": amount if currency == "USD" else None,
        "spent": spent,
        "spent_currency": spent_currency,
        "capacity": capacity,
        "capacity_unit": capacity_unit,
        "start_date": mention.started and mention.started.first,
        "completion_from": completion_from,
        "completion_by": completion_by,
        "partners": list(claim.partners),
        "technologies": list(dict.fromkeys(technologies)),
        "reported_on": job.reported_on,
        "document_id": mention.document_id,
        "char_start": mention.start,
        "char_end": mention.end,
    }


def _section_rows(job: GatedFiling, mentions: list[Row]) -> list[Row]:
    found = Counter(mention["section_idx"] for mention in mentions)
    answers: dict[int, dict[str, Answer]] = defaultdict(dict)
    for name, answer in (job.answers or {}).items():
        answers[job.windows[name][0]["section_idx"]][name] = answer
    rows = []
    for section in job.sections:
        given, count = answers[section["section_idx"]], found[section["section_idx"]]
        bought = [answer for name, answer in given.items() if answer["bought_for"] == name]
        outcome = section["outcome"]
        if any(answer["outcome"] != "answered" for answer in given.values()):
            outcome = "partial"
        elif outcome == "passed":
            outcome = "extracted" if count else "empty"
        models = ", ".join(sorted({_without_folder(answer["model"]) for answer in given.values() if answer["model"]}))
        rows.append(
            {
                **section,
                "outcome": outcome,
                "mentions": count,
                "backend": job.backend,
                "model": f"rules-{RULES_VERSION}" if job.answers is None else models or None,
                "prompt_hash": job.prompt_hash,
                "taxonomy_hash": job.taxonomy.digest,
                "cached_windows": len(given) - len(bought),
                "input_tokens": round(sum(answer["input_tokens"] for answer in bought)),
                "output_tokens": round(sum(answer["output_tokens"] for answer in bought)),
                "cost_usd": sum(answer["cost"] for answer in bought),
            }
        )
    return rows


def _without_folder(model: str) -> str:
    """A local server may give its model file's path as the id, and these rows go into snapshots."""
    return PureWindowsPath(model).name if PureWindowsPath(model).root else model
