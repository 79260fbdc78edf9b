"""How the `tickers` and `companies` views weigh what is stated."""

import pytest

from edgar_assets.semantic.companies import company_ids
from edgar_assets.store.tables.tickers import INSIDER_FORM, ITEM_5, XBRL_NAME
from tests.pipeline.acquisition.steps import list_filings, of
from tests.pipeline.stated_tickers import COVER, state


def current(store, as_of=None):
    return store.query("select ticker, cik from tickers where is_current order by all", as_of=as_of).rows()


def test_covers_date_a_change_of_ticker_and_its_reuse(store):
    state(store, (1, 2020, COVER, "OLD"), (1, 2021, COVER, ""), (1, 2022, COVER, "NEW"))
    state(store, (2, 2019, COVER, "GONE"), (3, 2023, COVER, "GONE"))
    assert current(store, "2019-01-01") == []
    assert current(store, "2021-12-31") == [("GONE", 2), ("OLD", 1)]
    assert current(store) == [("GONE", 3), ("NEW", 1)]
    named = "select ticker from companies where cik = 1"
    assert (store.query(named, as_of="2021-12-31").item(), store.query(named).item()) == ("OLD", "NEW")


def test_the_secs_list_outranks_a_cover(store, sec, edgar):
    state(store, (1, 2020, COVER, "ACME"))
    edgar.company(2, "ACME")
    list_filings(store, sec, of("ACME"))
    assert (current(store, "2021-01-01"), current(store)) == ([("ACME", 1)], [("ACME", 2)])


def everything(store, as_of=None):
    """Tickers as "cik ticker", in brackets if former; and each company's."""
    rows = store.query("select cik || ' ' || ticker, is_current from tickers order by all", as_of=as_of).rows()
    own = store.query("select cik, tickers from companies where ticker is not null", as_of=as_of).rows()
    return [text if is_current else f"({text})" for text, is_current in rows], dict(own)


CASES = {
    "a later Item 5 ends an earlier one's ticker": (
        [(1, 2005, ITEM_5, "OLD"), (1, 2006, ITEM_5, "NEWB NEWA")],
        (["1 NEWA", "1 NEWB", "(1 OLD)"], {1: ["NEWB", "NEWA"]}),
    ),
    "a cover ends weaker ones": (
        [(1, 2005, ITEM_5, "OLD"), (1, 2006, INSIDER_FORM, "ODL"), (1, 2020, COVER, "NEW")],
        (["1 NEW", "(1 ODL)", "(1 OLD)"], {1: ["NEW"]}),
    ),
    "weaker ones neither end nor displace a cover's": (
        [(1, 2012, COVER, "A B"), (1, 2013, ITEM_5, "B"), (1, 2014, INSIDER_FORM, "C"), (1, 2015, XBRL_NAME, "D")],
        (["1 A", "1 B", "1 C"], {1: ["A", "B"]}),
    ),
    "a Form 4 does not end the other classes": (
        [(1, 2005, ITEM_5, "A B"), (1, 2006, INSIDER_FORM, "B"), (1, 2012, INSIDER_FORM, "B")],
        (["1 A", "1 B"], {1: ["A", "B"]}),
    ),
    "nor those of another Form 4": (
        [(1, 2005, INSIDER_FORM, "A"), (1, 2012, INSIDER_FORM, "B")],
        (["1 A", "1 B"], {1: ["B", "A"]}),
    ),
    "until years of them have named only another": (
        [(1, 2005, INSIDER_FORM, "OLD"), (1, 2006, INSIDER_FORM, "NEW"), (1, 2009, INSIDER_FORM, "NEW")],
        (["1 NEW", "(1 OLD)"], {1: ["NEW"]}),
    ),
    "one slip does not become the main ticker": (
        [(1, 2005, INSIDER_FORM, "ACME"), (1, 2006, INSIDER_FORM, "ACME"), (1, 2007, INSIDER_FORM, "AMCE")],
        (["1 ACME", "1 AMCE"], {1: ["ACME", "AMCE"]}),
    ),
    "an Item 5 that repeats a cover ends a slip": (
        [(1, 2012, COVER, "ACME"), (1, 2013, INSIDER_FORM, "AMCE"), (1, 2014, ITEM_5, "ACME")],
        (["1 ACME", "(1 AMCE)"], {1: ["ACME"]}),
    ),
    "an old template revives nothing": (
        [(1, 2005, ITEM_5, "OLD"), (1, 2006, ITEM_5, "NEW"), (1, 2007, INSIDER_FORM, "OLD")],
        (["1 NEW", "(1 OLD)"], {1: ["NEW"]}),
    ),
    "a subsidiary does not take its parent's": (
        [(1, 2012, ITEM_5, "ACME"), (2, 2013, INSIDER_FORM, "ACME"), (3, 2018, XBRL_NAME, "ACME")],
        (["1 ACME"], {1: ["ACME"]}),
    ),
    "a ticker that was given up is free": (
        [(1, 2012, COVER, "ACME"), (1, 2013, COVER, "NEW"), (2, 2014, INSIDER_FORM, "ACME")],
        (["(1 ACME)", "1 NEW", "2 ACME"], {1: ["NEW"], 2: ["ACME"]}),
    ),
    "a reused ticker keeps its history": (
        [(1, 2001, ITEM_5, "V"), (2, 2009, ITEM_5, "V"), (3, 2020, COVER, "V")],
        (["(1 V)", "(2 V)", "3 V"], {3: ["V"]}),
    ),
    "a file name counts while nothing else speaks": (
        [(1, 2010, XBRL_NAME, "OLD"), (1, 2011, XBRL_NAME, "NEW"), (2, 2010, XBRL_NAME, "BRKA")],
        (["1 NEW", "2 BRKA"], {1: ["NEW"], 2: ["BRKA"]}),
    ),
    "and leaves no trace once something does": (
        [(2, 2010, XBRL_NAME, "BRKA"), (2, 2011, INSIDER_FORM, "BRK-A"), (2, 2012, XBRL_NAME, "BRKA")],
        (["2 BRK-A"], {2: ["BRK-A"]}),
    ),
}


