"""The tickers that a filing's tagged cover page gives for the company's shares."""

import re
from collections.abc import Sequence

from edgar_assets.filings.records import Fact

_SYMBOL, _TITLES = "dei:TradingSymbol", ("dei:Security12bTitle", "dei:Security12gTitle")
_CIK, _CO_REGISTRANT = "dei:EntityCentralIndexKey", "dei:LegalEntityAxis"

_TICKER = re.compile(r"(?:[A-Z ]+: ?)?([A-Z]{1,6})(?:[ ./-]([A-Z]))?")  # an exchange, the symbol, a share class
_NO_TICKER = {"NONE", "N-A", "NA", "TRUE", "FALSE", "FIL"}
# The first of these words in a title says what the security is: "Common Stock, with Preferred Purchase Rights".
_KIND = re.compile(
    r"\b(?:(?P<shares>common|ordinary|capital stock|american depos[ai]t[ao]ry)"
    r"|notes?|debentures?|bonds?|etns?|preferred|preference|depos[ai]t[ao]ry|warrants?|rights?|corporate units"
    r"|units,? each)\b",
    re.IGNORECASE,
)


def cover_tickers(facts: Sequence[Fact], cik: int | None = None) -> list[str]:
    """In the cover's order, and spelt as the SEC's list would. Listed debt, preferred and warrants are left out."""
    cover = _about([fact for fact in facts if fact.concept in (_CIK, _SYMBOL, *_TITLES)], cik)
    titles = {_security(fact): fact.text or "" for fact in cover if fact.concept in _TITLES}
    symbols = (fact for fact in cover if fact.concept == _SYMBOL and _is_shares(titles.get(_security(fact), "")))
    texts = (text.strip(' "“”') for fact in symbols for text in re.split("[,;]", (fact.text or "").upper()))
    tickers = ("-".join(filter(None, match.groups())) for text in texts if (match := _TICKER.fullmatch(text)))
    return [ticker for ticker in dict.fromkeys(tickers) if ticker not in _NO_TICKER]


def _about(cover: Sequence[Fact], cik: int | None) -> list[Fact]:
    """A combined filing's header may name a subsidiary first, while its cover is mainly the parent's."""
    registrants = (fact for fact in cover if fact.concept == _CIK)
    ciks = {fact.dimensions.get(_CO_REGISTRANT): _number(fact.text or "") for fact in registrants}
    is_main = cik is None or ciks.get(None) in (None, cik)
    own: list[str | None] = [None] if is_main else [member for member, stated in ciks.items() if stated == cik]
    return [fact for fact in cover if fact.dimensions.get(_CO_REGISTRANT) in own]


def _number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"\s*[0-9]{1,10}\s*", text) else None


def _security(fact: Fact) -> tuple[tuple[str, str], ...]:
    return tuple(sorted(fact.dimensions.items()))


def _is_shares(title: str) -> bool:
    kind = _KIND.search(title)
    return not kind or bool(kind["shares"])
