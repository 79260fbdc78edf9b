"""The tickers in the symbol field of a Form 3, 4 or 5, which filers fill in freely."""

import re

from edgar_assets.filings.tickers.symbols import US_MARKET, as_share_ticker, as_ticker, without_otc_suffix

_MARKET = re.compile(rf"{US_MARKET}(?: (?:american|mkt|arca))?\s*[:/-]?", re.IGNORECASE)
_BRACKETS = re.compile(r"""[][(){}<>"'“”*]""")
_TWO_CLASSES = re.compile(r"\b([A-Z]+)([ .-])([A-C]) ?[/,&] ?([A-C])$")  # BRK.A/B
_BETWEEN = re.compile(r"\s*(?:[,;&]|\bAND\b)\s*|[/\s]+(?![A-Z]\b(?!\.[A-Z]))")  # a lone letter is a share class


def field_tickers(field: str) -> list[str]:
    """Several symbols count only if they begin alike, as classes of shares do and the words of "not listed" do not."""
    text = _MARKET.sub(" ", without_otc_suffix(_BRACKETS.sub(" ", field.upper()))).strip(" .-")
    if ":" in text:  # another country's market, where the same letters may be another company's
        return []
    parts = list(filter(None, _BETWEEN.split(_TWO_CLASSES.sub(r"\1\2\3,\1\2\4", " ".join(text.split())))))
    root = min(parts, key=len, default="")[:2]
    if not all(part.startswith(root) for part in parts) or not all(map(as_ticker, parts)):
        return []
    return list(dict.fromkeys(filter(None, map(as_share_ticker, parts))))
