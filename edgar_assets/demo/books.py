"""Three statements that add up, in thousands of dollars, worked out from a company's revenue and a few ratios."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from edgar_assets.demo.sample import FIRST_YEAR, Filing


class Line(NamedTuple):
    name: str
    label: str
    concept: str
    style: str = ""  # total, or negated for an outflow that is filed as a positive number
    unit: str = "USD"


REVENUE = Line("revenue", "Net revenue", "RevenueFromContractWithCustomerExcludingAssessedTax")
NET_INCOME = Line("net_income", "Net income", "NetIncomeLoss", "total")
INCOME = (
    REVENUE,
    Line("cost", "Cost of revenue", "CostOfRevenue"),
    Line("gross_profit", "Gross profit", "GrossProfit", "total"),
    Line("research", "Research and development", "ResearchAndDevelopmentExpense"),
    Line("selling", "Selling, general and administrative", "SellingGeneralAndAdministrativeExpense"),
    Line("operating_income", "Operating income", "OperatingIncomeLoss", "total"),
    Line("interest", "Interest expense", "InterestExpense", "negated"),
    Line(
        "pretax",
        "Income before income taxes",
        "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest",
        "total",
    ),
    Line("tax", "Provision for income taxes", "IncomeTaxExpenseBenefit"),
    NET_INCOME,
    Line("eps", "Earnings per share, basic", "EarningsPerShareBasic", unit="USD/shares"),
    Line("diluted_eps", "Earnings per share, diluted", "EarningsPerShareDiluted", unit="USD/shares"),
    Line("shares", "Average shares, basic", "WeightedAverageNumberOfSharesOutstandingBasic", unit="shares"),
    Line("diluted", "Average shares, diluted", "WeightedAverageNumberOfDilutedSharesOutstanding", unit="shares"),
)
BALANCE = (
    Line("cash", "Cash and cash equivalents", "CashAndCashEquivalentsAtCarryingValue"),
    Line("receivables", "Accounts receivable, net", "AccountsReceivableNetCurrent"),
    Line("inventory", "Inventories", "InventoryNet"),
    Line("current_assets", "Total current assets", "AssetsCurrent", "total"),
    Line("plant", "Property, plant and equipment, net", "PropertyPlantAndEquipmentNet"),
    Line("assets", "Total assets", "Assets", "total"),
    Line("payables", "Accounts payable", "AccountsPayableCurrent"),
    Line("payables", "Total current liabilities", "LiabilitiesCurrent", "total"),
    Line("debt", "Long-term debt", "LongTermDebtNoncurrent"),
    Line("liabilities", "Total liabilities", "Liabilities", "total"),
    Line("capital", "Common stock and paid-in capital", "CommonStocksIncludingAdditionalPaidInCapital"),
    Line("retained", "Retained earnings", "RetainedEarningsAccumulatedDeficit"),
    Line("equity", "Total stockholders’ equity", "StockholdersEquity", "total"),
    Line("claims", "Total liabilities and stockholders’ equity", "LiabilitiesAndStockholdersEquity", "total"),
)
CASH_FLOW = (
    NET_INCOME._replace(style=""),
    Line("depreciation", "Depreciation and amortization", "DepreciationDepletionAndAmortization"),
    Line("stock_pay", "Stock-based compensation", "ShareBasedCompensation"),
    Line("more_receivables", "Change in accounts receivable", "IncreaseDecreaseInAccountsReceivable", "negated"),
    Line("more_inventory", "Change in inventories", "IncreaseDecreaseInInventories", "negated"),
    Line("more_payables", "Change in accounts payable", "IncreaseDecreaseInAccountsPayable"),
    Line("operating", "Net cash from operating activities", "NetCashProvidedByUsedInOperatingActivities", "total"),
    Line("capex", "Purchases of property and equipment", "PaymentsToAcquirePropertyPlantAndEquipment", "negated"),
    Line("investing", "Net cash used in investing activities", "NetCashProvidedByUsedInInvestingActivities", "total"),
    Line("borrowed", "Proceeds from long-term debt", "ProceedsFromIssuanceOfLongTermDebt"),
    Line("dividends", "Dividends paid", "PaymentsOfDividends", "negated"),
    Line("financing", "Net cash from financing activities", "NetCashProvidedByUsedInFinancingActivities", "total"),
    Line(
        "more_cash",
        "Net change in cash and cash equivalents",
        "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents"
        "PeriodIncreaseDecreaseIncludingExchangeRateEffect",
        "total",
    ),
)
WORKING_CAPITAL = {"receivables": 0.45, "inventory": 0.35, "payables": 0.4}  # shares of a quarter's revenue

Amounts = dict[str, int]


@dataclass(frozen=True)
class Column:
    """One period's figures, by line name. A balance has no start."""

    start: date | None
    end: date
    heading: str
    values: dict[str, Decimal]


