"""Invented companies, one for each way in which statements mislead, built together."""

from datetime import date

import pytest

from edgar_assets.pipeline.marts.build import build_marts
from edgar_assets.settings import Settings
from edgar_assets.store import Store
from tests.pipeline.filed import commit, fact, lines, report, shown

FY22, FY23, FY24 = (f"{year}-01-01 {year}-12-31" for year in (2022, 2023, 2024))
NINE22, NINE23, NINE24 = (f"{year}-01-01 {year}-09-30" for year in (2022, 2023, 2024))
CONTRACTS = "RevenueFromContractWithCustomerExcludingAssessedTax"
INCLUDING_TAX = "RevenueFromContractWithCustomerIncludingAssessedTax"
WHOLE_EQUITY = "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest"
CLASS = "us-gaap:StatementClassOfStockAxis"


def products(**sales):
    return [fact(CONTRACTS, FY23, n, dimensions={"srt:ProductOrServiceAxis": f"x:{name}"}) for name, n in sales.items()]


# What a 10-K tags, and the revenue that its income statement shows.
REVENUES = {
    "retailer": (lines(FY23, Revenues=100, **{CONTRACTS: 97}), 100),
    "bank": (lines(FY23, InterestIncomeExpenseNet=70, NoninterestIncome=30, **{CONTRACTS: 20}), 100),
    "bank_tagging_fees_as_revenues": (lines(FY23, InterestIncomeExpenseNet=70, NoninterestIncome=30, Revenues=9), 100),
    "broker": (lines(FY23, Revenues=240, RevenuesNetOfInterestExpense=100), 100),
    "insurer": (lines(FY23, Revenues=100, PremiumsEarnedNet=90, **{CONTRACTS: 4}), 100),
    "landlord": (lines(FY23, OperatingLeaseLeaseIncome=95, **{CONTRACTS: 5}), 100),
    "utility": (lines(FY23, RegulatedAndUnregulatedOperatingRevenue=100, **{CONTRACTS: 103}), 100),
    "driller_with_hedge_losses": (
        lines(FY23, Revenues=100, CostsAndExpenses=130, OperatingIncomeLoss=-30, **{CONTRACTS: 230}),
        100,
    ),
    "one_segment_as_revenues": (lines(FY23, Revenues=10, **{CONTRACTS: 100}), 100),
    "subtotal_as_revenues": (shown(4, lines(FY23, Revenues=80, **{CONTRACTS: 100}, NetIncomeLoss=1)), 100),
    "larger_figure_in_a_note": (
        shown(4, lines(FY23, **{CONTRACTS: 100}, NetIncomeLoss=1)) + shown(9, lines(FY23, Revenues=120)),
        100,
    ),
    "own_concept_for_the_total": ([fact("x:Sales", FY23, 100), *lines(FY23, GrossProfit=40, CostOfRevenue=60)], 100),
    "segments": ([*lines(FY23, Revenues=100), fact("Revenues", FY23, 170, dimensions={"x:Axis": "x:Gross"})], 100),
    "bank_with_a_gross_total": (
        lines(
            FY23,
            Revenues=230,
            InterestAndDividendIncomeOperating=200,
            InterestIncomeExpenseNet=70,
            NoninterestIncome=30,
        ),
        100,
    ),
    "tobacco": (lines(FY23, **{INCLUDING_TAX: 250, CONTRACTS: 100}, ExciseAndSalesTaxes=150), 100),
    "most_of_the_sales_as_revenues": (
        lines(FY23, Revenues=70, SalesRevenueNet=100, GrossProfit=40, CostOfRevenue=60),
        100,
    ),
    "rounded_totals": (
        lines(FY23, Revenues=5000, CostsAndExpenses=9000, OperatingIncomeLoss=-3999, **{CONTRACTS: 12_000}),
        5000,
    ),
    "tagged_by_product_only": (
        products(drug=90, royalty=10) + lines(FY23, OperatingExpenses=130, OperatingIncomeLoss=-30),
        100,
    ),
    "seller_of_a_patent": (lines(FY23, Revenues=100, OperatingExpenses=300, OperatingIncomeLoss=700), 100),
    "mortgage_trust": (lines(FY23, InterestAndDividendIncomeOperating=100, InterestIncomeExpenseNet=30), 100),
    "foreign": (
        lines(FY23, "TWD", ifrs_Revenue=100) + lines(FY22, "TWD", ifrs_Revenue=90) + lines(FY23, ifrs_Revenue=3),
        100,
    ),
}


