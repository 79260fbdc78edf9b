"""Invented companies, one for each way in which statements mislead, built together."""

from datetime import date

from tests.pipeline.filed import fact, lines, report, shown

FY22, FY23, FY24 = (f"{year}-01-01 {year}-12-31" for year in (2022, 2023, 2024))
NINE22, NINE23, NINE24 = (f"{year}-01-01 {year}-09-30" for year in (2022, 2023, 2024))
CONTRACTS = "RevenueFromContractWithCustomerExcludingAssessedTax"
WHOLE_EQUITY = "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest"
END23 = "2023-12-31"
DISCONTINUED = "IncomeLossFromDiscontinuedOperationsNetOfTax"
CLASS = "us-gaap:StatementClassOfStockAxis"


def per_share(period, eps, shares):
    return lines(period, "USD/shares", EarningsPerShareBasic=eps) + lines(
        period, "shares", WeightedAverageNumberOfSharesOutstandingBasic=shares
    )


def year(period, revenue):
    return lines(period, Revenues=revenue, NetIncomeLoss=10)


FILINGS = [
    report("amortizer", 1, "10-Q", "2023-11-01", year(NINE23, 70), lines(NINE23, Depreciation=9)),
    report("amortizer", 2, "10-K", "2024-02-01", year(FY23, 100), lines(FY23, DepreciationAndAmortization=50)),
    report(
        "opening_equity",
        1,
        "10-K",
        "2024-02-01",
        lines(END23, Assets=200, Liabilities=90, MinorityInterest=10, **{WHOLE_EQUITY: 110}),
        lines("2021-12-31", Assets=150, **{WHOLE_EQUITY: 80}),
    ),
    report("plain", 1, "10-K", "2023-02-01", year(FY22, 80), lines("2022-12-31", Assets=100, StockholdersEquity=-5)),
    report("plain", 2, "10-Q", "2023-11-01", year(NINE23, 70), year(NINE22, 55), per_share(NINE23, 3, 10)),
    report("plain", 3, "10-K", "2024-02-01", year(FY23, 100), year(FY22, 81), per_share(FY23, 4, 10)),
    report("plain", 4, "10-K/A", "2024-03-01", year(FY23, 100), lines("2023-12-31", Assets=300, StockholdersEquity=1)),
    report("plain", 5, "DEF 14A", "2024-04-01", lines(FY23, NetIncomeLoss=10_000)),
    report("reported", 1, "10-Q", "2023-11-01", year(NINE23, 70)),
    report("reported", 2, "10-K", "2024-02-01", year(FY23, 100), year("2023-10-01 2023-12-31", 31)),
    report("seller", 1, "10-K", "2023-02-01", year(FY22, 100)),
    report("seller", 2, "10-Q", "2023-11-01", year(NINE23, 75)),
    report("seller", 3, "10-K", "2024-02-01", year(FY23, 60), year(FY22, 60)),
    report("seller", 4, "10-Q", "2024-11-01", year(NINE24, 48), year(NINE23, 45)),
    report("seller", 5, "10-K", "2025-02-01", year(FY24, 64), year(FY23, 60)),
    report("newcomer", 1, "10-Q", "2023-08-01", year("2023-01-01 2023-06-30", 45), year("2023-04-01 2023-06-30", 25)),
    report("gap", 1, "10-Q", "2023-05-01", year("2023-01-01 2023-03-31", 20)),
    report("gap", 2, "10-Q", "2023-11-01", year(NINE23, 75), year("2023-07-01 2023-09-30", 30)),
    report("unseen_sale", 1, "10-Q", "2023-11-01", year(NINE23, 75)),
    report("unseen_sale", 2, "10-K", "2025-02-01", year(FY24, 84), year(FY23, 80), lines(FY23, **{DISCONTINUED: 3})),
    report("unseen_original", 1, "10-Q", "2023-11-01", year(NINE23, 75)),
    report("unseen_original", 2, "10-K/A", "2024-06-01", year(FY23, 130)),
    report("weeks", 1, "10-K", "2023-03-01", year("2022-01-02 2022-12-31", 9), year("2020-12-27 2022-01-01", 8)),
    report("weeks", 2, "10-Q", "2023-10-10", year("2023-01-01 2023-09-09", 7), year("2022-01-02 2022-09-10", 6)),
    report("sloppy", 1, "10-K", "2024-02-01", year(FY23, 100)),
    report("sloppy", 2, "10-K", "2025-02-01", year(FY24, 110), year("2022-12-31 2023-12-31", 100)),
    report("splitter", 1, "10-K", "2023-02-01", year(FY22, 1), per_share(FY22, 4, 10)),
    report("splitter", 2, "10-K", "2024-02-01", year(FY23, 1), per_share(FY23, 5, 10), per_share(FY22, 4, 10)),
    report("splitter", 3, "10-K", "2025-02-01", year(FY24, 1), per_share(FY24, 2, 40), per_share(FY23, 1.25, 40)),
    report("undated", 1, "10-Q", "2023-11-01", year(NINE23, 70)),
    report("undated", 2, "10-K", None, shown(7, year(FY23, 100))),
    report("undated_original", 1, "10-K", None, year(FY23, 100)),
    report("undated_original", 2, "10-K", "2025-02-01", year(FY24, 110), year(FY23, 101)),
    report(
        "classes",
        1,
        "10-K",
        "2024-02-01",
        lines(
            "2023-12-31", Assets=100, LiabilitiesAndStockholdersEquity=100, StockholdersEquity=30, MinorityInterest=5
        ),
        lines("2023-12-31", RedeemableNoncontrollingInterestEquityCarryingAmount=2),
        [
            fact("dei:EntityCommonStockSharesOutstanding", "2024-01-20", n, "shares", dimensions={CLASS: f"x:{n}"})
            for n in (3, 4)
        ],
    ),
    report("lopsided", 1, "10-K", "2024-02-01", lines("2023-12-31", Assets=100, Liabilities=50, StockholdersEquity=30)),
    report(
        "fees_in_a_note",
        1,
        "10-K",
        "2024-02-01",
        shown(
            4, [fact("x:Sales", FY23, 100), *lines(FY23, CostsAndExpenses=90, OperatingIncomeLoss=10, NetIncomeLoss=8)]
        ),
        shown(9, lines(FY23, DepreciationAndAmortization=2, **{CONTRACTS: 4})),
    ),
    report("slip", 1, "10-K", "2024-02-01", year(FY23, 5000)),
    report("slip", 2, "10-K", "2025-02-01", year(FY24, 6), year(FY23, 5)),
    report(
        "twice", 1, "10-K", "2024-02-01", lines("2023-12-31", Assets=9, LongTermDebtCurrent=7, ShortTermBorrowings=7)
    ),
    report("cover_only", 1, "10-K", "2024-02-01", [fact("dei:DocumentType", FY23, None, None, text="10-K")]),
    report("carrier", 1, "10-K", "2024-02-01", lines(FY23, Revenues=100, CostOfRevenue=9, OperatingIncomeLoss=10)),
    report(
        "health_insurer",
        1,
        "10-K",
        "2024-02-01",
        lines(FY23, Revenues=100, CostOfGoodsAndServicesSold=9, PolicyholderBenefitsAndClaimsIncurredNet=70),
    ),
    report("all_current", 1, "10-K", "2024-02-01", lines(END23, Assets=9, LongTermDebt=0, ConvertibleDebtCurrent=7)),
    report("maker", 1, "10-K", "2024-02-01", lines(FY23, Revenues=100, CostOfRevenue=70, OperatingIncomeLoss=10)),
]


