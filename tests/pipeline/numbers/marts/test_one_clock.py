"""Adding later filings never changes an earlier as-of result."""

from datetime import date, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from edgar_assets.pipeline.numbers.marts.build import StatementMartBuilder
from tests.pipeline.filed import commit, lines, report

RELATIONS = [
    "facts",
    "fundamentals",
    "fundamental_versions",
    "derived_metrics",
    "derived_metric_versions",
    "quality_findings",
]
FIRST_DAY = date(2024, 1, 1)


def quarter_end(year, quarter):
    return date(year + quarter // 4, quarter % 4 * 3 + 1, 1) - timedelta(1)


@st.composite
def filings(draw):
    """A report that may restate, change concept or currency, split its shares, misdate a period, or come late."""
    year, quarter = draw(st.integers(2021, 2023)), draw(st.integers(1, 4))
    concept = draw(st.sampled_from(["Revenues", "SalesRevenueNet"]))
    unit = draw(st.sampled_from(["USD"] * 7 + ["EUR"]))
    amounts, facts = st.sampled_from([100, 100, 101, 150]), []
    for shown_year in (year, year - 1):
        end = quarter_end(shown_year, quarter) + timedelta(draw(st.sampled_from([0, 0, 0, 1])))
        periods = [(date(shown_year, 1, 1), end)]
        if quarter > 1 and draw(st.booleans()):
            periods.append((quarter_end(shown_year, quarter - 1) + timedelta(1), end))
        for period in periods:
            facts += lines(period, unit, **{concept: quarter * draw(amounts)}, NetIncomeLoss=draw(amounts) - 100)
            facts += lines(period, "shares", WeightedAverageNumberOfSharesOutstandingBasic=draw(amounts))
        if draw(st.integers(0, 5)) == 0:
            facts += lines(periods[0], unit, IncomeLossFromDiscontinuedOperationsNetOfTax=3)
        if draw(st.booleans()):
            facts += lines((end,), unit, Assets=draw(amounts), Liabilities=60, StockholdersEquity=40)
    return "10-K" if quarter == 4 else "10-Q", facts


def test_later_filings_never_change_an_earlier_as_of_result(store):
    histories = []

    @settings(max_examples=40)
    @given(st.lists(st.tuples(filings(), st.sampled_from([*range(6), None])), min_size=5, max_size=10))
    def collect(history):  # one build for all the examples is much faster than one for each
        histories.append(history)

    collect()
    # Company 100 * n + day has only the filings of history n that were public on that day; day 99 has them all.
    days = (1, 3, 4)
    reports = [
        report(100 * n + day, number, form, None if filed is None else FIRST_DAY + timedelta(filed), facts)
        for n, history in enumerate(histories)
        for day in (*days, 99)
        for number, ((form, facts), filed) in enumerate(history)
        if day == 99 or (filed is not None and filed <= day)
    ]
    commit(store, *reports)
    assert not StatementMartBuilder.run(store).failures

    def rows(relation, day, as_of=None):
        query = rf"""
            select cik // 100,
                regexp_replace(columns(* exclude (cik, company_id))::varchar, '\d+-(\d\d\d)\b', '\1', 'g')
            from {relation} where cik % 100 = {day} order by all"""
        with store.reading(query, as_of=as_of) as db:
            return db.sql(query).fetchall()

    for relation in RELATIONS:
        for day in days:
            then = rows(relation, day)
            assert then == rows(relation, 99, FIRST_DAY + timedelta(day))
            assert 0 < len(then) < len(rows(relation, 99))
