"""The Items of each form: their Parts, titles and topics, and the dates between which a number had that meaning."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cache

Rank = tuple[str, float, str]

_compiled = cache(re.compile)


@dataclass(frozen=True, slots=True, eq=False)
class Item:
    part: str | None
    number: str
    topic: str
    title: str
    title_pattern: str  # a pattern for how filers open the title, in the form that `normalize_title` gives
    since: date = date.min
    until: date = date.max

    def matches_title(self, words: str) -> bool:
        return _compiled(self.title_pattern).match(words) is not None

    def in_force(self, day: date | None) -> bool:
        return self.until == date.max if day is None else self.since <= day < self.until


class Form:
    def __init__(self, name: str, items: tuple[Item, ...]) -> None:
        self.name = name
        self.items = items
        self.by_number: dict[str, list[Item]] = {}  # what each number has meant
        self._ranks: dict[Item, Rank] = {}
        for item in items:
            self.by_number.setdefault(item.number, []).append(item)
            part = (item.part or "") if name == "10-Q" else ""
            self._ranks[item] = part, float(item.number.rstrip("ABCDEFGHIJK")), item.number

    def rank(self, item: Item) -> Rank:
        """A key that sorts Items in the form's order. Items of different years with one number are equal."""
        return self._ranks[item]


def form_named(name: str | None) -> Form | None:
    """The Item list for a form type, its amendments and its variants; None if it has no Items that we know."""
    bare = re.sub(r"^FORM|/A$|[^0-9A-Z]", "", (name or "").strip().upper())
    return next((form for prefix, form in _FORMS if bare.startswith(prefix)), None)


_MARKET_RISK = date(1997, 6, 15)
_CONTROLS = date(2002, 8, 29)
_CONTROLS_MOVED = date(2003, 8, 14)
_REPURCHASES = date(2004, 3, 15)
_NEW_8K = date(2004, 8, 23)
_RISK_FACTORS = date(2005, 12, 1)
_VOTES_MOVED = date(2010, 2, 28)
_MINE_SAFETY = date(2012, 1, 27)
_SELECTED_DATA_DROPPED = date(2021, 8, 9)
_CYBERSECURITY = date(2023, 12, 15)

_MDA = r"(?:\w+ ){0,7}?(?:managements? (?:s )?(?:discussion|narrative|analysis|plan)|md and a\b)|plan of operation"
_MDA_TITLE = "Management's Discussion and Analysis of Financial Condition and Results of Operations"
_RISK = r"(?:quantitative|qualitative|(?:disclosures? (?:about|of) )?market risk)"
_RISK_TITLE = "Quantitative and Qualitative Disclosures About Market Risk"
_STATEMENTS = r"(?:\w+ ){0,5}?(?:financial (?:statement|information)|(?:consolidated|condensed) (?:statement|balance))"
_BUSINESS = r"(?:our |the |description of (?:the |our )?)?business|general\b|the company"
_PROPERTIES = r"(?:our |description of )?(?:real estate )?propert"
_LEGAL = r"(?:\w+ )?(?:legal|litigation)"
_VOTES = r"submissions? of|results? of vote"
_VOTES_TITLE = "Submission of Matters to a Vote of Security Holders"
_RESERVED = r"(?:removed (?:and )?)?reserved"
_ACCOUNTANTS = r"changes? in|disagreements"
_ACCOUNTANTS_TITLE = "Changes in and Disagreements with Accountants on Accounting and Financial Disclosure"
_CONTROL = r"(?:evaluation of )?(?:disclosure |internal )?controls?\b"
_DIRECTORS = r"(?:our |board of )?(?:directors|trustees|executive officers)"
_PAY = r"(?:executive|management) (?:\w+ ){0,3}?(?:compensation|remuneration)|compensation"
_OWNERS = r"securit(?:y|ies) ownership"
_OWNERS_TITLE = "Security Ownership of Certain Beneficial Owners and Management"
_RELATED = r"certain relationship|related (?:party|person)"
_RELATED_TITLE = "Certain Relationships and Related Transactions"
_FEES = r"princip(?:al|le) account"
_FEES_TITLE = "Principal Accountant Fees and Services"
_EXHIBITS = r"(?:\w+ ){0,4}?exhibit|financial statements?"
_MARKET_TITLE = "Market for Registrant's Common Equity and Related Stockholder Matters"