# Filers that have no revenue, or give their total under a concept of their own.
NO_REVENUES = {
    "blank_check": lines(FY23, InterestAndDividendIncomeOperating=9, OperatingIncomeLoss=-2),
    "subletter": lines(FY23, OperatingLeaseLeaseIncome=1, OperatingExpenses=50, OperatingIncomeLoss=-50),
    "insurer_s_fees": lines(FY23, PremiumsEarnedNet=90, **{CONTRACTS: 4}),
    "bank_s_fees": lines(FY23, InterestIncomeExpenseAfterProvisionForLoanLoss=70, **{CONTRACTS: 9}),
    "listed_fees": lines(FY23, CostsAndExpenses=90, OperatingIncomeLoss=10, **{CONTRACTS: 4}),
    "products_and_their_subtotal": products(a=60, b=40, all=100)
    + lines(FY23, OperatingExpenses=90, OperatingIncomeLoss=10),
}

END23 = "2023-12-31"
CASH_FLOW = lines(FY23, NetCashProvidedByUsedInFinancingActivities=1)
EPS = lines(FY23, "USD/shares", EarningsPerShareDiluted=1)
# A line, and what a 10-K tags for which that line is 100.
OTHER_LINES = {
    "minority_in_the_equity_statement": (
        "net_income",
        shown(
            4,
            [
                *lines(FY23, ProfitLoss=100),
                *EPS,
                *lines(FY23, NetIncomeLossAttributableToNoncontrollingInterest=3),
                *CASH_FLOW,
            ],
        ),
    ),
    "minority_in_the_income_statement": (
        "net_income",
        shown(4, [*lines(FY23, ProfitLoss=103, NetIncomeLossAttributableToNoncontrollingInterest=3), *EPS, *CASH_FLOW]),
    ),
    "two_minorities": (
        "net_income",
        lines(
            FY23,
            ProfitLoss=105,
            NetIncomeLossAttributableToRedeemableNoncontrollingInterest=2,
            NetIncomeLossAttributableToNonredeemableNoncontrollingInterest=3,
        ),
    ),
    "partnership": (
        "shareholders_equity",
        lines(
            END23,
            Assets=200,
            PartnersCapitalIncludingPortionAttributableToNoncontrollingInterest=110,
            MinorityInterest=10,
        ),
    ),
    "wells_and_offices": (
        "capital_expenditure",
        lines(FY23, PaymentsToExploreAndDevelopOilAndGasProperties=95, PaymentsToAcquirePropertyPlantAndEquipment=5),
    ),
    "noncurrent_debt_under_the_total_s_concept": (
        "total_debt",
        shown(4, lines(END23, LongTermDebtCurrent=10, LongTermDebt=90, LiabilitiesAndStockholdersEquity=200)),
    ),
    "convertible_on_its_own_line": (
        "total_debt",
        shown(
            4,
            lines(END23, LongTermDebtNoncurrent=60, ConvertibleDebtNoncurrent=40, LiabilitiesAndStockholdersEquity=200),
        ),
    ),
    "listed_borrowings_that_are_the_current_debt": (
        "short_term_debt",
        lines(END23, Assets=900, ShortTermBorrowings=100, LongTermDebtCurrent=99.8),
    ),
    "listed_borrowings_that_are_paper_and_current_debt": (
        "short_term_debt",
        lines(END23, Assets=900, ShortTermBorrowings=100, LongTermDebtCurrent=30, CommercialPaper=65),
    ),
    "listed_borrowings_beside_current_debt": (
        "short_term_debt",
        lines(END23, Assets=900, ShortTermBorrowings=70, LongTermDebtCurrent=30, CommercialPaper=65),
    ),
    "listed_convertible_alone": ("total_debt", lines(END23, Assets=900, ConvertibleDebtNoncurrent=100)),
    "listed_minority_with_no_line_of_its_own": (
        "net_income",
        lines(FY23, ProfitLoss=100, NetIncomeLossAttributableToNoncontrollingInterest=0.1),
    ),
    "amortization_on_its_own_line": (
        "depreciation_amortization",
        lines(FY23, DepreciationAndAmortization=20, AmortizationOfIntangibleAssets=80),
    ),
    "amortization_within_the_line": (
        "depreciation_amortization",
        lines(FY23, DepreciationAndAmortization=100, AmortizationOfIntangibleAssets=80),
    ),
    "amortization_in_a_note": (
        "depreciation_amortization",
        shown(4, lines(FY23, OtherDepreciationAndAmortization=100) + CASH_FLOW)
        + shown(9, lines(FY23, AmortizationOfIntangibleAssets=5)),
    ),
    "convertible_in_a_note": (
        "total_debt",
        shown(4, lines(END23, LongTermDebtNoncurrent=100, LiabilitiesAndStockholdersEquity=200))
        + shown(9, lines(END23, ConvertibleDebtNoncurrent=40)),
    ),
}


