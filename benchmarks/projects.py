"""The project layer: what a model would be sent, and resolution at size."""

import os
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

from benchmarks.bench import Bench, open_store
from benchmarks.measure import timed
from benchmarks.project_accuracy import merge_scores
from benchmarks.report import figure, share, table
from edgar_assets.pipeline.projects.candidates import CandidateBuilder
from edgar_assets.pipeline.projects.mentions import MentionBuilder
from edgar_assets.semantic.embedder import load_embedder
from edgar_assets.settings import Settings
from edgar_assets.store.tables.projects.extraction import EXTRACTED, GATED
from spid.records import StoredMention
from spid.resolution import Resolver
from spid.taxonomy import load_taxonomy
from spid.timeline import build_history
from tests.stand_ins.openai import KEY, OpenAI

TOKENS_BY_FORM = """
    select regexp_extract(form, '^(10-K|10-Q|8-K)') as kind, count(distinct accession),
        sum(section_tokens)::bigint, sum(input_tokens)::bigint
    from extracted_sections join filings using (accession) where kind <> '' group by 1 order by 1
"""
MENTIONS_PER_COMPANY = 120
SITES = ("battery plant", "stamping plant", "distribution center", "research laboratory", "office campus")
SYLLABLES = ("ka", "lo", "mir", "ven", "tor", "sa", "bri", "dun", "el", "fos", "gar", "hul", "ix", "jo", "nep", "quo")


def tokens(bench: Bench) -> str:
    """The `openai` backend asks a loopback stand-in, which counts four characters as a token."""
    server = OpenAI()
    with bench.copy_of(bench.whole) as home, server.serving() as address:
        with open_store(home, workers=1) as store:
            store.retire(GATED, list(store.ledger.units(GATED)))
            cpu_seconds = timed(CandidateBuilder.run, store).cpu_seconds + timed(MentionBuilder.run, store).cpu_seconds
        with (
            patch.dict(os.environ, OPENAI_BASE_URL=address, OPENAI_API_KEY=KEY),
            open_store(home, extraction_backend="openai", spending_cap_usd=1000) as store,
        ):
            MentionBuilder.run(store)
            forms, requests = store.query(TOKENS_BY_FORM).rows(), len(server.requests)
            store.retire(EXTRACTED, list(store.ledger.units(EXTRACTED)))
            MentionBuilder.run(store)
    reports = [(eligible, sent) for form, _, eligible, sent in forms if form != "8-K"]
    rows = [
        *(
            [f"Tokens sent for a filing, over {filings} {form}s", f"{sent // filings:,}"]
            for form, filings, _, sent in forms
        ),
        [
            "Tokens sent for 10-Ks and 10-Qs, of those in their eligible sections",
            share(sum(sent for _, sent in reports), sum(eligible for eligible, _ in reports), 1),
        ],
        ["Requests at first; on a rebuild", f"{requests:,}; {len(server.requests) - requests}"],
        ["The gate and `rules` on the same filings", f"{figure(cpu_seconds)} s of CPU"],
    ]
    return table(["Extraction", "Result"], rows)


def resolution(bench: Bench) -> str:
    chance = random.Random(0)
    companies = [list(_mentions(str(company), chance)) for company in range(bench.size(2500, quick=5))]
    resolver, projects = Resolver(load_taxonomy(), load_embedder(Settings()).embed), {}

    def resolve() -> None:
        for mentions in companies:
            assignments = build_history(resolver.resolve(mentions)).assignments
            projects.update((row["mention_id"], row["project_id"]) for row in assignments)

    seconds = timed(resolve).seconds
    pairs = [((each.company_id, each.sic), projects[each.mention_id]) for mentions in companies for each in mentions]
    row = [f"{len(projects):,}", figure(seconds), merge_scores(pairs)]
    return table(["Generated mentions", "Seconds, with timelines", "Merge precision; recall"], [row])


def _mentions(company: str, chance: random.Random) -> Iterator[StoredMention]:
    """Of known projects, whose names, places and types come and go. The true project is kept in `sic`."""

    def word() -> str:
        return "".join(chance.choices(SYLLABLES, k=4)).title()

    towns = [word() for _ in range(MENTIONS_PER_COMPANY // 6)]
    sites = chance.sample([(town, site) for town in towns for site in SITES], MENTIONS_PER_COMPANY // 4)
    projects = [(word(), town, site, chance.randrange(10, 900) * 1e6, chance.randrange(32)) for town, site in sites]
    for number in range(MENTIONS_PER_COMPANY):
        truth = chance.randrange(len(projects))
        name, town, site, amount, first_quarter = projects[truth]
        quarter = first_quarter + chance.randrange(8)
        filed = datetime(2015, 1, 1, tzinfo=UTC) + timedelta(days=91 * quarter)
        said = _deal(name, chance) if truth % 3 == 0 else _site(name, town, site, chance)
        if chance.random() < 0.3:
            said |= {"amount": amount, "currency": "USD"}
        mention = StoredMention(f"m{company}-{number}", f"{company}-{quarter}", company, "new_facility", "in_progress")
        yield mention._replace(filed_at=filed, reported_on=filed.date(), char_start=number, sic=str(truth), **said)


def _deal(name: str, chance: random.Random) -> dict[str, object]:
    name += chance.choice(["", ", Inc.", " Holdings"])
    return {"project_type": "transaction", "name": name, "subject": "acquisition", "partners": [name]}


def _site(name: str, town: str, site: str, chance: random.Random) -> dict[str, object]:
    said, wording = {}, chance.random()
    if wording < 0.6:
        said["name"] = f"{name} {chance.choice(['project', 'facility'])}"
    if wording > 0.3:
        said |= {"subject": site, "location": town, "town": town, "region": "Ohio", "country": "US"}
    if chance.random() < 0.1:
        said["project_type"] = "facility_expansion"
    return said
