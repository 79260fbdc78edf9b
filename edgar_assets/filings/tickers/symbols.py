"""How filings write a ticker, and which of the securities that have one are not a company's shares."""

import re

# Patterns, to be matched without regard to case.
OTHER_SECURITIES = r"notes?|debentures?|bonds?|etns?|preferred|preference|depos[ai]t[ao]ry|warrants?|rights?"
US_MARKET = (
    r"\b(?:(?:nyse|nasdaq)(?!\W+(?:omx\W+)?(?:euronext|nordic|stockholm|copenhagen|helsinki|iceland|dubai|first north))"
    r"\w*|amex|(?:new york|american) stock exchange|otc\w*|over.the.counter|bulletin board|pink|cboe|bats)\b"
)

_OTC_SUFFIX = re.compile(r"(?<=[A-Z])[ .:-](?:OB|PK|QB|QX|BB|OTC(?:BB|QB|QX)?)\b")
_TICKER = re.compile(r"(?:[A-Z ]+: ?)?([A-Z]{1,6})(?:[ ./-]([A-Z]))?")  # an exchange, the symbol, a share class
_NO_TICKER = {"NONE", "N-A", "NA", "TRUE", "FALSE", "FIL"}
_PLACEHOLDER = re.compile(r"NO|NIL|NULL|TB[AD]|UNK|CIK|XXX+")
# A fifth letter or a suffix marks warrants, rights, units and preferred shares, and some suffixes a foreign market.
_OF_SHARES = re.compile(r"(?![A-Z]{4}[PRUW]$)[A-Z]{1,5}(?:-[ABC])?")


def without_otc_suffix(text: str) -> str:
    """Quote services add one, as in ACME.OB."""
    return _OTC_SUFFIX.sub("", text)


def as_ticker(text: str) -> str | None:
    """Spelt as the SEC's list would, so that "nyse: brk.b" is BRK-B. None if the text is no ticker."""
    match = _TICKER.fullmatch(without_otc_suffix(text.upper().strip(' "“”')))
    ticker = "-".join(filter(None, match.groups())) if match else None
    return None if ticker in _NO_TICKER else ticker


def as_share_ticker(text: str) -> str | None:
    """Where no title says what the security is, only a ticker that is spelt like one of common shares counts."""
    ticker = as_ticker(text)
    return ticker if ticker and _OF_SHARES.fullmatch(ticker) and not _PLACEHOLDER.fullmatch(ticker) else None