def per_share(period, eps, shares):
    return lines(period, "USD/shares", EarningsPerShareBasic=eps) + lines(
        period, "shares", WeightedAverageNumberOfSharesOutstandingBasic=shares
    )


def year(period, revenue):
    return lines(period, Revenues=revenue, NetIncomeLoss=10)


FILINGS = [
    *(report(name, 1, "10-K", "2024-02-01", facts) for name, (facts, _) in REVENUES.items()),
    *(report(name, 1, "10-K", "2024-02-01", facts) for name, facts in NO_REVENUES.items()),
    *(report(name, 1, "10-K", "2024-02-01", facts) for name, (_, facts) in OTHER_LINES.items()),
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


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    with Store(Settings(home=tmp_path_factory.mktemp("data")), create=True) as store:
        commit(store, *FILINGS)
        assert not build_marts(store).held_back
        yield store


@pytest.fixture
def ask(built):
    def ask(company, columns, where, table="fundamentals", as_of=None):
        query = f"select {columns} from {table} where company_id = ? and {where} order by all"
        return built.query(query, [company], as_of=as_of).rows()

    return ask


@pytest.mark.parametrize("company", REVENUES)
def test_revenue_is_the_top_line_total(ask, company):
    assert ask(company, "value", "metric = 'revenue' and fiscal_year = 2023") == [(REVENUES[company][1],)]


@pytest.mark.parametrize("company", NO_REVENUES)
def test_other_income_or_a_part_is_not_taken_for_revenue(ask, company):
    assert ask(company, "value", "metric = 'revenue'") == []
    assert ask(company, "finding", "subject = 'revenue'", "quality_findings") == [("missing_line",)]


@pytest.mark.parametrize("company", OTHER_LINES)
def test_a_line_is_put_together_as_its_statement_shows_it(ask, company):
    assert ask(company, "value", f"metric = '{OTHER_LINES[company][0]}'") == [(100,)]


def test_an_opening_balance_with_the_minority_in_it_is_not_the_shareholders_equity(ask):
    assert ask("opening_equity", "value", "metric = 'shareholders_equity'") == [(100,)]


def test_a_narrow_concept_is_not_subtracted_from_a_wide_one(ask):
    assert ask("amortizer", "value", "metric = 'depreciation_amortization' and is_quarterly") == []
    assert ask("amortizer", "found", "finding = 'withheld_derivation'", "quality_findings") == [(41,)]


def test_a_part_that_only_a_note_gives_is_not_taken_for_the_line(ask):
    assert ask("fees_in_a_note", "value", "metric in ('revenue', 'depreciation_amortization')") == []
    assert ask("fees_in_a_note", "finding", "subject = 'revenue'", "quality_findings") == [("missing_line",)]


def test_a_much_larger_rival_concept_is_flagged(ask):
    flagged = "finding = 'revenue_concepts_disagree'"
    assert ask("driller_with_hedge_losses", "expected, found", flagged, "quality_findings") == [(100, 230)]
    assert ask("utility", "found", flagged, "quality_findings") == []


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