_ANNUAL = (
    Item("I", "1", "business", "Business", _BUSINESS),
    Item("I", "1A", "risk_factors", "Risk Factors", r"(?:\w+ ){0,2}?risk factors", _RISK_FACTORS),
    Item("I", "1B", "unresolved_staff_comments", "Unresolved Staff Comments", "unresolved", _RISK_FACTORS),
    Item("I", "1C", "cybersecurity", "Cybersecurity", "cyber", _CYBERSECURITY),
    Item("I", "2", "properties", "Properties", _PROPERTIES),
    Item("I", "3", "legal_proceedings", "Legal Proceedings", _LEGAL),
    Item("I", "4", "shareholder_votes", _VOTES_TITLE, _VOTES, until=_VOTES_MOVED),
    Item("I", "4", "reserved", "Reserved", _RESERVED, _VOTES_MOVED, _MINE_SAFETY),
    Item("I", "4", "mine_safety", "Mine Safety Disclosures", "min(?:e|ing) safety", _MINE_SAFETY),
    Item("II", "5", "market_for_equity", _MARKET_TITLE, "market (?:for|price|information)"),
    Item("II", "6", "selected_financial_data", "Selected Financial Data", "selected", until=_SELECTED_DATA_DROPPED),
    Item("II", "6", "reserved", "Reserved", _RESERVED, _SELECTED_DATA_DROPPED),
    Item("II", "7", "mda", _MDA_TITLE, _MDA),
    Item("II", "7A", "market_risk", _RISK_TITLE, _RISK, _MARKET_RISK),
    Item("II", "8", "financial_statements", "Financial Statements and Supplementary Data", _STATEMENTS),
    Item("II", "9", "accountant_changes", _ACCOUNTANTS_TITLE, _ACCOUNTANTS),
    Item("II", "9A", "controls", "Controls and Procedures", _CONTROL, _CONTROLS_MOVED),
    Item("II", "9B", "other_information", "Other Information", "other information", _NEW_8K),
    Item(
        "II", "9C", "foreign_inspections", "Disclosure Regarding Foreign Jurisdictions that Prevent Inspections",
        r"disclosures? regarding|foreign jurisdiction", date(2021, 5, 5),
    ),
    Item("III", "10", "directors_and_officers", "Directors, Executive Officers and Corporate Governance", _DIRECTORS),
    Item("III", "11", "executive_compensation", "Executive Compensation", _PAY),
    Item("III", "12", "security_ownership", _OWNERS_TITLE, _OWNERS),
    Item("III", "13", "related_transactions", _RELATED_TITLE, _RELATED),
    Item("IV", "14", "exhibits", "Exhibits and Financial Statement Schedules", _EXHIBITS, until=_CONTROLS),
    Item("III", "14", "controls", "Controls and Procedures", _CONTROL, _CONTROLS, _CONTROLS_MOVED),
    Item("III", "14", "accountant_fees", _FEES_TITLE, _FEES, _CONTROLS_MOVED),
    Item("IV", "15", "exhibits", "Exhibits and Financial Statement Schedules", _EXHIBITS, _CONTROLS),
    Item("III", "15", "accountant_fees", _FEES_TITLE, _FEES, until=date.min),  # known only by its title
    Item("IV", "16", "exhibits", "Exhibits and Financial Statement Schedules", _EXHIBITS, until=date.min),
    Item("IV", "16", "summary", "Form 10-K Summary", "(?:form )?10 ?k summary|summary", date(2016, 6, 9)),
)  # fmt: skip

_SMALL_BUSINESS_ANNUAL = (
    Item("I", "1", "business", "Description of Business", _BUSINESS),
    Item("I", "1A", "risk_factors", "Risk Factors", "risk factors", until=date.min),
    Item("I", "2", "properties", "Description of Property", _PROPERTIES),
    Item("I", "3", "legal_proceedings", "Legal Proceedings", _LEGAL),
    Item("I", "4", "shareholder_votes", _VOTES_TITLE, _VOTES),
    Item("II", "5", "market_for_equity", _MARKET_TITLE, "market (?:for|price|information)"),
    Item("II", "6", "mda", "Management's Discussion and Analysis or Plan of Operation", _MDA),
    Item("II", "7", "financial_statements", "Financial Statements", _STATEMENTS),
    Item("II", "8", "accountant_changes", _ACCOUNTANTS_TITLE, _ACCOUNTANTS),
    Item("II", "8A", "controls", "Controls and Procedures", _CONTROL, _CONTROLS_MOVED),
    Item("II", "8B", "other_information", "Other Information", "other information", _NEW_8K),
    Item("III", "9", "directors_and_officers", "Directors, Executive Officers and Control Persons", _DIRECTORS),
    Item("III", "10", "executive_compensation", "Executive Compensation", _PAY),
    Item("III", "11", "security_ownership", _OWNERS_TITLE, _OWNERS),
    Item("III", "12", "related_transactions", _RELATED_TITLE, _RELATED),
    Item("III", "13", "exhibits", "Exhibits", _EXHIBITS),
    Item("III", "14", "controls", "Controls and Procedures", _CONTROL, _CONTROLS, _CONTROLS_MOVED),
    Item("III", "14", "accountant_fees", _FEES_TITLE, _FEES, _CONTROLS_MOVED),
)

