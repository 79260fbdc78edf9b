"""Embedding against sentence-transformers' defaults, and the share of passages that the cache saves.

    python benchmarks/embedding.py speed CORPUS [--passages 1500]     (needs edgar-assets[gpu])
    python benchmarks/embedding.py cache CORPUS

Both read the 10-Ks in CORPUS/documents. `speed` gives every runtime the same passages, in turns, after a warm-up.
"""

import argparse
import random
import re
import time
from functools import partial
from pathlib import Path

import numpy as np

from edgar_assets import read_filing
from edgar_assets.semantic.embedder import load_embedder
from edgar_assets.semantic.passages import Cutter
from edgar_assets.semantic.runtimes import OpenVino, SentenceTransformers
from edgar_assets.settings import Settings

ROUNDS = 3
SETTINGS = Settings()


def passages_of(path):
    cutter = Cutter(load_embedder(SETTINGS).tokenizer, SETTINGS.passage_tokens, SETTINGS.passage_overlap)
    chunks = [chunk.text for document in read_filing(path, "10-K").documents for chunk in document.chunks]
    return [passage.text for cut in cutter.cut(chunks) for passage in cut]


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def speed(reports, arguments):
    from sentence_transformers import SentenceTransformer

    texts = random.Random(0).sample([text for path in reports[::8] for text in passages_of(path)], arguments.passages)
    model = SETTINGS.embedding_model
    reference = SentenceTransformer(model)
    runtimes = {
        f"sentence-transformers' defaults ({reference.device.type})": partial(
            reference.encode, show_progress_bar=False
        ),
        "openvino (bf16 if the CPU has it)": OpenVino(model).embed,
        "openvino (f32)": OpenVino(model, "f32").embed,
        f"our sentence-transformers runtime ({reference.device.type})": SentenceTransformers(model).embed,
    }
    seconds, vectors = dict.fromkeys(runtimes, 0.0), {name: [] for name in runtimes}
    for embed in runtimes.values():
        embed(texts[:64])
    for turn in range(ROUNDS):
        for name, embed in runtimes.items():
            started = time.perf_counter()
            vectors[name].append(unit(embed(texts[turn::ROUNDS])))
            seconds[name] += time.perf_counter() - started
    baseline = next(iter(runtimes))
    print(f"{len(texts):,} passages")
    for name in runtimes:
        cosine = (np.vstack(vectors[name]) * np.vstack(vectors[baseline])).sum(axis=1).min()
        rate, ratio = len(texts) / seconds[name], seconds[baseline] / seconds[name]
        print(f"{name:42} {rate:6.0f} a second  {ratio:4.1f}x  lowest cosine {cosine:.5f}")


def cache(reports, arguments):
    """A passage comes from the cache exactly when its text has been seen, so this needs no model run."""
    by_year = {
        (found[1], int(found[2])): path for path in reports if (found := re.match(r"(.+)_10-K_(\d{4})", path.name))
    }
    reused = total = 0
    for (company, year), path in by_year.items():
        if prior := by_year.get((company, year - 1)):
            before, texts = set(passages_of(prior)), passages_of(path)
            count = sum(text in before for text in texts)
            reused, total = reused + count, total + len(texts)
            print(f"{company:6} {year}  {count / len(texts):4.0%} of {len(texts):,}")
    print(f"All: {reused / total:.1%} of {total:,} passages are in the report of the year before")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    steps = {step.__name__: step for step in (speed, cache)}
    parser.add_argument("step", choices=steps)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--passages", type=int, default=1500)
    arguments = parser.parse_args()
    steps[arguments.step](sorted((arguments.corpus / "documents").glob("*_10-K_*")), arguments)


if __name__ == "__main__":
    main()
