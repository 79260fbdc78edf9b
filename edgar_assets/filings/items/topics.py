"""The titles that reports give to an Item's topic when they do not use the Item's own title."""

import re

from edgar_assets.filings.items.catalog import Item
from edgar_assets.filings.items.outline import Extent, Outline
from edgar_assets.filings.items.titles import Title

# Best first.
_USUAL = {
    "market_risk": (
        r"(?:quantitative|qualitative) and",
        r".*\b(?:market|financial instruments?) risk",
        r".*\b(?:risk|asset (?:and )?liability) management",
        r".*(?:interest rate (?:risk|sensitivity)|sensitivity analysis|market sensitive)",
        r"(?:derivative )?(?:financial )?instruments|derivatives|hedging|.*(?:currency|interest rate) exposure",
    ),
    "legal_proceedings": (
        r".*\blegal (?:and \w+ )?(?:proceedings|matters|actions)",
        r"(?:\w+ ){0,4}litigation",
        r"(?:\w+ ){0,5}contingen",
    ),
    "properties": (r"(?:\w+ ){0,3}properties$", r"(?:\w+ ){0,2}facilities$"),
    "risk_factors": (r"(?:\w+ ){0,2}risk factors", r".*factors that (?:may|could) affect"),
    "selected_financial_data": (r".*selected (?:\w+ )?financial data",),
    "controls": (r"(?:disclosure )?controls and procedures",),
    "cybersecurity": (r"cyber ?security",),
    "directors_and_officers": (r"(?:\w+ ){0,4}executive officers",),
}
_USUAL_TITLES = {topic: [re.compile(pattern) for pattern in patterns] for topic, patterns in _USUAL.items()}
_MARKET_RISK = (
    r"risk(?! factors)|interest rate|foreign|currenc|commodit|sensitivity|derivative|hedg|instruments|swaps|rate locks"
)
# A bank describes its other risks after its market risk, under titles of the same kind.
_MARKET_RISK_ALONE = re.compile(
    r"^(?!.*\b(?:country|operation\w*|compliance|climate|cyber\w*|legal|model|reputation\w*|strategic)\b"
    rf"|(?:\w+ )?(?:credit|liquidity|capital|investment portfolio) risk management).*(?:{_MARKET_RISK})"
)
# Styling is a rough guide to rank, so a title with these words is taken to continue the topic.
_RELATED = {
    "market_risk": re.compile(_MARKET_RISK),
    "legal_proceedings": re.compile(
        r"legal|litigation|proceeding|investigation|lawsuit|\bvs? |action|claims|contingen|environmental|matters|in re "
    ),
}


def is_related(item: Item, words: str) -> bool:
    """False only for a title that is plainly about something else than the Item."""
    return item.topic not in _RELATED or _RELATED[item.topic].search(words) is not None


def find_usual_title(item: Item, titles: list[Title]) -> Title | None:
    for pattern in _USUAL_TITLES.get(item.topic, ()):
        if matching := [title for title in titles if pattern.match(title.words)]:
            return min(matching, key=lambda title: title.level)
    return None


def text_on_topic(item: Item, outline: Outline, title: Title, within: Extent) -> Extent:
    """The text under a title, and under the titles after it that stay on the Item's topic."""
    is_market_alone = item.topic == "market_risk" and "market" in title.words
    related = _MARKET_RISK_ALONE if is_market_alone else _RELATED.get(item.topic)
    return outline.text_under(title, within, related if related and related.search(title.words) else None)
