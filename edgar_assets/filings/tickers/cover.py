"""The tickers that a filing's tagged cover page gives for the company's shares."""

import re
from collections.abc import Sequence

from edgar_assets.filings.records import Fact
from edgar_assets.filings.tickers.symbols import OTHER_SECURITIES, as_ticker

_SYMBOL, _TITLES = "dei:TradingSymbol", ("dei:Security12bTitle", "dei:Security12gTitle")
_CIK, _CO_REGISTRANT = "dei:EntityCentralIndexKey", "dei:LegalEntityAxis"
_NO_SYMBOL = "dei:NoTradingSymbolFlag"

# The first of these words in a title says what the security is: "Common Stock, with Preferred Purchase Rights".
_KIND = re.compile(
    r"\b(?:(?P<shares>common|ordinary|capital stock|american depos[ai]t[ao]ry)"
    rf"|{OTHER_SECURITIES}|corporate units|units,? each)\b",
    re.IGNORECASE,
)


def cover_tickers(facts: Sequence[Fact], cik: int | None = None) -> list[str]:
    """In the cover's order, and spelt as the SEC's list would. Listed debt, preferred and warrants are left out."""
    cover = _facts_of_registrant([fact for fact in facts if fact.concept in (_CIK, _SYMBOL, *_TITLES)], cik)
    titles = {_security(fact): fact.text or "" for fact in cover if fact.concept in _TITLES}
    symbols = (fact for fact in cover if fact.concept == _SYMBOL and _is_shares(titles.get(_security(fact), "")))
    tickers = (as_ticker(text) for fact in symbols for text in re.split("[,;]", fact.text or ""))
    return list(dict.fromkeys(filter(None, tickers)))


def tags_symbols(facts: Sequence[Fact]) -> bool:
    """Whether the cover gives a symbol for anything, or says that there is none."""
    return any(fact.concept in (_SYMBOL, _NO_SYMBOL) for fact in facts)


def main_registrant(facts: Sequence[Fact]) -> int | None:
    """The CIK of the company that the tagged cover is mainly about."""
    stated = (fact for fact in facts if fact.concept == _CIK and _CO_REGISTRANT not in fact.dimensions)
    return next((_number(fact.text or "") for fact in stated), None)


def _facts_of_registrant(cover: Sequence[Fact], cik: int | None) -> list[Fact]:
    """The facts about this CIK. A combined filing's header may name a subsidiary first, and its cover the parent."""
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