_QUARTERLY = (
    Item("I", "1", "financial_statements", "Financial Statements", _STATEMENTS),
    Item("I", "2", "mda", _MDA_TITLE, _MDA),
    Item("I", "3", "market_risk", _RISK_TITLE, _RISK, _MARKET_RISK),
    Item("I", "3", "controls", "Controls and Procedures", _CONTROL, until=date.min),  # of a 10-QSB
    Item("I", "4", "controls", "Controls and Procedures", _CONTROL, _CONTROLS),
    Item("II", "1", "legal_proceedings", "Legal Proceedings", _LEGAL),
    Item("II", "1A", "risk_factors", "Risk Factors", r"(?:\w+ ){0,2}?risk factors", _RISK_FACTORS),
    Item("II", "2", "equity_sales", "Changes in Securities", "changes? in", until=_REPURCHASES),
    Item(
        "II", "2", "equity_sales", "Unregistered Sales of Equity Securities and Use of Proceeds",
        r"(?:\w+ ){0,3}?(?:unregistered|(?:re)?purchases? of|repurchase)", _REPURCHASES,
    ),
    Item("II", "3", "defaults", "Defaults Upon Senior Securities", "default"),
    Item("II", "4", "shareholder_votes", _VOTES_TITLE, _VOTES, until=_VOTES_MOVED),
    Item("II", "4", "reserved", "Reserved", _RESERVED, _VOTES_MOVED, _MINE_SAFETY),
    Item("II", "4", "mine_safety", "Mine Safety Disclosures", "min(?:e|ing) safety", _MINE_SAFETY),
    Item("II", "5", "other_information", "Other Information", "other (?:information|matters|events)"),
    Item("II", "6", "exhibits", "Exhibits", r"(?:\w+ ){0,2}?exhibit"),
)  # fmt: skip


def _items(part: str | None, table: str, since: date = date.min, until: date = date.max) -> tuple[Item, ...]:
    """Parse lines of number, topic and title. Each Item's title pattern is the stem of its title's first word."""
    rows = (line.split(maxsplit=2) for line in table.strip().splitlines())
    return tuple(
        Item(part, number, topic, title, re.split(r"\W", title.lower())[0].rstrip("s")[:7], since, until)
        for number, topic, title in rows
    )


_CURRENT_BEFORE_2004 = """
    1 change_in_control Changes in Control of Registrant
    2 acquisition_or_disposition Acquisition or Disposition of Assets
    3 bankruptcy Bankruptcy or Receivership
    4 accountant_changes Changes in Registrant's Certifying Accountant
    5 other_events Other Events
    6 officer_changes Resignations of Registrant's Directors
    7 exhibits Financial Statements and Exhibits
    8 fiscal_year_change Change in Fiscal Year
    10 code_of_ethics Amendments to the Registrant's Code of Ethics
    11 trading_suspension Temporary Suspension of Trading Under Registrant's Employee Benefit Plans
    12 earnings Results of Operations and Financial Condition
"""
_CURRENT_SINCE_2004 = """
    1.01 material_agreement Entry into a Material Definitive Agreement
    1.02 agreement_termination Termination of a Material Definitive Agreement
    1.03 bankruptcy Bankruptcy or Receivership
    1.04 mine_safety Mine Safety - Reporting of Shutdowns and Patterns of Violations
    1.05 cybersecurity_incident Material Cybersecurity Incidents
    2.01 acquisition_or_disposition Completion of Acquisition or Disposition of Assets
    2.02 earnings Results of Operations and Financial Condition
    2.03 financial_obligation Creation of a Direct Financial Obligation or an Off-Balance Sheet Obligation
    2.04 obligation_accelerated Triggering Events That Accelerate or Increase a Financial Obligation
    2.05 exit_costs Costs Associated with Exit or Disposal Activities
    2.06 impairments Material Impairments
    3.01 delisting Notice of Delisting or Failure to Satisfy a Continued Listing Rule; Transfer of Listing
    3.02 equity_sales Unregistered Sales of Equity Securities
    3.03 holder_rights Material Modification to Rights of Security Holders
    4.01 accountant_changes Changes in Registrant's Certifying Accountant
    4.02 non_reliance Non-Reliance on Previously Issued Financial Statements
    5.01 change_in_control Changes in Control of Registrant
    5.02 officer_changes Departure, Election or Appointment of Directors or Certain Officers; Compensatory Arrangements
    5.03 charter_amendments Amendments to Articles of Incorporation or Bylaws; Change in Fiscal Year
    5.04 trading_suspension Temporary Suspension of Trading Under Registrant's Employee Benefit Plans
    5.05 code_of_ethics Amendments to the Registrant's Code of Ethics, or Waiver of a Provision of It
    5.06 shell_status Change in Shell Company Status
    5.07 shareholder_votes Submission of Matters to a Vote of Security Holders
    5.08 director_nominations Shareholder Director Nominations
    6.01 abs_material ABS Informational and Computational Material
    6.02 servicer_change Change of Servicer or Trustee
    6.03 credit_enhancement_change Change in Credit Enhancement or Other External Support
    6.04 missed_distribution Failure to Make a Required Distribution
    6.05 securities_act_update Securities Act Updating Disclosure
    6.06 static_pool Static Pool
    7.01 regulation_fd Regulation FD Disclosure
    8.01 other_events Other Events
    9.01 exhibits Financial Statements and Exhibits
"""
_REGULATION_FD = date(2000, 10, 23)
_CURRENT = (
    *_items(None, _CURRENT_BEFORE_2004, until=_NEW_8K),
    Item(None, "9", "equity_sales", "Sales of Equity Securities Under Regulation S", "sale", until=_REGULATION_FD),
    Item(None, "9", "regulation_fd", "Regulation FD Disclosure", "regulation", _REGULATION_FD, _NEW_8K),
    *_items(None, _CURRENT_SINCE_2004, _NEW_8K),
)

