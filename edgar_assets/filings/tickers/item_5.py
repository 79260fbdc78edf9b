"""The tickers that an annual report gives in Item 5, or a 20-F in Item 9: "our stock trades under the symbol F".

The Item also gives symbols of other securities, other companies, other countries and other times. So each is read with
the clause that leads up to it, and counts only if that is about the filer's shares on a US market today.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from edgar_assets.filings.records import Filing
from edgar_assets.filings.sentences import split_sentences
from edgar_assets.filings.tickers.cover import main_registrant
from edgar_assets.filings.tickers.securities import Filer, Security, names_another_company, securities_in
from edgar_assets.filings.tickers.symbols import US_MARKET, as_ticker

_TOPICS = ("market_for_equity", "offer_and_listing")
_LONGEST_SENTENCE = 1000

_CUE = re.compile(r"ymbol|icker|(?:NYSE|NASDAQ|Nasdaq|AMEX|OTC[A-Z]{0,2}) ?:")
_MARKUP = re.compile(r"</?u>|[\\*_®#]")
_AFTER_RUN_IN_HEADING = re.compile(r"(?<!\bon)(?<!\bis)(?<!\bby)(?<!\bof) (?=(?:Our|The|On|Since|Prior|Shares of) )")
_HAS_PARENT = re.compile(
    r"wholly.owned|\bparent\b|\b(?:all|100%) of [^.]{0,80}\b(?:owned|held) by|\b(?:owns|holds) (?:all|100%)", re.I
)

_SYMBOL = (
    r"""[“"‘'`]{1,2} ?[A-Z]{1,6}(?:[ ./:-]{1,2}[A-Za-z]{1,6}){0,2}[.,;]? ?[”"’']{1,2}"""
    r"|[A-Z]{1,6}(?:[./-][A-Za-z]{1,5}| (?:WS|WT|PR[A-Z]?|[A-Z])\b)?(?![\w&’'-])"
)
_SYMBOL_MENTION = re.compile(
    r"(?:\b(?:[Ss]ymbols?|[Tt]icker(?! [Ss]ymbol))(?: (?:for|of) (?P<subject>[^.“\"]{1,60}?)(?= (?:is|are) ))?"
    rf"(?: (?:is|are|of)|(?P<change>(?: was| has been| has)?(?: changed)?(?: from (?:{_SYMBOL}))? to))?[ :,–—-]+\(?"
    rf"|\((?=(?i:{US_MARKET}) ?:))(?P<label>(?i:{US_MARKET}) ?: ?)?"
    rf"(?P<symbols>(?:{_SYMBOL})(?:(?:,? and|,|(?<=,[”\"])) (?!(?i:{US_MARKET}))(?:{_SYMBOL}))*)"
)
_MARKET_AFTER = re.compile(r",? on (?:[Tt]he )?(?![A-Z][a-z]+ \d)(?:[A-Z][\w-]* ?)+")
_ABOUT_THE_FILER = re.compile(
    r"(?:(?:On|In|Effective|Since) [^,]{3,30}(?:, \d{4})?, )?(?i:(?:we|the (?:company|registrant)) (?:\w+ ){1,3}"
    r"(?:on|under|our|its)\b|(?:(?:our|its|the|company[’']s|common|stock|trading|ticker|nyse|nasdaq) )*$)"
)
_US_MARKET = re.compile(US_MARKET, re.IGNORECASE)
_ANY_MARKET = re.compile(
    r"\bon (?:[Tt]he [A-Z]|(?![A-Z][a-z]+\.? \d)[A-Z])|\bExchange\b|\b(?:listed|traded|trades?) in [A-Z]"
)

Tense = Literal["present", "changed", "begun", "other"]
_VERB = re.compile(
    r"\b(?:(?P<present>is|are|has|have|trades|trade)|(?P<begun>began|begun|commenced|started|resumed)"
    r"|(?P<other>was|were|had|ceased|delisted|not|no longer|will \w+|would \w+|to (?:be|begin|have|list|trade)"
    r"|appl(?:y|ied)|approved|reserved|intends?|expects?|may be))\b"
)
_EARLIER = re.compile(
    r"\b(?:prior to|until|through [A-Z\d]|before|previously|former|formerly|originally|initially)", re.I
)
_NOW = re.compile(r"\b(?:now|currently|thereafter|since then|since that)\b", re.IGNORECASE)
_ENDED = re.compile(r"[ ,)]*(?:(?:from|between) [^;]{3,40}?\b(?:to|and|through|until)|until|through|prior to|before)\b")


class _TickerMention(NamedTuple):
    share_class: str
    ticker: str
    tense: Tense