class Books:
    """A company's accounts as they stand in one filing."""

    def __init__(self, filing: Filing) -> None:
        self.filing, self.company = filing, filing.company
        size = round(self.company.revenue[0] * 1000)
        opening = {name: round(size * share) for name, share in WORKING_CAPITAL.items()}
        opening |= {"cash": size, "plant": 4 * size, "debt": 2 * size, "capital": size}
        opening["retained"] = 2 * size + opening["receivables"] + opening["inventory"] - opening["payables"]
        self._flows: list[Amounts] = []
        self._balances = [opening]
        for quarter in range(filing.quarter + 1):
            flows = self._earn(quarter, self._balances[-1])
            self._balances.append(self._settle(quarter, self._balances[-1], flows))
            self._flows.append(flows)

    @property
    def restated(self) -> bool:
        restatement = self.company.restatement
        return restatement is not None and self.filing.quarter >= (restatement.year + 1 - FIRST_YEAR) * 4 + 3

    def _earn(self, quarter: int, before: Amounts) -> Amounts:
        company, year = self.company, quarter // 4
        revenue = round(company.revenue[quarter] * 1000)
        f = {
            "revenue": revenue,
            "cost": round(revenue * (1 - company.gross_margin[year] + 0.004 * (1.5 - quarter % 4))),
            "research": round(revenue * company.research_share),
            "selling": round(revenue * 0.06 + company.revenue[0] * 60),
            "interest": round(before["debt"] * (0.008 + 0.0003 * quarter)),
            "first_segment": round(revenue * company.first_segment_share[year]),
        }
        if self.restated and company.restatement and quarter == (company.restatement.year - FIRST_YEAR) * 4 + 3:
            for name in ("revenue", "selling", "first_segment"):
                f[name] -= company.restatement.thousands
        f["second_segment"] = f["revenue"] - f["first_segment"]
        f["gross_profit"] = f["revenue"] - f["cost"]
        f["operating_income"] = f["gross_profit"] - f["research"] - f["selling"]
        f["pretax"] = f["operating_income"] - f["interest"]
        f["tax"] = round(f["pretax"] * 0.21)
        f["net_income"] = f["pretax"] - f["tax"]
        return f

    def _settle(self, quarter: int, before: Amounts, f: Amounts) -> Amounts:
        """Adds the quarter's cash flows to `f`, and returns the closing balances."""
        size = self.company.revenue[quarter] * 1000
        after = {name: round(size * share) for name, share in WORKING_CAPITAL.items()}
        f |= {f"more_{name}": after[name] - before[name] for name in WORKING_CAPITAL}
        f["depreciation"], f["stock_pay"] = round(before["plant"] * 0.015), round(size * 0.012)
        f["operating"] = f["net_income"] + f["depreciation"] + f["stock_pay"] + f["more_payables"]
        f["operating"] -= f["more_receivables"] + f["more_inventory"]
        f["capex"] = round(size * self.company.capex_share[quarter // 4])
        f["investing"] = -f["capex"]
        f["dividends"] = round(self.company.shares * (0.1 + 0.01 * (quarter // 4)))
        f["borrowed"] = max(0, round(f["capex"] + f["dividends"] - f["operating"], -4))
        f["financing"] = f["borrowed"] - f["dividends"]
        f["more_cash"] = f["operating"] + f["investing"] + f["financing"]
        return after | {
            "cash": before["cash"] + f["more_cash"],
            "plant": before["plant"] + f["capex"] - f["depreciation"],
            "debt": before["debt"] + f["borrowed"],
            "capital": before["capital"] + f["stock_pay"],
            "retained": before["retained"] + f["net_income"] - f["dividends"],
        }

    def balance(self, quarter: int) -> Column:
        b = dict(self._balances[quarter + 1])
        b["current_assets"] = b["cash"] + b["receivables"] + b["inventory"]
        b["assets"] = b["current_assets"] + b["plant"]
        b["liabilities"], b["equity"] = b["payables"] + b["debt"], b["capital"] + b["retained"]
        b["claims"] = b["liabilities"] + b["equity"]
        return Column(None, self.company.quarter_end(quarter), "As of", {name: Decimal(b[name]) for name in b})

    def flows(self, last: int, quarters: int) -> Column:
        first = last - quarters + 1
        totals: Counter[str] = Counter()
        for flows in self._flows[first : last + 1]:
            totals.update(flows)
        totals.update(shares=self.company.shares, diluted=round(self.company.shares * 1.015))
        values = {name: Decimal(total) for name, total in totals.items()}
        values["eps"] = round(values["net_income"] / values["shares"], 2)
        values["diluted_eps"] = round(values["net_income"] / values["diluted"], 2)
        heading = ("Three Months", "Six Months", "Nine Months", "Year")[quarters - 1] + " Ended"
        return Column(self.company.quarter_start(first), self.company.quarter_end(last), heading, values)

    def _with_last_year(self, quarters: int) -> list[Column]:
        return [self.flows(self.filing.quarter, quarters), self.flows(self.filing.quarter - 4, quarters)]

    @property
    def year_to_date(self) -> list[Column]:
        return self._with_last_year(self.filing.quarter % 4 + 1)

    @property
    def income(self) -> list[Column]:
        """Second and third quarters show the three months before the year to date."""
        return (self._with_last_year(1) if self.filing.quarter % 4 in (1, 2) else []) + self.year_to_date

    @property
    def balances(self) -> list[Column]:
        return [self.balance(self.filing.quarter), self.balance(self.filing.quarter // 4 * 4 - 1)]