_FOREIGN_PART_I = """
    1 directors_and_advisers Identity of Directors, Senior Management and Advisers
    2 offer_statistics Offer Statistics and Expected Timetable
    3 key_information Key Information
    4 business Information on the Company
    4A unresolved_staff_comments Unresolved Staff Comments
    5 mda Operating and Financial Review and Prospects
    6 directors_and_officers Directors, Senior Management and Employees
    7 security_ownership Major Shareholders and Related Party Transactions
    8 financial_information Financial Information
    9 offer_and_listing The Offer and Listing
    10 additional_information Additional Information
    11 market_risk Quantitative and Qualitative Disclosures About Market Risk
    12 other_securities Description of Securities Other than Equity Securities
"""
_FOREIGN_PART_II = """
    13 defaults Defaults, Dividend Arrearages and Delinquencies
    14 holder_rights Material Modifications to the Rights of Security Holders and Use of Proceeds
    15 controls Controls and Procedures
    16 reserved Reserved
    16A audit_committee_expert Audit Committee Financial Expert
    16B code_of_ethics Code of Ethics
    16C accountant_fees Principal Accountant Fees and Services
    16D listing_exemptions Exemptions from the Listing Standards for Audit Committees
    16E equity_purchases Purchases of Equity Securities by the Issuer and Affiliated Purchasers
    16F accountant_changes Change in Registrant's Certifying Accountant
    16G corporate_governance Corporate Governance
    16H mine_safety Mine Safety Disclosure
    16I foreign_inspections Disclosure Regarding Foreign Jurisdictions that Prevent Inspections
    16J insider_trading_policies Insider Trading Policies
    16K cybersecurity Cybersecurity
"""
_FOREIGN_PART_III = """
    17 financial_statements Financial Statements
    18 financial_statements Financial Statements
    19 exhibits Exhibits
"""
_FOREIGN_BEFORE_2001 = """
    1 business Description of Business
    2 properties Description of Property
    3 legal_proceedings Legal Proceedings
    4 security_ownership Control of Registrant
    5 market_for_equity Nature of Trading Market
    6 exchange_controls Exchange Controls and Other Limitations Affecting Security Holders
    7 taxation Taxation
    8 selected_financial_data Selected Financial Data
    9 mda Management's Discussion and Analysis of Financial Condition and Results of Operations
    9A market_risk Quantitative and Qualitative Disclosures About Market Risk
    10 directors_and_officers Directors and Officers of Registrant
    11 executive_compensation Compensation of Directors and Officers
    12 options Options to Purchase Securities from Registrant or Subsidiaries
    13 related_transactions Interest of Management in Certain Transactions
"""
_NEW_20F = date(2000, 9, 30)
_FOREIGN = (
    *_items("I", _FOREIGN_PART_I, _NEW_20F),
    *_items("II", _FOREIGN_PART_II, _NEW_20F),
    *_items("III", _FOREIGN_PART_III),
    *_items("I", _FOREIGN_BEFORE_2001, until=_NEW_20F),
    *_items("II", "14 other_securities Description of Securities to be Registered", until=_NEW_20F),
    *_items("III", "15 defaults Defaults Upon Senior Securities", until=_NEW_20F),
    *_items("III", "16 holder_rights Changes in Securities and in Security for Registered Securities", until=_NEW_20F),
)

_FORMS = (
    ("10KSB", Form("10-KSB", _SMALL_BUSINESS_ANNUAL)),
    ("10K", Form("10-K", _ANNUAL)),
    ("10Q", Form("10-Q", _QUARTERLY)),
    ("8K", Form("8-K", _CURRENT)),
    ("20F", Form("20-F", _FOREIGN)),
)
