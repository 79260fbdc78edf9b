"""The rule for a trade of land, buildings or sites that have no company's name, as landlords and drillers make."""

import re
from collections.abc import Iterator

from spid.names import NAME
from spid.rules.sentence import RuleMatch, Sentence
from spid.text import word_set, words_of

_TRADE = re.compile(
    r"\b(?:acquired|purchased|sold|divested|(?<!option )to (?:acquire|purchase|sell)"
    r"|(?:an|the) (?:acquisition|sale) of) "
    r"(?:approximately |an? |the |our |its )?(?P<target>[^;$]{3,100}?)"
    r"(?=,? (?:located|in|near|for|to|from|and (?:its|their))\b| \(|, )"
)
_CUES = word_set("acquire acquired acquisition purchase purchased sell sold sale divested")
_LAND = word_set("acre acres acreage land parcel property properties portfolio beds feet foot")
_NOT_LAND = word_set("intellectual equipment shares stock notes bonds securities loans receivables mortgage credits")
_PROPER = re.compile(rf"(?:\d+ )?{NAME}")
_PRICE = re.compile(r"\bfor (?:[a-z]+ ){0,6}\$")
_COUNTERPARTY = re.compile(rf" (?:to|from) (?:(?:an affiliate|affiliates|subsidiaries) of )?(?P<name>{NAME})")
_REACH = 60  # characters after the target that may describe it, as in "Vega, a 3,000 square foot property"


def find_land_deals(sentence: Sentence) -> Iterator[RuleMatch]:
    """It is one deal if it has a price, an agreement with a named party, or acres in a named region."""
    text = sentence.text
    for trade in _TRADE.finditer(text) if sentence.words & _CUES and sentence.is_ours else ():
        described = set(words_of(text[trade.start("target") : trade.end() + _REACH]))
        is_a_site = any(asset.end == trade.end() for asset in sentence.assets)
        is_land = (is_a_site or described & _LAND) and not described & _NOT_LAND
        if not is_land or sentence.is_hypothetical(trade.start()):
            continue
        place = sentence.place_after(trade.end(), _REACH)
        other = _COUNTERPARTY.search(text, trade.end())
        partners = (other["name"],) if other and sentence.identifies(other["name"]) else ()
        is_agreed = partners and "agreement" in sentence.words
        if _PRICE.search(text, trade.end()) or is_agreed or (place and place.place.region and "acres" in described):
            name = trade["target"] if _PROPER.fullmatch(trade["target"]) else None  # a description fits many deals
            yield RuleMatch(*trade.span(), "transaction", name, trade[0], sentence.location(place), partners)
            return
