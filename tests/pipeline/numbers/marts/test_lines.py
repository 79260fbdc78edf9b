"""Which of one filing's concepts make a line: an invented company for each way in which filers tag it."""

import pytest

from tests.pipeline.filed import fact, lines, report, shown

FY22, FY23, END23 = "2022-01-01 2022-12-31", "2023-01-01 2023-12-31", "2023-12-31"
CONTRACTS = "RevenueFromContractWithCustomerExcludingAssessedTax"
INCLUDING_TAX = "RevenueFromContractWithCustomerIncludingAssessedTax"
ALL_CASH = "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents"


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


def sheet(*debts):
    return shown(4, [*lines(END23, Assets=900), *debts, *lines(END23, LiabilitiesAndStockholdersEquity=900)])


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
    "bank_with_funds_sold": (
        "cash",
        lines(END23, Assets=900, CashAndDueFromBanks=20, InterestBearingDepositsInBanks=50, FederalFundsSold=30),
    ),
    "bank_with_its_own_total": ("cash", lines(END23, Assets=900, CashAndDueFromBanks=20, **{ALL_CASH: 100})),
    "office_trust": (
        "capital_expenditure",
        lines(
            FY23,
            PaymentsToAcquireOtherProductiveAssets=60,
            PaymentsForCapitalImprovements=10,
            PaymentsForTenantImprovements=30,
        ),
    ),
    "utility_with_other_property": (
        "property_plant_equipment",
        lines(END23, Assets=900, PropertyPlantAndEquipmentNet=9, PublicUtilitiesPropertyPlantAndEquipmentNet=100),
    ),
    "acquired_research_under_the_wider_concept": (
        "research_and_development",
        lines(FY23, ResearchAndDevelopmentExpense=9, ResearchAndDevelopmentExpenseExcludingAcquiredInProcessCost=100),
    ),
    "own_line_of_debt_that_a_note_repeats": (
        "long_term_debt",
        sheet(fact("x:LongTermDebtAndLeases", END23, 104)) + shown(9, lines(END23, LongTermDebtNoncurrent=100)),
    ),
    "depositary_shares": (
        "shares_basic",
        lines(FY23, NetIncomeLoss=1)
        + lines(FY23, "USD/shares", EarningsPerShareBasic=10)
        + lines(FY23, "shares", WeightedAverageNumberOfSharesOutstandingBasic=100)
        + [fact("dei:EntityCommonStockSharesOutstanding", END23, 110, "shares")],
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


# What a 10-K tags, and the lines of debt that can be trusted.
PARTIAL_DEBTS = {
    "own_concept_for_current_maturities": (
        sheet(*lines(END23, LongTermDebtNoncurrent=300, NotesPayableCurrent=90), fact("x:DebtCurrentPart", END23, 40)),
        ["long_term_debt"],
    ),
    "mortgages_as_long_term_debt": (
        sheet(*lines(END23, SecuredDebt=100, SeniorNotes=200, CommercialPaper=20))
        + shown(9, lines(END23, LongTermDebt=100)),
        ["short_term_debt"],
    ),
    "listed_notes_beside_advances": (lines(END23, Assets=900, LongTermDebt=9, AdvancesFromFederalHomeLoanBanks=80), []),
}
MARGIN_IN_A_NOTE = shown(4, lines(FY23, Revenues=100, NetIncomeLoss=1)) + shown(9, lines(FY23, GrossProfit=30))

FILINGS = [
    *(report(name, 1, "10-K", "2024-02-01", facts) for name, (facts, _) in REVENUES.items()),
    *(report(name, 1, "10-K", "2024-02-01", facts) for name, facts in NO_REVENUES.items()),
    *(report(name, 1, "10-K", "2024-02-01", facts) for name, (_, facts) in OTHER_LINES.items()),
    *(report(name, 1, "10-K", "2024-02-01", facts) for name, (facts, _) in PARTIAL_DEBTS.items()),
    report("margin_in_a_note", 1, "10-K", "2024-02-01", MARGIN_IN_A_NOTE),
]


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


def test_a_much_larger_rival_concept_is_flagged(ask):
    flagged = "finding = 'revenue_concepts_disagree'"
    assert ask("driller_with_hedge_losses", "expected, found", flagged, "quality_findings") == [(100, 230)]
    assert ask("utility", "found", flagged, "quality_findings") == []


@pytest.mark.parametrize("company", PARTIAL_DEBTS)
def test_debt_that_misses_borrowings_is_withheld(ask, company):
    assert [metric for (metric,) in ask(company, "metric", "metric like '%debt'")] == PARTIAL_DEBTS[company][1]
    assert ask(company, "finding", "subject like 'total_debt%'", "quality_findings") == [("partial_debt",)]


def test_a_margin_that_only_a_note_gives_is_not_gross_profit(ask):
    assert ask("margin_in_a_note", "value", "metric in ('revenue', 'gross_profit')") == [(100,)]
