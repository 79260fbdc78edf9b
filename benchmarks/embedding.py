"""Embedding beside sentence-transformers' defaults, and the share of passages that the cache saves."""

import json
import random
from collections.abc import Callable
from functools import cache

import numpy as np

from benchmarks.bench import Bench
from benchmarks.folder import Report
from benchmarks.measure import timed
from benchmarks.peers import contestant, title
from benchmarks.report import LeftOutError, figure, share, table
from edgar_assets import read_filing
from edgar_assets.semantic.embedder import load_embedder
from edgar_assets.semantic.passages import PassageSplitter
from edgar_assets.semantic.runtimes import OpenVino, Vectors
from edgar_assets.settings import Settings

PEER = "sentence-transformers"


def speed(bench: Bench) -> str:
    """Each runtime gets the same passages, after a warm-up."""
    if not bench.has_peers:
        raise LeftOutError("it needs a peer")
    settings, passages = Settings(), [text for report in bench.usual_reports[::4] for text in _passages(report)]
    texts = random.Random(0).sample(passages, min(len(passages), bench.size(800, quick=64)))
    with bench.workspace() as work:
        (work / "texts.json").write_text(json.dumps(texts))
        peer, _ = contestant(PEER, "embed", settings.embedding_model, work / "texts.json", work / "vectors.npy")
        reference = _normalized(np.load(work / "vectors.npy"))
    runtimes = {
        "Our default, in bf16 if the CPU has it": load_embedder(settings).embed,
        "Ours in f32, as on a CPU without bf16": OpenVino(settings.embedding_model, "f32").embed,
    }
    rows = [[f"{title(PEER)}, with its defaults", figure(len(texts) / peer["seconds"]), "", ""]]
    for name, embed in runtimes.items():
        seconds, vectors = _embedded(embed, texts)
        cosine = (vectors * reference).sum(axis=1).min()
        rows.append([name, figure(len(texts) / seconds), figure(peer["seconds"] / seconds), f"{cosine:.5f}"])
    return table([f"{len(texts)} passages", "Passages a second", "Times the first", "Lowest cosine with it"], rows)


def _embedded(embed: Callable[[list[str]], Vectors], texts: list[str]) -> tuple[float, Vectors]:
    made: list[Vectors] = []
    embed(texts[:64])
    return timed(lambda: made.append(embed(texts))).seconds, _normalized(made[0])


def _normalized(vectors: Vectors) -> Vectors:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def reuse(bench: Bench) -> str:
    """A passage comes from the cache exactly when its text has been seen, so no model runs."""
    annual = (report for report in bench.contents.reports if report.form == "10-K" and report.period_end)
    by_year = {(report.cik, report.period_end.year): report for report in annual}
    pairs = [(by_year[cik, year - 1], report) for (cik, year), report in by_year.items() if (cik, year - 1) in by_year]
    counts = []
    for prior, report in bench.some(pairs, "two 10-Ks of one company from consecutive years"):
        seen, texts = set(_passages(prior)), _passages(report)
        counts.append((sum(text in seen for text in texts), len(texts)))
    counts.sort(key=lambda pair: pair[0] / pair[1])
    overall = share(*map(sum, zip(*counts, strict=True)))
    row = ["Passages that come from the cache", overall, share(*counts[0]), share(*counts[-1])]
    return table([f"{len(counts)} pairs of consecutive 10-Ks", "In all", "Fewest", "Most"], [row])


@cache
def _passages(report: Report) -> list[str]:
    settings = Settings()
    splitter = PassageSplitter(load_embedder(settings).tokenizer, settings.passage_tokens, settings.passage_overlap)
    chunks = [chunk.text for chunk in read_filing(report.path, report.form).documents[0].chunks]
    return [passage.text for cut in splitter.cut(chunks) for passage in cut]
