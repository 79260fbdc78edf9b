"""Why a figure differs from the one first reported, and figures that their own statement contradicts."""

import pytest

from tests.pipeline.filed import lines, report

FY23 = "2023-01-01 2023-12-31"
CONTRACTS = "RevenueFromContractWithCustomerExcludingAssessedTax"


def earnings(income, eps, shares):
    return (
        lines(FY23, NetIncomeLoss=income)
        + lines(FY23, "USD/shares", EarningsPerShareBasic=eps)
        + lines(FY23, "shares", WeightedAverageNumberOfSharesOutstandingBasic=shares)
    )


def diluted(eps):
    shares = lines(FY23, "shares", WeightedAverageNumberOfDilutedSharesOutstanding=10)
    return earnings(-40, -4, 10) + shares + lines(FY23, "USD/shares", EarningsPerShareDiluted=eps)


def cash_flows(investing):
    return lines(
        FY23,
        NetCashProvidedByUsedInOperatingActivities=90,
        NetCashProvidedByUsedInInvestingActivities=investing,
        NetCashProvidedByUsedInFinancingActivities=-20,
        EffectOfExchangeRateOnCashAndCashEquivalents=1,
        CashAndCashEquivalentsPeriodIncreaseDecrease=41,
    )


# A line, the year as first reported and as repeated, and the reason for the difference.
CASES = {
    "same": ("revenue", lines(FY23, Revenues=7), lines(FY23, Revenues=7), None),
    "restated": ("revenue", lines(FY23, Revenues=3_496e6), lines(FY23, Revenues=3_495e6), "restatement"),
    "from_nothing": ("revenue", lines(FY23, Revenues=0), lines(FY23, Revenues=5), "restatement"),
    "new_standard": ("revenue", lines(FY23, SalesRevenueNet=90), lines(FY23, **{CONTRACTS: 96}), "restatement"),
    "now_in_millions": ("revenue", lines(FY23, Revenues=480_763e3), lines(FY23, Revenues=480e6), "rounding"),
    "sign": (
        "income_tax",
        lines(FY23, IncomeTaxExpenseBenefit=-7),
        lines(FY23, IncomeTaxExpenseBenefit=7),
        "sign_or_scale",
    ),
    "split": ("eps_basic", earnings(40, 4, 10), earnings(40, 1, 40), "split"),
    "lower_earnings": ("eps_basic", earnings(40, 4, 10), earnings(20, 2, 10), "restatement"),
    "wider": ("interest_expense", lines(FY23, InterestExpenseDebt=7), lines(FY23, InterestExpense=9), "concept"),
    "shares_in_thousands": ("shares_basic", earnings(4e7, 4, 1e7), earnings(4e7, 4, 1e4), None),
    "antidilutive": ("eps_diluted", diluted(-4), diluted(-1), None),
    "outflow_without_its_sign": ("investing_cash_flow", cash_flows(-30), cash_flows(30), None),
}


FILINGS = [
    filing
    for company, (_, first, repeated, _) in CASES.items()
    for filing in (
        report(company, 1, "10-K", "2024-02-01", first),
        report(company, 2, "10-K/A", "2024-06-01", repeated),
        report(company, 3, "8-K", "2024-09-01", repeated),
    )
]


@pytest.mark.parametrize("company", CASES)
def test_a_revision_has_its_reason_and_the_filing_that_made_it(built, company):
    metric, _, _, reason = CASES[company]
    query = "select revision, is_restated, revised_in from fundamentals where company_id = ? and metric = ?"
    expected = (reason, reason == "restatement", reason and f"{company}-002")
    assert built.query(query, [company, metric]).rows() == [expected]
    assert built.query(query, [company, metric], as_of="2024-05-31").rows() == [(None, False, None)]


def test_a_figure_that_its_statement_contradicts_is_withheld_with_a_finding(built):
    query = """select company_id, expected, found from quality_findings
        where finding = 'mistagged_figure' and form = '10-K/A' order by all"""
    assert built.query(query).rows() == [
        ("antidilutive", -4, -1),
        ("outflow_without_its_sign", -30, 30),
        ("shares_in_thousands", 1e7, 1e4),
    ]
