"""Measures the project layer.

    python benchmarks/projects.py tokens DATA_FOLDER     what a model would be sent, and the speed of gate and rules
    python benchmarks/projects.py resolve [--mentions N] resolution of generated mentions, with the real embedder
    python benchmarks/projects.py score LABELS.jsonl     accuracy of the chosen backend on your labelled paragraphs

DATA_FOLDER is a dataset that has been ingested. A copy of it asks a loopback stand-in, never a real model.
"""

import argparse
import json
import os
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from math import comb
from pathlib import Path

from edgar_assets.pipeline.projects.candidates import gate_filings
from edgar_assets.pipeline.projects.mentions import extract_mentions, model_backend
from edgar_assets.semantic.embedder import load_embedder
from edgar_assets.settings import Settings, load_settings
from edgar_assets.store import Store
from edgar_assets.store.tables.projects.extraction import EXTRACTED, GATED
from spid.checking import Checker
from spid.gate import Gate
from spid.llm.prompt import Question, claims_of
from spid.places import load_gazetteer
from spid.records import Passage, Report
from spid.resolution import Resolver
from spid.rules import RulesBackend
from spid.taxonomy import load_taxonomy
from spid.timeline import follow

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.stand_ins.openai import KEY, OpenAI

BY_FORM = """
    select regexp_extract(form, '^(10-K|10-Q|8-K)') as form, count(distinct accession) as filings,
        sum(section_tokens)::bigint as eligible, sum(window_tokens)::bigint as windows,
        sum(input_tokens)::bigint as sent
    from extracted_sections join filings using (accession) where regexp_matches(form, '^(10-K|10-Q|8-K)')
    group by 1 order by 1
"""
COPY = {"catalog_url": None, "storage_url": None, "openai_batch": False}  # whatever the real dataset uses
SITES = ["battery plant", "stamping plant", "distribution center", "research laboratory", "office campus"]
SYLLABLES = ["ka", "lo", "mir", "ven", "tor", "sa", "bri", "dun", "el", "fos", "gar", "hul", "ix", "jo", "nep", "quo"]


def tokens(folder: Path) -> None:
    server = OpenAI()
    with tempfile.TemporaryDirectory() as scratch, server.serving() as address:
        os.environ |= {"OPENAI_BASE_URL": address, "OPENAI_API_KEY": KEY}
        home = Path(shutil.copytree(folder, Path(scratch, "data"), ignore=shutil.ignore_patterns("raw", "search")))
        with Store(Settings(**COPY, home=home, extraction_backend="rules", workers=1)) as store:
            store.retire(GATED, list(store.ledger.units(GATED)))
            for stage in (gate_filings, extract_mentions):
                started = time.process_time()
                counts = stage(store).counts
                print(f"{stage.__name__}: {dict(counts)} in {time.process_time() - started:.1f} s of CPU")
        with Store(Settings(**COPY, home=home, extraction_backend="openai", spending_cap_usd=1000)) as store:
            extract_mentions(store)
            totals = Counter()
            for row in store.query(BY_FORM).iter_rows(named=True):
                print(row, f"sent a filing: {row['sent'] // row['filings']}")
                if row.pop("form") != "8-K":
                    totals.update(row)
            print(f"10-K and 10-Q: windows are {totals['windows'] / totals['eligible']:.1%} of eligible tokens")
            print(f"10-K and 10-Q: {totals['sent'] / totals['eligible']:.1%} are sent, with prompt and schema")
            requests = len(server.requests)
            store.retire(EXTRACTED, list(store.ledger.units(EXTRACTED)))
            extract_mentions(store)
            print(f"requests: {requests} at first, {len(server.requests) - requests} to rebuild every filing")