@pytest.mark.parametrize(("statements", "expected"), CASES.values(), ids=CASES)
def test_sources_are_weighed_and_a_later_filing_changes_nothing_before_it(store, statements, expected):
    *earlier, last = sorted(statements, key=lambda statement: statement[1])
    state(store, *earlier)
    before = everything(store)
    state(store, last)
    assert everything(store) == expected
    assert everything(store, f"{last[1]}-01-01") == before


def test_every_reader_sees_the_source_of_the_time(store):
    state(store, (1, 2010, XBRL_NAME, "F"), (1, 2011, INSIDER_FORM, "F"), (1, 2012, ITEM_5, "F"), (1, 2020, COVER, "F"))
    query = "select source, ticker_source, year(first_seen) from tickers{0} join companies{0} using (cik, ticker)"
    with store.connect() as today:
        for year, source in {2010: XBRL_NAME, 2011: INSIDER_FORM, 2019: ITEM_5, 2020: COVER}.items():
            by_macro = today.execute(query.format(f"_as_of('{year}-12-31')")).fetchall()
            with store.connect(f"{year}-12-31") as then:
                assert then.execute(query.format("")).fetchall() == by_macro == [(source, source, 2010)]


def test_the_secs_list_ends_weak_statements_and_keeps_its_tickers(store, sec, edgar):
    state(store, (1, 2005, ITEM_5, "OLD"), (2, 2090, INSIDER_FORM, "ACME"), (1, 2090, XBRL_NAME, "ACM"))
    edgar.company(1, "ACME")
    list_filings(store, sec, of("ACME"))
    assert everything(store) == (["1 ACME", "(1 OLD)"], {1: ["ACME"]})
    assert store.query("select source from tickers where is_current").item() == "sec"


def test_a_ticker_means_its_holder_of_the_time_or_else_todays(store):
    state(store, (1, 2005, ITEM_5, "GOOG"), (2, 2020, COVER, "GOOG"), (3, 2020, COVER, "F"))
    assert company_ids(store, ["goog", "F"], "2010-01-01") == ["1", "3"]
    assert company_ids(store, ["goog", "F"]) == ["2", "3"]
