"""Recall and mean reciprocal rank of each search mode on 50 model-labelled questions.

    python benchmarks/search_quality.py DATA_FOLDER

The folder holds the corpus's 10-Ks, embedded. A hit is right if it is from the labelled filing's company and holds the
locating words, since a company repeats itself from year to year.
"""

import argparse
import csv
from pathlib import Path
from statistics import mean

from edgar_assets.semantic.search import search
from edgar_assets.settings import Settings
from edgar_assets.store import Store

QUESTIONS = Path(__file__).with_name("search_questions.csv")


def load_questions():
    with QUESTIONS.open(newline="") as file:
        return list(csv.DictReader(file))


def plain(text):
    return " ".join(text.casefold().split())


def rank_of_answer(store, question, company, mode):
    hits = search(question["question"], mode=mode, store=store)
    right = (hit.company_id == company and plain(question["locating_words"]) in plain(hit.text) for hit in hits)
    return next((rank for rank, is_right in enumerate(right, 1) if is_right), None)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("home", type=Path)
    questions = load_questions()
    with Store(Settings(home=parser.parse_args().home)) as store:
        companies = dict(store.query("select accession, company_id from filings").rows())
        for question in questions:
            texts = store.query("select text from filing_chunks", accessions=[question["accession"]])["text"]
            if not any(plain(question["locating_words"]) in plain(text) for text in texts):
                raise SystemExit(f"{question['accession']} is absent, or lacks {question['locating_words']!r}.")
        chunks = store.query("select count(*) from filing_chunks").item()
        print(f"{len(questions)} questions over {len(companies):,} filings, {chunks:,} chunks")
        for mode in ("keyword", "vector", "hybrid"):
            ranks = [rank_of_answer(store, each, companies[each["accession"]], mode) for each in questions]
            recall = {top: mean(bool(rank and rank <= top) for rank in ranks) for top in (1, 10)}
            mrr = mean(1 / rank if rank else 0 for rank in ranks)
            print(f"{mode:8} recall@1 {recall[1]:.2f}  recall@10 {recall[10]:.2f}  MRR@10 {mrr:.3f}")


if __name__ == "__main__":
    main()