def generate(count: int, per_company: int) -> list[list[Report]]:
    """Mentions of known projects, whose names, places and types come and go. The truth is kept in `sic`."""
    chance = random.Random(0)

    def word() -> str:
        return "".join(chance.choices(SYLLABLES, k=4)).title()

    companies = []
    for company in range(count // per_company):
        towns = [word() for _ in range(per_company // 6)]
        sites = chance.sample([(town, site) for town in towns for site in SITES], per_company // 4)
        projects = [(word(), town, site, chance.randrange(10, 900) * 1e6, chance.randrange(32)) for town, site in sites]
        reports = []
        for number in range(per_company):
            truth = chance.randrange(len(projects))
            name, town, site, amount, first_quarter = projects[truth]
            quarter = first_quarter + chance.randrange(8)
            filed = datetime(2015, 1, 1, tzinfo=UTC) + timedelta(days=91 * quarter)
            report = Report(f"m{company}-{number}", f"{company}-{quarter}", str(company), "new_facility", "in_progress")
            report = report._replace(filed_at=filed, reported_on=filed.date(), char_start=number, sic=str(truth))
            if truth % 3 == 0:
                name += chance.choice(["", ", Inc.", " Holdings"])
                report = report._replace(project_type="transaction", name=name, subject="acquisition", partners=[name])
            else:
                wording = chance.random()
                if wording < 0.6:
                    report = report._replace(name=f"{name} {chance.choice(['project', 'facility'])}")
                if wording > 0.3:
                    report = report._replace(subject=site, location=town, town=town, region="Ohio", country="US")
                if chance.random() < 0.1:
                    report = report._replace(project_type="facility_expansion")
            reports.append(report._replace(amount=amount, currency="USD") if chance.random() < 0.3 else report)
        companies.append(reports)
    return companies


def resolve(count: int, per_company: int) -> None:
    companies = generate(count, per_company)
    started, cpu = time.perf_counter(), time.process_time()
    resolver, projects = Resolver(load_taxonomy(), load_embedder(load_settings()).embed), {}
    for reports in companies:
        projects |= {row["mention_id"]: row["project_id"] for row in follow(resolver.resolve(reports)).assignments}
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    print(f"{len(projects):,} mentions of {len(companies):,} companies became {len(set(projects.values())):,} projects")
    print(f"with their timelines in {seconds:.1f} s ({cpu:.1f} s of CPU)")

    labels = [((each.company_id, each.sic), projects[each.mention_id]) for reports in companies for each in reports]
    both, same, joined = (
        sum(comb(size, 2) for size in Counter(keys).values()) for keys in (labels, *zip(*labels, strict=True))
    )
    print(f"pairwise precision {both / joined:.3f}, recall {both / same:.3f}")


def score(path: Path) -> None:
    """A model's replies and their cost go to the dataset in EDGAR_ASSETS_HOME, under its spending cap."""
    settings = load_settings()
    taxonomy = load_taxonomy(settings.taxonomy_file)
    gate, checker = Gate(taxonomy), Checker(taxonomy, load_gazetteer())
    labels = [json.loads(line) for line in path.read_text("utf-8-sig").splitlines() if line.strip()]
    gated = [gate.windows([Passage(path.name, 0, label["text"])], label.get("filer", "")) for label in labels]
    windows = {f"{path.name}:{n}@{window.start}": window for n, some in enumerate(gated) for window in some}
    if settings.extraction_backend == "openai":
        with Store(settings, create=True) as store:
            backend = model_backend(store, taxonomy)
            questions = {name: Question.about(window) for name, window in windows.items()}
            backend.buy(questions)
            claims = {
                windows[name]: claims_of(answer["mentions"]) for name, answer in backend.answers(questions).items()
            }
    else:
        claims = {window: RulesBackend(taxonomy, checker.gazetteer).extract(window) for window in windows.values()}

    total = Counter()
    for label, some in zip(labels, gated, strict=True):
        found = [mention for window in some for mention in checker.check(window, claims[window])[0]]
        wanted = label["projects"]
        total.update(wanted=bool(wanted), given=bool(found), both=bool(wanted and found), gated=bool(wanted and some))
        values = {
            "project_type": {mention.claim.project_type for mention in found},
            "status": {mention.claim.status for mention in found},
            "amount": {mention.total_cost.amount for mention in found if mention.total_cost},
        }
        for project in wanted if found else ():
            for field in values.keys() & project.keys():
                total.update({field: 1, f"right {field}": project[field] in values[field]})
    shares = {"gate recall": ("gated", "wanted"), "precision": ("both", "given"), "recall": ("both", "wanted")}
    shares |= {field: (f"right {field}", field) for field in ("project_type", "status", "amount")}
    for name, (part, whole) in shares.items():
        print(f"{name}: {total[part]:d} of {total[whole]:d}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("tokens").add_argument("folder", type=Path)
    commands.add_parser("score").add_argument("labels", type=Path)
    resolving = commands.add_parser("resolve")
    resolving.add_argument("--mentions", type=int, default=300_000)
    resolving.add_argument("--per-company", type=int, default=120)
    options = parser.parse_args()
    if options.command == "tokens":
        tokens(options.folder)
    elif options.command == "score":
        score(options.labels)
    else:
        resolve(options.mentions, options.per_company)
