from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from edgar_assets.pipeline.numbers.companyfacts import CompanyFactsBuilder, import_companyfacts
from edgar_assets.store.tables.numbers.facts import FILING_FACTS
from edgar_assets.store.tables.numbers.quality import FILING_FINDINGS
from tests.pipeline.filed import commit, companyfacts, fact, report, shown

END = "2023-12-31"
SEGMENT = "us-gaap:StatementBusinessSegmentsAxis"


def rows_of(*facts):
    _, rows = report(7, 1, "10-K", "2024-02-01", facts)
    return rows[FILING_FACTS].to_pylist(), rows[FILING_FINDINGS].to_pylist() if FILING_FINDINGS in rows else []


def test_a_fact_tagged_twice_is_one_row_with_the_precise_value_and_the_chunk_that_shows_it():
    (row,), findings = rows_of(
        *shown(1, [fact("Assets", END, 1_200_000_000, decimals=-8)]),
        fact("Assets", END, 1_234_000_000, decimals=-6),
        *shown(5, [fact("Assets", END, 1_234_000_000, decimals=-6)]),
    )
    assert (row["value"], row["document_id"], row["chunk_idx"], findings) == (1_234_000_000, "7-001|0", 5, [])


def test_duplicates_that_are_no_rounding_of_each_other_are_flagged():
    (row,), (finding,) = rows_of(fact("Assets", END, 1300, decimals=-2), fact("Assets", END, 1234, decimals=0))
    assert row["value"] == finding["expected"] == 1234
    assert (finding["finding"], finding["found"]) == ("conflicting_facts", 1300)


def test_unit_and_dimensions_are_part_of_the_key_in_any_order():
    rows, _ = rows_of(
        fact("Assets", END, 9),
        fact("Assets", END, 8, "EUR"),
        fact("Assets", END, 3, dimensions={"b:Axis": "x:B", "a:Axis": "x:A"}),
        fact("Assets", END, 3, dimensions={"a:Axis": "x:A", "b:Axis": "x:B"}),
    )
    assert [row["dimensions"] for row in rows] == ["{}", "{}", '{"a:Axis":"x:A","b:Axis":"x:B"}']


def test_an_unreadable_number_is_null_with_the_reason():
    (row,), (finding,) = rows_of(fact("Assets", END, None, problem="unknown format"))
    assert row["value"] is None
    assert "unknown format" in finding["explanation"]


@given(st.decimals(allow_nan=False, allow_infinity=False))
def test_no_digit_is_lost(number):
    (row,), findings = rows_of(fact("Assets", END, number))
    assert (Decimal(row["text"]) if findings else row["value"]) == number


def test_one_fact_by_two_routes_is_one_row(store):
    commit(store, report(7, 1, "10-K", "2024-02-01T16:00", shown(3, [fact("Assets", END, 10)])))
    listed = [("Assets", END, 10, "7-001", "2024-02-01"), ("Cash", END, 2, "7-001", "2024-02-01")]
    import_companyfacts(store, companyfacts(7, *listed, ("Assets", END, 11, "7-002", "2025-02-01")))
    CompanyFactsBuilder.run(store)
    query = "select value, source, chunk_idx from facts order by value"
    assert store.query(query).rows() == [(2, "companyfacts", None), (10, "filing", 3), (11, "companyfacts", None)]
    assert store.query(query, as_of="2024-02-01T17:00").rows() == [(10, "filing", 3)]
    assert store.query(query, as_of="2025-01-31").height == 2


def test_a_segment_s_figure_is_its_total_as_last_reported(store):
    def sales(value, **axes):
        dimensions = {f"srt:{axis}Axis": f"us-gaap:{member}Member" for axis, member in axes.items()}
        return fact("Revenues", f"2023-01-01 {END}", value, dimensions=dimensions | {SEGMENT: "x:Chips"})

    parts = [sales(4, ProductOrService="Product"), sales(-1, ConsolidationItems="IntersegmentElimination")]
    commit(
        store,
        report(7, 1, "10-K", "2024-02-01", [*parts, sales(9), sales(10, ConsolidationItems="OperatingSegments")]),
        report(7, 2, "10-K", "2025-02-01", [*parts, sales(11)]),
    )
    query = "select segment, metric, value from segments"
    assert store.query(query, as_of="2024-12-31").rows() == [("x:Chips", "revenue", 10)]
    assert store.query(query).rows() == [("x:Chips", "revenue", 11)]


def test_an_older_download_never_replaces_a_newer_one_and_a_rerun_does_nothing(store):
    old, new = ("Assets", END, 10, "a", "2024-02-01"), ("Assets", END, 11, "b", "2025-02-01")
    import_companyfacts(store, companyfacts(7, old, new))
    assert CompanyFactsBuilder.run(store).counts["companies"] == 1
    import_companyfacts(store, companyfacts(7, old))
    assert CompanyFactsBuilder.run(store).counts["companies"] == 0
    assert store.query("from facts").height == 2


def test_a_lost_file_fails_alone(store):
    lost = import_companyfacts(store, companyfacts(7, ("Assets", END, 1, "a", "2024-02-01")))
    import_companyfacts(store, companyfacts(8, ("Assets", END, 2, "b", "2024-02-01")))
    next(store.home.glob(f"raw/*/{lost.sha256}*")).unlink()
    assert CompanyFactsBuilder.run(store).counts == {"companies": 1, "failed": 1}
    assert store.query("select cik from facts").rows() == [(8,)]


def test_a_renamed_segment_is_not_there_twice(store):
    def sales(name, year):
        member = {"us-gaap:StatementBusinessSegmentsAxis": name}
        return [fact("Revenues", f"{year}-01-01 {year}-12-31", 5, dimensions=member)]

    old = report(1, 2, "10-K", "2024-02-01", sales("x:Drugs", 2023), sales("x:Drugs", 2022))
    commit(store, old, report(1, 1, "10-K", None, sales("x:Medicine", 2024), sales("x:Medicine", 2023)))
    query = "select segment from segments order by period_end"
    assert store.query(query)["segment"].to_list() == ["x:Drugs", "x:Medicine", "x:Medicine"]
    assert store.query(query, as_of="2030-01-01")["segment"].to_list() == ["x:Drugs", "x:Drugs"]
