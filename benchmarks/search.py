"""Search at scale: the memory that indexing takes, query times, and vector recall against exact search.

    python benchmarks/search.py generate BIG --sample DATA_FOLDER [--chunks 1000000]
    python benchmarks/search.py index BIG
    python benchmarks/search.py query BIG
    python benchmarks/search.py live BIG

`generate` makes a dataset from the passages of a real, embedded one. A quarter of its passages are copies, as
boilerplate is. Each of the rest splices two real passages that are near in meaning, and blends their vectors with
noise. Queries are the 50 questions, embedded by the real model.
"""

import argparse
import resource
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
from search_quality import load_questions

from edgar_assets.semantic.embedder import load_embedder
from edgar_assets.semantic.filters import Filters
from edgar_assets.semantic.index import optimize_index, rebuild_index, using_index
from edgar_assets.semantic.search import FIRST_DEPTH, search
from edgar_assets.semantic.vectors import MODEL_STATE, stored_model, to_column, to_matrix
from edgar_assets.settings import Settings
from edgar_assets.store import Store, Unit
from edgar_assets.store.tables.corpus import DOCUMENTS, FILING_CHUNKS, FILINGS, PARSED
from edgar_assets.store.tables.meaning import EMBEDDED, EMBEDDINGS

PASSAGES_PER_CHUNK = 2  # as in the corpus's 10-Ks
CHUNKS_PER_COMPANY = 4000
NEIGHBOURS = 50
# Ten years of one company: form, how many, and chunks in each.
HISTORY = [("10-K", 10, 200), ("10-Q", 30, 50), ("8-K", 50, 10)]
ITEMS = {"10-K": ["1", "1A", "7", "8", "8"], "10-Q": ["1", "1", "2", "2", "1A"], "8-K": ["2.02", None]}
START = datetime(2015, 1, 1, tzinfo=UTC)

FILTERS = {
    "none": lambda cik: {},
    "form": lambda cik: {"forms": "10-K"},
    "as_of": lambda cik: {"as_of": "2021-06-30T12:00"},
    "Item, a year": lambda cik: {"items": "1A", "from_date": "2023-01-01", "to_date": "2023-12-31"},
    "exhibit": lambda cik: {"exhibits": "EX-99"},
    "company": lambda cik: {"companies": cik},
    "company, form, as_of": lambda cik: {"companies": cik, "forms": "10-Q", "as_of": "2019-01-01"},
}


