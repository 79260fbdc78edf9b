"""The gate, `rules` and resolution, scored on the labelled paragraphs of the folder's filings."""

import hashlib
from collections import Counter
from collections.abc import Hashable, Iterator
from math import comb
from pathlib import Path

from benchmarks.bench import Bench, open_store
from benchmarks.labels import Label, labels_by_file, letters
from benchmarks.report import LeftOutError, share, table, tally
from edgar_assets.filings import decompress
from edgar_assets.store import Store


def accuracy(bench: Bench) -> str:
    """A label locates its paragraph by its first and last words, and each project in it by an `anchor`."""
    labelled, checks, merges = labels_by_file(bench, "projects"), {}, []

    def check(name: str, is_so: object) -> None:
        checks.setdefault(name, []).append(bool(is_so))

    with open_store(bench.whole) as store:
        for label, paragraph, gated, mentions in _paragraphs(store, labelled):
            if label["stratum"] == "random":
                check("Random paragraphs that pass the gate", paragraph[len(paragraph) // 2 - 40 :][:80] in gated)
            if mentions:
                check("Paragraphs with a mention that have a project", label["projects"])
            if label["projects"]:
                check("Paragraphs with a project that get a mention", mentions)
            for project in label["projects"]:
                check("Projects that pass the gate", letters(project["anchor"]) in gated)
                if mentions:
                    mentions.remove(mention := max(mentions, key=lambda each: _likeness(project, each)))
                    check("Type right", mention["project_type"] == project["type"])
                    check("Status right", mention["status"] == project["status"])
                    merges.append((project["key"], mention["project_id"]))
    if not checks:
        raise LeftOutError("no labelled filing is among those that were ingested")
    rows = [[name, tally(each)] for name, each in sorted(checks.items())]
    return table(["Labelled paragraphs", "Result"], [*rows, ["Merge precision; recall", merge_scores(merges)]])


def _paragraphs(store: Store, labelled: dict[Path, list[Label]]) -> Iterator[tuple[Label, str, str, list[Label]]]:
    """Each label with its paragraph, all of its filing that passed the gate, and the mentions that quote it."""
    accessions = dict(store.query("select raw_sha256, accession from filings").rows())
    for path, labels in labelled.items():
        if not (accession := accessions.get(hashlib.sha256(decompress(path.read_bytes())).hexdigest())):
            continue
        text, gated = (
            letters(" ".join(store.query(sql, accessions=[accession]).to_series().drop_nulls()))
            for sql in ("select markdown from documents order by sequence", "select text from project_candidates")
        )
        mentions = store.query("from project_mentions where accession = ?", [accession]).to_dicts()
        for label in (label for label in labels if not label["ambiguous"]):
            start, last = text.index(letters(label["first"])), letters(label["last"])
            paragraph = text[start : text.index(last, start) + len(last)]
            yield label, paragraph, gated, [each for each in mentions if letters(each["quote"]) in paragraph]


def _likeness(project: Label, mention: Label) -> tuple[bool, int]:
    labelled, given = (
        set(f"{each['name'] or ''} {each['location'] or ''}".lower().split()) for each in (project, mention)
    )
    return letters(project["anchor"]) in letters(mention["quote"]), len(labelled & given)


def merge_scores(pairs: list[tuple[Hashable, Hashable]]) -> str:
    """Of the true project and the given one for each mention, over every two mentions."""

    def alike(keys: list[Hashable]) -> int:
        return sum(comb(size, 2) for size in Counter(keys).values())

    both, same, joined = alike(pairs), alike([true for true, _ in pairs]), alike([given for _, given in pairs])
    return f"{share(both, joined)}; {share(both, same)}"
