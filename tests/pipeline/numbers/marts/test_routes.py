"""A figure is one row, known at the right instant, whether a document, companyfacts or both give it."""

from datetime import date

import pytest

from edgar_assets.pipeline.numbers.companyfacts import CompanyFactsBuilder, import_companyfacts
from edgar_assets.pipeline.numbers.marts.build import StatementMartBuilder
from edgar_assets.settings import Settings
from edgar_assets.store import Store, Unit
from edgar_assets.store.tables.corpus import PARSE_OUTCOMES, PARSED
from tests.pipeline.filed import commit, companyfacts, lines, report

END, DAY = "2023-12-31", "2024-02-01"
DOCUMENT, LISTED, BOTH, UNDATED, BACKDATED, WITHDRAWN, LONE, LONE_UNDATED = range(1, 9)
ACCEPTED = {DOCUMENT: f"{DAY}T16:00", BOTH: f"{DAY}T16:00", UNDATED: None, BACKDATED: "2024-02-02T09:00"}
WITHOUT_ACCESSION = {LONE: DAY, LONE_UNDATED: None}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    with Store(Settings(home=tmp_path_factory.mktemp("data"), workers=1), create=True) as store:
        for cik, at in (ACCEPTED | WITHOUT_ACCESSION).items():
            header = {"filing_date": date.fromisoformat(DAY), "period_end": date.fromisoformat(END)}
            header |= {"accession": f"sha256-{cik}"} if cik in WITHOUT_ACCESSION else {}
            commit(store, report(cik, 1, "10-K", at, lines(END, Assets=10), **header))
        for cik in range(LISTED, LONE_UNDATED + 1):
            listed = [(concept, END, 10, f"{cik}-001", DAY) for concept in ("Assets", "Liabilities")]
            again = [("Liabilities", END, 4, f"{cik}-002", "2024-06-03")] * (cik == LONE_UNDATED)
            import_companyfacts(store, companyfacts(cik, *listed, *again))
        CompanyFactsBuilder.run(store)
        deleted = Unit(f"{WITHDRAWN}-001", str(WITHDRAWN), basis=store.ledger.seq(), state="withdrawn")
        outcome = PARSE_OUTCOMES.from_tuples([(deleted.key, "withdrawn", "The SEC deleted it.")])
        store.commit(PARSED, [deleted], {PARSE_OUTCOMES: outcome})
        assert not StatementMartBuilder.run(store).failures
        yield store


@pytest.mark.parametrize(
    ("as_of", "known"),
    [
        (f"{DAY}T15:59", []),
        (f"{DAY}T16:00", [DOCUMENT, BOTH]),
        (DAY, [DOCUMENT, LISTED, BOTH, UNDATED, LONE, LONE_UNDATED]),
        (None, [DOCUMENT, LISTED, BOTH, UNDATED, BACKDATED, LONE, LONE_UNDATED]),
    ],
)
@pytest.mark.parametrize(
    "rows", ["facts where concept = 'us-gaap:Assets'", "fundamental_versions where metric = 'total_assets'"]
)
def test_one_row_from_the_instant_that_it_was_public(built, rows, as_of, known):
    assert built.query(f"select cik, value from {rows} order by cik", as_of=as_of).rows() == [
        (cik, 10) for cik in known
    ]


def test_a_second_report_of_a_lone_document_s_period_is_not_taken_for_it(built):
    found = built.query("select cited_as from matched_documents order by cik")
    assert found.rows() == [(f"{LONE}-001",), (f"{LONE_UNDATED}-001",)]


def test_a_company_known_only_from_companyfacts_has_a_name(built):
    assert built.query("select name from companies where cik = ?", [LISTED]).rows() == [("Invented",)]