class Inventor:
    def __init__(self, sample):
        rows = sample.query("select distinct on (text) text, vector from embeddings order by text")
        self.texts, self.vectors = rows["text"].to_list(), to_matrix(rows["vector"].to_arrow())
        parts = np.array_split(self.vectors, len(self.texts) // 1000 + 1)
        self.near = np.vstack([np.argpartition(-part @ self.vectors.T, NEIGHBOURS)[:, :NEIGHBOURS] for part in parts])
        self.random = np.random.default_rng(0)

    def passages(self, count):
        first, third, fourth = self.random.integers(len(self.texts), size=(3, count))
        second = self.near[first, self.random.integers(NEIGHBOURS, size=count)]
        is_new = self.random.random(count) > 0.25
        share = np.where(is_new, self.random.uniform(0.2, 0.8, count), 1).astype(np.float32)
        vectors = share[:, None] * self.vectors[first] + (1 - share[:, None]) * self.vectors[second]
        vectors += 0.25 * is_new[:, None] * (self.vectors[third] - self.vectors[fourth])  # noise, shaped like real data
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        texts = [splice(self.texts[a], self.texts[b], cut) for a, b, cut in zip(first, second, share, strict=True)]
        return texts, vectors.astype(np.float16).astype(np.float32)

    def company(self, cik):
        chunks = []
        forms = [(form, size) for form, count, size in HISTORY for _ in range(count)]
        for serial, (form, size) in enumerate(forms):
            accession = f"{cik:010}-00-{serial:06}"
            filing = {"accession": accession, "cik": cik, "company_id": str(cik), "form": form}
            filing["filed_at"] = START + timedelta(seconds=int(self.random.integers(3652 * 86400)))
            for at in range(size):
                item = ITEMS[form][at * len(ITEMS[form]) // size]
                document = {"document_id": f"{accession}|{int(not item)}", "type": form if item else "EX-99.1"}
                chunks.append(filing | document | {"chunk_idx": at, "item": item})
        return pl.DataFrame(chunks)


def splice(first, second, share):
    if share == 1:
        return first
    return first[: first.find(" ", int(len(first) * share))] + second[second.find(" ", int(len(second) * share)) :]


def conform(table, frame):
    return frame.select(name if name in frame.columns else pl.lit(None).alias(name) for name in table.column_names)


def generate(arguments):
    with Store(Settings(home=arguments.sample)) as sample:
        inventor, model = Inventor(sample), stored_model(sample)
    with Store(Settings(home=arguments.home), create=True) as store:
        with store.state.edit(MODEL_STATE) as state:
            state["model"] = model
        for cik in range(1, arguments.chunks // CHUNKS_PER_COMPANY + 1):
            chunks = inventor.company(cik)
            texts, vectors = inventor.passages(PASSAGES_PER_CHUNK * len(chunks))
            passages = chunks[np.arange(len(texts)) // PASSAGES_PER_CHUNK].with_columns(text=pl.Series(texts))
            chunk, length = ["document_id", "chunk_idx"], pl.col("text").str.len_chars()
            passages = passages.with_columns(text_end=(length + 2).cum_sum().over(chunk) - 2).with_columns(
                text_start=pl.col("text_end") - length, model=pl.lit(model), vector=pl.Series(to_column(vectors))
            )
            joined = passages.group_by(chunk, maintain_order=True).agg(pl.col("text").str.join("\n\n"))
            rows = {
                FILINGS: chunks.unique("accession"),
                DOCUMENTS: chunks.unique("document_id"),
                FILING_CHUNKS: chunks.with_columns(joined["text"]),
            }
            units = [Unit(accession, str(cik)) for accession in rows[FILINGS]["accession"]]
            store.commit(PARSED, units, {table: conform(table, frame) for table, frame in rows.items()})
            store.commit(EMBEDDED, units, {EMBEDDINGS: conform(EMBEDDINGS, passages.drop("text"))})
        print(store.count(FILINGS, FILING_CHUNKS, EMBEDDINGS))


def index(arguments):
    started = time.perf_counter()
    with Store(Settings(home=arguments.home)) as store:
        rebuild_index(store)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        size = sum(path.stat().st_size for path in (store.home / "search").rglob("*"))
        print(store.count(FILING_CHUNKS, EMBEDDINGS))
    print(f"{time.perf_counter() - started:.0f} s, peak memory {peak / 1e9:.2f} GB, {size / 1e9:.1f} GB on disk")


def recall(store, questions, cases):
    """The share of the ten nearest passages that a search finds. Copies tie, so they are compared by distance."""
    with using_index(store) as both:
        passages, _ = both.passages.current(store, store.ledger.seq())
    found = []
    for vector, filters in zip(load_embedder(store.settings).embed(questions), cases, strict=False):
        condition = Filters(**filters).condition(store)
        truth = passages.nearest(vector, condition, 10, exact=True)
        nearest = passages.nearest(vector, condition, FIRST_DEPTH)[:10]
        found += [cosine >= truth[-1][1] - 1e-4 for _, cosine, _ in nearest] + [False] * (len(truth) - len(nearest))
    return np.mean(found)


def query(arguments):
    questions = [each["question"] for each in load_questions()]
    with Store(Settings(home=arguments.home)) as store:
        print(store.count(FILING_CHUNKS, EMBEDDINGS))
        ciks = store.query("select distinct cik from filings order by cik")["cik"].to_list()
        for question in questions:
            search(question, store=store)
        filtered = []
        for name, make in FILTERS.items():
            cases, times = [make(cik) for cik in np.random.default_rng(0).choice(ciks, len(questions)).tolist()], []
            for question, filters in zip(questions, cases, strict=True):
                started = time.perf_counter()
                hits = search(question, store=store, **filters)
                times.append(1000 * (time.perf_counter() - started))
                assert hits, question
            filtered += times if name != "none" else []
            found = recall(store, questions[: arguments.recall_queries], cases) if arguments.recall_queries else np.nan
            median, p95 = np.percentile(times, [50, 95])
            print(f"{name:22} hybrid median {median:5.1f} ms  p95 {p95:5.1f} ms   vector recall@10 {found:.3f}")
        print(f"All filtered hybrid queries: p95 {np.percentile(filtered, 95):.1f} ms")


def live(arguments):
    """From the commit of an 8-K, or of its correction, to a hybrid search that shows it."""
    filing = {"accession": "live", "document_id": "live|0", "company_id": "0", "form": "8-K", "filed_at": START}
    with Store(Settings(home=arguments.home)) as store:
        search("warm up", store=store)
        times, word = [], "nothing"
        for _ in range(10):
            old_word, word = word, f"word{time.time_ns()}"
            rows = pl.DataFrame([filing | {"chunk_idx": at, "text": f"We sold plant {at}. {word}"} for at in range(10)])
            tables = {FILINGS: rows[:1], DOCUMENTS: rows[:1], FILING_CHUNKS: rows}
            started = time.perf_counter()
            unit = Unit("live", "0", basis=store.ledger.seq())
            store.commit(PARSED, [unit], {table: conform(table, frame) for table, frame in tables.items()})
            assert search(word, store=store)[0].accession == "live"
            times.append(time.perf_counter() - started)
            assert not any(old_word in hit.text for hit in search(old_word, store=store) if hit.accession == "live")
        print(
            f"Commit to hit: median {np.median(times):.2f} s, slowest {max(times):.2f} s; no old hit after a correction"
        )
        store.retire(PARSED, ["live"])
        started = time.perf_counter()
        optimize_index(store)
        print(f"Folding the updates into the index: {time.perf_counter() - started:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    steps = {step.__name__: step for step in (generate, index, query, live)}
    parser.add_argument("step", choices=steps)
    parser.add_argument("home", type=Path)
    parser.add_argument("--sample", type=Path)
    parser.add_argument("--chunks", type=int, default=1_000_000)
    parser.add_argument("--recall-queries", type=int, default=20, help="for each filter; exact search is slow")
    arguments = parser.parse_args()
    steps[arguments.step](arguments)


if __name__ == "__main__":
    main()