def test_an_opening_balance_with_the_minority_in_it_is_not_the_shareholders_equity(ask):
    assert ask("opening_equity", "value", "metric = 'shareholders_equity'") == [(100,)]


def test_a_narrow_concept_is_not_subtracted_from_a_wide_one(ask):
    assert ask("amortizer", "value", "metric = 'depreciation_amortization' and is_quarterly") == []
    assert ask("amortizer", "found", "finding = 'withheld_derivation'", "quality_findings") == [(41,)]


def test_a_part_that_only_a_note_gives_is_not_taken_for_the_line(ask):
    assert ask("fees_in_a_note", "value", "metric in ('revenue', 'depreciation_amortization')") == []
    assert ask("fees_in_a_note", "finding", "subject = 'revenue'", "quality_findings") == [("missing_line",)]


def test_the_fourth_quarter_is_derived_for_money_only_and_known_with_its_inputs(ask):
    columns, where = "metric, value, is_derived, period_start", "fiscal_period = 'Q4' and fiscal_year = 2023"
    assert ask("plain", columns, where) == [
        (name, value, True, date(2023, 10, 1))
        for name, value in [("consolidated_net_income", 0), ("net_income", 0), ("revenue", 30)]
    ]
    assert ask("plain", columns, where, as_of="2024-01-31") == []


def test_a_reported_quarter_beats_a_derived_one(ask):
    assert ask("reported", "value, is_derived", "metric = 'revenue' and is_quarterly") == [(31, False)]


def test_trailing_years_include_fiscal_years(ask):
    found = ask("plain", "period_end, fiscal_period, value", "metric = 'revenue' and is_ttm")
    assert [row[1:] for row in found] == [("FY", 81), ("TTM", 80 + 70 - 55), ("FY", 100)]


def test_a_restatement_shows_only_from_its_own_date(ask):
    question = (
        "plain",
        "value, first_value, is_restated, accession",
        "metric = 'revenue' and fiscal_year = 2022 and is_annual",
    )
    assert ask(*question) == [(81, 80, True, "plain-003")]
    assert ask(*question, as_of="2024-01-31") == [(80, 80, False, "plain-001")]


