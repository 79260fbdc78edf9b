"""The ticker that the names of a filing's XBRL files begin with, as in f-20171231.xsd.

The SEC suggests the ticker for that prefix, but takes any letters, and a company with no listed shares needs some too.
"""

import re

from edgar_assets.filings.records import Filing
from edgar_assets.filings.tickers.cover import main_registrant, tags_symbols
from edgar_assets.filings.tickers.symbols import as_share_ticker

_SCHEMA_REF = re.compile(rb"""schemaRef\s[^<>]{0,500}?href=["']([^"'<>]{1,200})""")
_SCHEMA_NAME = re.compile(r"([A-Za-z]+)[-_]\d{8}\.xsd")
# Only a company whose traded shares are worth $75 million can be one, which leaves out wholly owned subsidiaries.
_ACCELERATED_FILER = re.compile(r"\s*(?:large\s+)?accelerated", re.IGNORECASE)


def xbrl_name_tickers(filing: Filing, cik: int | None) -> list[str]:
    """At most one ticker, and none if the cover page tags its symbols."""
    cover = [fact for fact in filing.facts if fact.concept.startswith("dei:")]
    tagged = {fact.concept: fact.text or "" for fact in cover if not fact.dimensions}
    has_traded_shares = _ACCELERATED_FILER.match(tagged.get("dei:EntityFilerCategory", ""))
    if not has_traded_shares or tags_symbols(cover) or main_registrant(cover) not in (None, cik):
        return []
    named = _SCHEMA_NAME.fullmatch(_schema_name(filing))
    ticker = as_share_ticker(named[1]) if named else None
    # A filing agent's or a parent's prefix, or one kept from a former name, seldom shares an initial with the name.
    initials = re.findall(r"\b[A-Z]", tagged.get("dei:EntityRegistrantName", "").upper())
    return [ticker] if ticker and ticker[0] in initials else []


def _schema_name(filing: Filing) -> str:
    """The file name of the XBRL schema. A lone document comes without its schema, but refers to it."""
    for document in filing.documents:
        if document.type in ("EX-100.SCH", "EX-101.SCH") and document.filename:
            return document.filename
    reference = _SCHEMA_REF.search(filing.raw)
    return reference[1].decode("latin-1").rpartition("/")[2] if reference else ""