def item_5_tickers(filing: Filing, cik: int | None, name: str | None) -> list[str]:
    """In the order of the text, and one for each class of shares."""
    section = next((section for section in filing.sections if section.topic in _TOPICS), None)
    if not section or not _CUE.search(text := section.text):
        return []
    filers = {party.cik for party in filing.header.parties if party.role == "filer"}
    is_sole_filer = len(filers) <= 1 or main_registrant(filing.facts) == cik
    filer = Filer(name or "", is_sole_filer, may_have_parent=bool(_HAS_PARENT.search(text)))
    return stated_tickers(text, filer, is_foreign=section.topic == "offer_and_listing")


def stated_tickers(text: str, filer: Filer, *, is_foreign: bool = False) -> list[str]:
    """A foreign company's symbol counts only where the clause names a US market."""
    by_class = defaultdict(list)
    for paragraph in filter(_CUE.search, text.split("\n\n")):
        whole = split_sentences(" ".join(_MARKUP.sub("", paragraph).split()))
        sentences = [part for sentence in whole for part in _AFTER_RUN_IN_HEADING.split(sentence)]
        for before, sentence in zip(["", *sentences], sentences, strict=False):
            if len(sentence) <= _LONGEST_SENTENCE and _CUE.search(sentence):
                # A sentence that gives one class two symbols tells its history in order.
                mentions = _ticker_mentions(sentence, before[-_LONGEST_SENTENCE:], filer, is_foreign)
                for share_class, mention in {each.share_class: each for each in mentions}.items():
                    by_class[share_class].append(mention)
    return list(dict.fromkeys(filter(None, map(_current_ticker, by_class.values()))))


def _ticker_mentions(sentence: str, before: str, filer: Filer, is_foreign: bool) -> Iterator[_TickerMention]:
    """The symbols of the filer's shares. A clause with no security, market or tense has those of the one before."""
    securities: list[Security] = []
    tense: Tense = "present"
    start, is_in_us = 0, not is_foreign
    for found in _SYMBOL_MENTION.finditer(sentence):
        clause, start = sentence[start : found.start()], found.end()
        securities = securities_in(f"{clause} {found['subject'] or ''}", filer) or securities
        if not securities and _ABOUT_THE_FILER.match(clause):  # "The ticker symbol is F."
            securities = securities_in(before, filer)[-1:] or [Security(filer.is_sole_filer)]
            is_in_us = _is_in_us(before, is_in_us)
        if names_another_company(clause, filer):
            securities = [Security(is_own_shares=False)]
        market = found["label"] or clause
        # Where the clause has named a market, the next one named belongs to the next symbol.
        if not _ANY_MARKET.search(clause) and (after := _MARKET_AFTER.match(sentence, start)):
            market, start = after[0], after.end()
        is_in_us = _is_in_us(market, is_in_us)
        tense = _tense(clause, tense, is_change=bool(found["change"]))
        if not is_in_us or tense == "other" or _ENDED.match(sentence, start):
            continue
        for security, symbol in _pair_with_symbols(securities, re.findall(_SYMBOL, found["symbols"])):
            if security.is_own_shares and (ticker := as_ticker(symbol.strip(""" “"‘'`”’.,;"""))):
                yield _TickerMention(security.share_class, ticker, tense)


def _pair_with_symbols(securities: list[Security], symbols: list[str]) -> list[tuple[Security, str]]:
    """Pair securities with symbols in order, as in "A and B, respectively". A security may be named twice."""
    candidates = (securities, list(dict.fromkeys(securities)))
    return next((list(zip(each, symbols, strict=True)) for each in candidates if len(each) == len(symbols)), [])


def _is_in_us(text: str, default: bool) -> bool:
    return bool(_US_MARKET.search(text)) or (default and not _ANY_MARKET.search(text))


def _tense(clause: str, default: Tense, *, is_change: bool) -> Tense:
    verbs = [verb.lastgroup for verb in _VERB.finditer(clause)]
    if _EARLIER.search(_NOW.split(clause)[-1]) or verbs[-1:] == ["other"]:
        return "other"
    if is_change:
        return "changed"
    if verbs:
        return "begun" if verbs[-1] == "begun" else "present"
    return "other" if re.search(r"\b(?:traded|listed|quoted)\b", clause) and not _NOW.search(clause) else default


def _current_ticker(mentions: list[_TickerMention]) -> str | None:
    """The ticker that the mentions agree on, or None. "Began trading as" counts only if nothing else is said."""
    current = [each for each in mentions if each.tense != "begun"] or mentions
    tickers = {each.ticker for each in current}
    was_changed = [each.tense for each in current][-2:] == ["present", "changed"]
    return current[-1].ticker if len(tickers) == 1 or was_changed else None
