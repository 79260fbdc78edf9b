"""The runner, with a stage of the tests' own."""

from dataclasses import replace

import polars as pl
import pytest

from edgar_assets.errors import DeclarationError, RunError, StoreError
from edgar_assets.plugins import ACCESSION, FILED_AT, PARSED, Builder, Column, Stage, Table
from edgar_assets.store import Unit
from edgar_assets.store.tables import RELATIONS, STAGES, TABLES
from tests.store.units import filing_batch

STAGE = Stage("measures", unit="accession", inputs=(PARSED,))
MEASURES = Table(
    name="measures",
    description="One row per filing.",
    stage=STAGE,
    key=("accession",),
    known_at="filed_at",
    columns=(ACCESSION, FILED_AT, Column("value", "INTEGER", "A number.")),
)
QUERY = "select accession, filed_at, 1 as value from filings"


@pytest.fixture
def filled(store, monkeypatch):
    for registry, entry in ((RELATIONS, MEASURES), (TABLES, MEASURES), (STAGES, STAGE)):
        monkeypatch.setitem(registry, "measures", entry)
    for company in range(12):
        store.commit(*filing_batch({f"{company:02}-{n}": 1 for n in range(5)}, company=f"{company:02}"))
    return store


def run(store, build, version=1, **options):
    attributes = {"stage": STAGE, "version": version, "batch_size": 25, "build": lambda self, batch: build(batch)}
    return type("Measure", (Builder,), attributes).run(store, **options)


def measure(batch):
    return {MEASURES: batch.query(QUERY)}


def measured(store):
    return set(store.query("from measures")["accession"])


def test_bad_units_fail_alone_and_are_tried_again_only_on_request(filled):
    def build(batch):
        batch.counts["seen"] = len(batch.keys)
        return {MEASURES: batch.query(QUERY.replace("1", "if(accession in ('00-3', '07-0'), 1e12, 1)::bigint"))}

    outcome = run(filled, build)
    assert (outcome.counts, sorted(outcome.failures)) == ({"filings": 58, "seen": 58, "failed": 2}, ["00-3", "07-0"])
    assert (len(measured(filled)), run(filled, measure).counts) == (58, {})
    assert run(filled, measure, retry_failed=True).counts == {"filings": 2}
    assert (len(measured(filled)), filled.ledger.failures(STAGE)) == (60, [])


def test_a_value_that_a_function_refuses_fails_only_its_unit(filled):
    query = QUERY.replace("1", "year(strptime(if(accession = '04-4', 'never', '2020'), '%Y'))")
    assert list(run(filled, lambda batch: {MEASURES: batch.query(query)}).failures) == ["04-4"]


def test_a_failure_is_cleared_when_the_change_that_caused_it_is_undone(filled):
    run(filled, measure)
    assert run(filled, lambda batch: 1 / 0 if "00-1" in batch.keys else measure(batch), version=2).counts["failed"] == 1
    assert (run(filled, measure).counts, filled.ledger.failures(STAGE)) == ({"filings": 60}, [])


def test_the_rows_of_a_unit_that_is_marked_as_failed_are_left_out(filled):
    def build(batch):
        if "00-1" in batch.keys:
            batch.fail("00-1", "It is odd.")
        return measure(batch)

    assert run(filled, build).problems == ["00-1: It is odd."]
    assert (len(measured(filled)), "00-1" in measured(filled)) == (59, False)


def test_code_that_fails_every_unit_stops_early_but_known_failures_block_nothing(filled):
    with pytest.raises(RunError, match=r"50 failures in a row.*ZeroDivisionError"):
        run(filled, lambda batch: 1 / 0)
    outcome = run(filled, lambda batch: 1 / 0 if min(batch.keys) < "10" else measure(batch), retry_failed=True)
    assert outcome.counts == {"filings": 10, "failed": 50}


def fail_with(error):
    raise error


@pytest.mark.parametrize(
    ("build", "error", "message"),
    [
        (lambda batch: batch.query("select nothing from filings"), RunError, "measures cannot be built.*nothing"),
        (lambda batch: batch.query("from holdings"), DeclarationError, "outside the batch.*holding_lines"),
        (lambda batch: batch.query("from embeddings"), DeclarationError, "not among its inputs: embeddings"),
        (lambda batch: {MEASURES: batch.query("from filings")}, DeclarationError, "lack the column value"),
        (lambda batch: batch.query(QUERY), DeclarationError, "must give its rows as"),
        (lambda batch: {MEASURES: [{"value": 1}]}, DeclarationError, "must be a Polars frame"),
        (lambda batch: {MEASURES: batch.store.query(QUERY)}, DeclarationError, "not in its batch"),
        (lambda batch: fail_with(StoreError("The disk is full.")), StoreError, "full"),
        (lambda batch: fail_with(RuntimeError("Query interrupted")), RuntimeError, "interrupted"),
    ],
)
def test_a_fault_that_is_no_units_stops_the_run_and_blames_none(filled, build, error, message):
    with pytest.raises(error, match=message):
        run(filled, build)
    assert not filled.ledger.states(STAGE)


def test_a_revised_filing_takes_its_row_at_once(filled):
    run(filled, measure)
    filled.commit(*filing_batch({"03-2": 2}, company="03", basis=filled.ledger.seq()))
    assert (len(measured(filled)), run(filled, measure).counts) == (59, {"filings": 1})


def test_committing_to_a_table_that_is_not_registered_is_an_error(filled):
    rows = pl.DataFrame({"accession": ["00-0"], "filed_at": [None], "value": [1]})
    for write in (filled.commit, filled.write):
        with pytest.raises(DeclarationError, match="others is not registered"):
            write(STAGE, [Unit("00-0")], {replace(MEASURES, name="others"): rows})