def test_a_proxy_statement_is_no_source(ask):
    assert ask("plain", "value", "metric = 'net_income' and fiscal_year = 2023 and is_annual") == [(10,)]


def test_periods_on_different_bases_are_not_subtracted_until_both_are_recast(ask):
    question = "seller", "value", "metric = 'revenue' and fiscal_period = 'Q4' and fiscal_year = 2023"
    assert ask(*question, as_of="2024-06-30") == []
    assert ask("seller", "found", "finding = 'withheld_derivation'", "quality_findings", "2024-06-30") == [(-15,)]
    assert ask(*question) == [(15,)]


def test_a_year_without_a_sold_business_is_not_combined_with_a_report_from_before_the_sale(ask):
    assert ask("unseen_sale", "metric", "fiscal_period = 'Q4'") == [("consolidated_net_income",), ("net_income",)]


def test_an_amended_year_whose_original_is_absent_gives_no_fourth_quarter(ask):
    assert ask("unseen_original", "metric", "fiscal_period = 'Q4'") == []


def test_a_quarter_whose_report_is_absent_comes_from_the_next(ask):
    columns, where = "fiscal_period, value, is_derived", "metric = 'revenue' and is_quarterly"
    assert ask("newcomer", columns, where) == [("Q1", 20, True), ("Q2", 25, False)]
    assert ask("gap", columns, where) == [("Q1", 20, False), ("Q2", 25, True), ("Q3", 30, False)]


def test_years_of_52_or_53_weeks_and_quarters_of_12(ask):
    found = ask("weeks", "period_end, fiscal_year, fiscal_period", "metric = 'revenue' and not is_derived")
    assert [row[1:] for row in found] == [(2021, "FY"), (2022, "9M"), (2022, "FY"), (2023, "9M")]


def test_a_date_that_is_a_day_off_is_the_same_period(ask):
    assert ask("sloppy", "period_start", "metric = 'revenue'") == [(date(2023, 1, 1),), (date(2024, 1, 1),)]


def test_a_split_changes_the_share_basis_and_does_not_leak_back(ask):
    question = "splitter", "fiscal_year, value, year(share_basis)", "metric = 'eps_basic'"
    assert ask(*question) == [(2022, 4, 2022), (2023, 1.25, 2024), (2024, 2, 2024)]
    assert ask(*question, as_of="2024-12-31") == [(2022, 4, 2022), (2023, 5, 2022)]


def test_an_undated_filing_counts_only_in_the_present(ask):
    question = "undated", "value, chunk_idx, cik", "metric = 'revenue'"
    assert ask(*question) == [(30, 7, None), (70, None, None), (100, 7, None)]
    assert ask(*question, as_of="2030-01-01") == [(70, None, None)]


def test_an_undated_original_is_the_first_report_of_what_a_dated_filing_restates(ask):
    question = "undated_original", "value, first_value", "metric = 'revenue' and fiscal_year = 2023"
    assert (ask(*question), ask(*question, as_of="2030-01-01")) == ([(101, 100)], [(101, 101)])


def test_missing_totals_are_derived_and_marked(ask):
    assert ask("classes", "metric, value", "is_derived") == [
        ("shares_outstanding", 7),
        ("total_equity", 35),
        ("total_liabilities", 63),
    ]
    assert [ask(name, "value", "metric = 'gross_profit'") for name in ("maker", "carrier")] == [[(30,)], []]


def test_an_insurer_s_cost_of_products_is_not_its_cost_of_revenue(ask):
    assert ask("health_insurer", "metric", "true") == [("revenue",)]


def test_no_total_of_debt_is_less_than_its_current_part(ask):
    assert ask("all_current", "metric, value", "metric like '%debt'") == [("short_term_debt", 7)]


def test_an_amount_with_two_tags_is_added_once(ask):
    assert ask("twice", "value", "metric = 'short_term_debt'") == [(7,)]


def test_exceptions_are_explained(ask):
    assert ask("lopsided", "finding, found", "true", "quality_findings") == [
        ("missing_line", None),
        ("unbalanced_sheet", 80),
    ]
    assert ask("slip", "expected, found", "finding = 'sign_or_scale_changed'", "quality_findings") == [(5, 5000)]
    assert ask("cover_only", "finding", "true", "quality_findings") == [("no_statements",)]


def test_a_ratio_is_null_until_every_operand_is_known(ask):
    question = "plain", "value", "metric = 'return_on_assets' and fiscal_year = 2023 and is_annual", "derived_metrics"
    assert [ask(*question, day) for day in ("2024-01-31", "2024-02-01", None)] == [[], [(None,)], [(10 / 200,)]]


def test_a_return_on_negative_equity_is_null(ask):
    assert ask("plain", "distinct value", "metric = 'return_on_equity'", "derived_metrics") == [(None,)]
