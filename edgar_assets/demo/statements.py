"""The income statement, balance sheet and cash flows of an invented company, in thousands, derived from its revenue."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from edgar_assets.demo.sample import FIRST_YEAR, Filing


class LineItem(NamedTuple):
    name: str
    label: str
    concept: str
    style: str = ""  # total, or negated for an outflow that is filed as a positive number
    unit: str = "USD"


REVENUE = LineItem("revenue", "Net revenue", "RevenueFromContractWithCustomerExcludingAssessedTax")
NET_INCOME = LineItem("net_income", "Net income", "NetIncomeLoss", "total")
INCOME = (
    REVENUE,
    LineItem("cost", "Cost of revenue", "CostOfRevenue"),
    LineItem("gross_profit", "Gross profit", "GrossProfit", "total"),
    LineItem("research", "Research and development", "ResearchAndDevelopmentExpense"),
    LineItem("selling", "Selling, general and administrative", "SellingGeneralAndAdministrativeExpense"),
    LineItem("operating_income", "Operating income", "OperatingIncomeLoss", "total"),
    LineItem("interest", "Interest expense", "InterestExpense", "negated"),
    LineItem(
        "pretax",
        "Income before income taxes",
        "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest",
        "total",
    ),
    LineItem("tax", "Provision for income taxes", "IncomeTaxExpenseBenefit"),
    NET_INCOME,
    LineItem("eps", "Earnings per share, basic", "EarningsPerShareBasic", unit="USD/shares"),
    LineItem("diluted_eps", "Earnings per share, diluted", "EarningsPerShareDiluted", unit="USD/shares"),
    LineItem("shares", "Average shares, basic", "WeightedAverageNumberOfSharesOutstandingBasic", unit="shares"),
    LineItem("diluted", "Average shares, diluted", "WeightedAverageNumberOfDilutedSharesOutstanding", unit="shares"),
)
BALANCE = (
    LineItem("cash", "Cash and cash equivalents", "CashAndCashEquivalentsAtCarryingValue"),
    LineItem("receivables", "Accounts receivable, net", "AccountsReceivableNetCurrent"),
    LineItem("inventory", "Inventories", "InventoryNet"),
    LineItem("current_assets", "Total current assets", "AssetsCurrent", "total"),
    LineItem("plant", "Property, plant and equipment, net", "PropertyPlantAndEquipmentNet"),
    LineItem("assets", "Total assets", "Assets", "total"),
    LineItem("payables", "Accounts payable", "AccountsPayableCurrent"),
    LineItem("payables", "Total current liabilities", "LiabilitiesCurrent", "total"),
    LineItem("debt", "Long-term debt", "LongTermDebtNoncurrent"),
    LineItem("liabilities", "Total liabilities", "Liabilities", "total"),
    LineItem("capital", "Common stock and paid-in capital", "CommonStocksIncludingAdditionalPaidInCapital"),
    LineItem("retained", "Retained earnings", "RetainedEarningsAccumulatedDeficit"),
    LineItem("equity", "Total stockholders’ equity", "StockholdersEquity", "total"),
    LineItem("claims", "Total liabilities and stockholders’ equity", "LiabilitiesAndStockholdersEquity", "total"),
)
CASH_FLOW = (
    NET_INCOME._replace(style=""),
    LineItem("depreciation", "Depreciation and amortization", "DepreciationDepletionAndAmortization"),
    LineItem("stock_pay", "Stock-based compensation", "ShareBasedCompensation"),
    LineItem("more_receivables", "Change in accounts receivable", "IncreaseDecreaseInAccountsReceivable", "negated"),
    LineItem("more_inventory", "Change in inventories", "IncreaseDecreaseInInventories", "negated"),
    LineItem("more_payables", "Change in accounts payable", "IncreaseDecreaseInAccountsPayable"),
    LineItem("operating", "Net cash from operating activities", "NetCashProvidedByUsedInOperatingActivities", "total"),
    LineItem("capex", "Purchases of property and equipment", "PaymentsToAcquirePropertyPlantAndEquipment", "negated"),
    LineItem(
        "investing", "Net cash used in investing activities", "NetCashProvidedByUsedInInvestingActivities", "total"
    ),
    LineItem("borrowed", "Proceeds from long-term debt", "ProceedsFromIssuanceOfLongTermDebt"),
    LineItem("dividends", "Dividends paid", "PaymentsOfDividends", "negated"),
    LineItem("financing", "Net cash from financing activities", "NetCashProvidedByUsedInFinancingActivities", "total"),
    LineItem(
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


class Financials:
    """A company's financial statements as one filing reports them."""

    def __init__(self, filing: Filing) -> None:
        self.filing, self.company = filing, filing.company
        size = round(self.company.revenue[0] * 1000)
        opening = {name: round(size * share) for name, share in WORKING_CAPITAL.items()}
        opening |= {"cash": size, "plant": 4 * size, "debt": 2 * size, "capital": size}
        opening["retained"] = 2 * size + opening["receivables"] + opening["inventory"] - opening["payables"]
        self._flows: list[Amounts] = []
        self._balances = [opening]
        for quarter in range(filing.quarter + 1):
            flows = self._income_of(quarter, self._balances[-1])
            self._balances.append(self._close_quarter(quarter, self._balances[-1], flows))
            self._flows.append(flows)

    @property
    def restated(self) -> bool:
        restatement = self.company.restatement
        return restatement is not None and self.filing.quarter >= (restatement.year + 1 - FIRST_YEAR) * 4 + 3

    def _income_of(self, quarter: int, before: Amounts) -> Amounts:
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

    def _close_quarter(self, quarter: int, before: Amounts, f: Amounts) -> Amounts:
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
