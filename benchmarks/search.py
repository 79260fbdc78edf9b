"""Search: its ranking on real reports, and its time, recall and memory on a million generated chunks."""

import time
from pathlib import Path
from statistics import mean, median

import numpy as np
import polars as pl

from benchmarks import many_chunks
from benchmarks.bench import QUESTIONS, Bench, open_store
from benchmarks.measure import edgar_assets, megabytes_in, percentile, timed
from benchmarks.report import LeftOutError, duration, figure, table
from edgar_assets import search
from edgar_assets.semantic.embedder import load_embedder
from edgar_assets.semantic.filters import Filters
from edgar_assets.semantic.index import optimize_index, using_index
from edgar_assets.semantic.ranking import FIRST_DEPTH
from edgar_assets.store import Store
from edgar_assets.store.tables.corpus import FILING_CHUNKS, PARSED

FILTERS = {
    "Form": lambda cik: {"forms": "10-K"},
    "`as_of`": lambda cik: {"as_of": "2021-06-30T12:00"},
    "Item and year": lambda cik: {"items": "1A", "from_date": "2023-01-01", "to_date": "2023-12-31"},
    "Exhibit": lambda cik: {"exhibits": "EX-99"},
    "Company": lambda cik: {"companies": cik},
    "Company, form and `as_of`": lambda cik: {"companies": cik, "forms": "10-Q", "as_of": "2019-01-01"},
}

Query = tuple[str, dict[str, object]]  # its text and filters


def ranking(bench: Bench) -> str:
    """A hit is right if it is from the labelled company and holds the locating words: companies repeat themselves."""
    companies = {report.accession: str(report.cik) for report in bench.usual_reports}
    questions = [question for question in QUESTIONS if question["accession"] in companies]
    if not questions:
        raise LeftOutError("the folder has none of the 10-Ks that benchmarks/search_questions.csv asks about")
    rows = []
    with open_store(bench.usual) as store:
        for mode in ("hybrid", "keyword", "vector"):
            scores = [_reciprocal_rank(store, each, companies[each["accession"]], mode) for each in questions]
            rows.append([mode.title(), f"{mean(map(bool, scores)):.2f}", f"{mean(scores):.2f}"])
    return table(
        [f"{len(questions)} questions, {len(companies)} reports", "Recall at 10", "Mean reciprocal rank"], rows
    )


def _reciprocal_rank(store: Store, question: dict[str, str], company: str, mode: str) -> float:
    for rank, hit in enumerate(search(question["question"], mode=mode, store=store), 1):
        if hit.company_id == company and _plain(question["locating_words"]) in _plain(hit.text):
            return 1 / rank
    return 0


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def _generated(bench: Bench) -> Path:
    return bench.kept("chunks", lambda home: many_chunks.generate(home, bench.usual, bench.size(250, quick=1)))


def indexing(bench: Bench) -> str:
    home = _generated(bench)
    cost = edgar_assets("search", "--rebuild", home=home, watch=True)
    with open_store(home) as store:
        chunks = store.count(FILING_CHUNKS)["filing_chunks"]
    row = [f"{chunks:,}", figure(cost.seconds), figure(cost.peak_mb), figure(megabytes_in(home / "search"))]
    return table(["Chunks indexed", "Seconds", "Peak memory, MB", "On disk, MB"], [row])


def queries(bench: Bench) -> str:
    texts = [question["question"] for question in QUESTIONS][: bench.size(None, quick=3)]
    rows, every_time = [], []
    with open_store(_generated(bench)) as store:
        ciks = store.query("select distinct cik from filings order by cik")["cik"]
        chosen = np.random.default_rng(0).choice(ciks, len(texts)).tolist()
        for text in texts:
            search(text, store=store)
        for name, make in FILTERS.items():
            asked = [(text, make(cik)) for text, cik in zip(texts, chosen, strict=True)]
            times = [timed(search, text, store=store, **filters).seconds for text, filters in asked]
            rows.append([name, *_spread(times), f"{_recall(store, asked[:10]):.2f}"])
            every_time += times
    rows.append(["All of those", *_spread(every_time), ""])
    return table(["A hybrid query, filtered by", "Median", "95th percentile", "Vector recall at 10"], rows)


def _spread(times: list[float]) -> list[str]:
    return [duration(percentile(times, percent)) for percent in (50, 95)]


def _recall(store: Store, asked: list[Query]) -> float:
    """The share of the ten nearest passages that a search finds. Copies tie, so they are compared by distance."""
    with using_index(store) as index:
        passages = index.passages.current(store, store.ledger.seq())
    found = wanted = 0
    for text, filters in asked:
        vector, condition = load_embedder(store.settings).embed([text])[0], Filters(**filters).condition(store)
        exact = [cosine for _, cosine, _ in passages.nearest(vector, condition, 10, exact=True)]
        nearest = [cosine for _, cosine, _ in passages.nearest(vector, condition, FIRST_DEPTH)[:10]]
        found += sum(cosine >= exact[-1] - 1e-4 for cosine in nearest)
        wanted += len(exact)
    return found / wanted


def corrections(bench: Bench) -> str:
    """An 8-K is committed to the generated dataset, and then corrected again and again."""
    words = [f"word{time.time_ns()}x{number}" for number in range(bench.size(10, quick=2))]
    with open_store(_generated(bench)) as store:
        search("warm up", store=store)
        times = [timed(_commit_and_find, store, word).seconds for word in words]
        stale = sum(len(search(word, mode="keyword", store=store)) for word in words[:-1])
        store.retire(PARSED, ["live"])
        optimize_index(store)
    rows = [
        ["From a commit to its first hybrid hit", f"{duration(median(times))}; at worst {duration(max(times))}"],
        ["Hits on text that a correction replaced", stale],
    ]
    return table([f"{len(words)} versions of one 8-K", "Result"], rows)


def _commit_and_find(store: Store, word: str) -> None:
    filing = {"accession": "live", "document_id": "live|0", "company_id": "0", "filed_at": many_chunks.START}
    chunks = [filing | {"form": "8-K", "chunk_idx": at, "text": f"We sold plant {at}. {word}"} for at in range(10)]
    many_chunks.commit_chunks(store, pl.DataFrame(chunks))
    if not any(word in hit.text for hit in search(word, store=store)):
        raise RuntimeError("A filing that was just committed was not found.")
